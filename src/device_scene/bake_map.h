#pragma once

#include <string>
#include <vector>

#include "core/image.h"
#include "shared/bake.h"

namespace clview::detail {

// The triangle under each texel of a baked texture. See rasterize_uv_layout() in bake/texel_map.h.
struct BakeMap {
    BakeSetup setup{};
    Image<u32> triangles;  // conservatively rasterized; EMPTY_TEXEL where uncovered
    std::vector<std::string> warnings;
};

}  // namespace clview::detail

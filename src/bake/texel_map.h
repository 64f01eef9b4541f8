// Rasterizes a UV layout into the texel-to-triangle map used for baking.
#pragma once

#include "bake/bake_settings.h"
#include "device_scene/bake_map.h"
#include "device_scene/pack_geometry.h"

namespace clview::detail {

// `mesh` was packed from `scene`. Throws Error if UVs are missing or overlap.
BakeMap rasterize_uv_layout(const Scene& scene, const PackedMesh& mesh, const BakeSettings& settings, Size size);

}  // namespace clview::detail

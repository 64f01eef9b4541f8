#pragma once

#include <string>
#include <vector>

#include "params/param.h"
#include "shared/bake.h"

namespace clview::detail {

enum class BakeMode {
    off = BAKE_OFF,
    occlusion = BAKE_OCCLUSION,
    irradiance = BAKE_IRRADIANCE,
    lightmap = BAKE_LIGHTMAP,
    full = BAKE_FULL,
};

struct BakeSettings {
    BakeMode mode = BakeMode::off;
    int uv_set = 0;
    std::string objects;  // one name per line; empty for all objects with the UV set
    float distance = 0;
    bool overlap = false;
    int padding = 8;

    bool operator==(const BakeSettings&) const = default;
};

std::vector<Param> describe_params(BakeSettings& settings);

}  // namespace clview::detail

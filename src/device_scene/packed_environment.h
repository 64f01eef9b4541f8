#pragma once

#include <array>
#include <memory>

#include "scene/environment.h"
#include "shared/lights.h"

namespace clview::detail {

// An environment map with its importance sampling tables. Packing can run on any thread.
struct PackedEnvironment {
    FloatImage map;
    Image<u16> patch_of_texel;  // per cell between four texel centers; a tiny map is upsampled first
    std::shared_ptr<EnvironmentTables> tables;
    std::array<float, ENVIRONMENT_CLUSTERS> brightness{};  // each cluster's contribution to the mean radiance
    bool differs_from_film_1 = false;                      // see Environment
};

// Negative and non-finite texels become black.
PackedEnvironment pack_environment(Environment environment);

}  // namespace clview::detail

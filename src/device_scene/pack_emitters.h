#pragma once

#include "device_scene/pack_geometry.h"
#include "shared/lights.h"

namespace clview::detail {

// Emissive triangles and punctual lights, grouped into spatial clusters.
struct PackedEmitters {
    std::vector<Emitter> emitters;
    std::vector<double> powers;  // of each emitter: its flux over pi, in luminance
    std::array<u32, EMITTER_CLUSTERS + 1> starts{};
    std::vector<u32> emitter_of_triangle;  // empty if no material emits
    // Each cluster's mean radiance over the scene's bounding sphere.
    std::array<float, EMITTER_CLUSTERS> brightness{};
};

PackedEmitters pack_emitters(const Scene& scene, const PackedMesh& mesh);

}  // namespace clview::detail

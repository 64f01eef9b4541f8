// Host-side ray queries, for the probes that choose a scene's default lighting and camera. They use double precision,
// so all machines and both layouts give the same hits.
#pragma once

#include <functional>
#include <optional>

#include "accel/bvh.h"

namespace clview::detail {

struct HostRay {
    glm::dvec3 origin{0};
    glm::dvec3 direction{0, 0, -1};  // a unit vector
    double t_max = HUGE_VAL;
};

struct HostHit {
    double distance = 0;
    glm::dvec2 barycentrics{0};  // of the second and third vertex
    u32 triangle = 0;
    u32 tags = 0;  // BVH_ALPHA_TESTED and the other tags
    bool is_back_face = false;
};

// Returns the closest hit for which `accept` returns true. `mesh` is the input from which `bvh` was built.
std::optional<HostHit> intersect_on_host(const Bvh& bvh, const BvhInput& mesh, HostRay ray,
                                         const std::function<bool(const HostHit&)>& accept);

}  // namespace clview::detail

// Precision for a small model in huge surroundings, such as a ball on a 200 km ground plane. A hit's position and the
// offset of the next ray are only as precise as the largest coordinate of its triangle, so the origin is moved to the
// model, and triangles are subdivided until each is small compared with its distance from there.
#pragma once

#include <optional>

#include "scene/scene.h"

namespace clview::detail {

struct DetailRegion {
    glm::dvec3 center{0};
    double radius = 0;
};

// The region of the scene's small triangles, if its radius is tiny compared with `scene_radius`.
std::optional<DetailRegion> find_detail_region(const Scene& scene, double scene_radius);

// Preserves the surfaces and instances. Adjacent triangles split a shared edge identically, so the mesh stays
// watertight.
Scene subdivide_around_detail(Scene scene, const DetailRegion& detail);

}  // namespace clview::detail

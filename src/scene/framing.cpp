#include "scene/framing.h"

#include <algorithm>
#include <cmath>

#include <glm/trigonometric.hpp>

#include "core/color.h"

namespace clview::detail {
namespace {

// Calls `visit` with the area-weighted normals of about 2048 of the instance's triangles, scaled by the sampling
// stride.
void visit_sampled_normals(const Scene& scene, const Instance& instance, const auto& visit) {
    const Mesh& mesh = *scene.meshes[instance.mesh];
    const glm::dmat3 linear{instance.world_from_object};
    const size_t step = mesh.triangles.size() / 2048 + 1;
    const double scale = (glm::determinant(linear) < 0 ? -0.5 : 0.5) * static_cast<double>(step);
    for (size_t i = 0; i < mesh.triangles.size(); i += step) {
        const glm::uvec3 vertex_indices = mesh.triangles[i];
        const auto get_edge = [&](u32 to) {
            return linear * glm::dvec3{mesh.positions[to] - mesh.positions[vertex_indices.x]};
        };
        const glm::dvec3 normal = scale * glm::cross(get_edge(vertex_indices.y), get_edge(vertex_indices.z));
        if (std::isfinite(normal.x + normal.y + normal.z)) visit(normal);
    }
}

// Whether back-face culling hides nearly all of the projected area seen from `direction`.
bool faces_away_from(const Scene& scene, glm::dvec3 direction) {
    if (std::ranges::none_of(scene.materials, &Material::cull_back_faces)) return false;
    // Instances are sampled too, since there may be millions.
    const size_t step = scene.instances.size() / 256 + 1;
    double visible_area = 0, culled_area = 0;
    for (size_t i = 0; i < scene.instances.size(); i += step) {
        const bool culls = scene.materials[scene.instances[i].material].cull_back_faces;
        visit_sampled_normals(scene, scene.instances[i], [&](glm::dvec3 normal) {
            const double projected_area = glm::dot(normal, direction);
            (culls && projected_area < 0 ? culled_area : visible_area) += std::abs(projected_area);
        });
    }
    return visible_area < 0.1 * culled_area;
}

// Textured emission, or emission up to 1, is usually a decorative glow and not a light source.
bool is_strong_emitter(const Material& material) {
    return !material.emission_map && std::max({material.emission.r, material.emission.g, material.emission.b}) > 1;
}

}  // namespace

bool has_sufficient_emitters(const Scene& scene) {
    if (std::ranges::none_of(scene.materials, is_strong_emitter)) return false;
    double area = 0;
    double power = 0;
    for (const Instance& instance : scene.instances) {
        const Material& material = scene.materials[instance.material];
        double instance_area = 0;
        visit_sampled_normals(scene, instance, [&](glm::dvec3 normal) { instance_area += glm::length(normal); });
        area += instance_area;
        if (is_strong_emitter(material)) power += instance_area * luminance(material.emission);
    }
    return power > 0.03 * area;
}

Camera fit_camera_to_bounds(const Bounds& bounds, Camera camera, double aspect) {
    constexpr double margin = 1.08;
    const glm::dvec3 back = glm::normalize(camera.eye - camera.target);
    const glm::dvec3 right = glm::normalize(glm::cross(camera.up, back));
    const glm::dvec3 up = glm::cross(back, right);
    const double slope = std::tan(glm::radians(0.5 * camera.fov_y_degrees)) / margin;
    double distance = 0;
    for (int corner = 0; corner < 8; ++corner) {
        const glm::dvec3 offset =
            glm::mix(bounds.low, bounds.high, glm::bvec3(corner & 1, corner & 2, corner & 4)) - bounds.get_center();
        const double half_extent = std::max(std::abs(glm::dot(offset, up)), std::abs(glm::dot(offset, right)) / aspect);
        distance = std::max(distance, half_extent / slope + (camera.orthographic ? 0 : glm::dot(offset, back)));
    }
    distance = std::max(distance, margin * bounds.get_radius());
    camera.target = bounds.get_center();
    camera.eye = camera.target + back * (distance > 0 ? distance : 1);
    camera.focus_distance = 0;
    camera.near_distance = 0;
    return camera;
}

Camera make_default_camera(const Scene& scene, double aspect, float fov_y_degrees) {
    if (!scene.cameras.empty()) return scene.cameras.front().camera;
    const Bounds bounds = compute_framing_bounds(scene);
    const glm::dvec3 size = bounds.high - bounds.low;
    const double thin = 0.25 * bounds.get_radius();
    Camera camera{.eye = {0.55, 0.35, 1}, .fov_y_degrees = fov_y_degrees};
    const bool is_panel = size.z < thin && size.y >= size.z && size.x >= size.z;
    const bool is_interior = size.x >= thin && size.y >= thin && has_sufficient_emitters(scene);
    if (is_panel || is_interior)
        camera.eye = {0, 0, 1};  // a frontal view of a panel, or into an open room
    else if (size.x < thin && size.y >= size.x)
        camera.eye = {1, 0.2, 0.3};
    else if (size.y < thin)
        camera.eye = {0.25, 1, 0.9};
    if (faces_away_from(scene, camera.eye)) camera.eye = -camera.eye;
    return fit_camera_to_bounds(bounds, camera, aspect);
}

}  // namespace clview::detail

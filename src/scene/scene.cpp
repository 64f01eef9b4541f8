#include "scene/scene.h"

#include <cmath>

#include <glm/common.hpp>

namespace clview::detail {

u64 count_triangles(const Scene& scene) {
    u64 count = 0;
    for (const Instance& instance : scene.instances) count += scene.meshes[instance.mesh]->triangles.size();
    return count;
}

Bounds compute_world_bounds(const Scene& scene) {
    Bounds bounds{glm::dvec3{HUGE_VAL}, glm::dvec3{-HUGE_VAL}};
    for (const Instance& instance : scene.instances) {
        const Mesh& mesh = *scene.meshes[instance.mesh];
        std::vector<u8> is_referenced(mesh.positions.size());
        for (const glm::uvec3& vertex_indices : mesh.triangles)
            is_referenced[vertex_indices.x] = is_referenced[vertex_indices.y] = is_referenced[vertex_indices.z] = 1;
        for (size_t i = 0; i < is_referenced.size(); ++i) {
            const glm::dvec3 point = instance.world_from_object * glm::dvec4{mesh.positions[i], 1};
            if (is_referenced[i] == 0 || !std::isfinite(point.x + point.y + point.z)) continue;
            bounds = {glm::min(bounds.low, point), glm::max(bounds.high, point)};
        }
    }
    return bounds.low.x <= bounds.high.x ? bounds : Bounds{};
}

void add_object(Scene& scene, std::string name, Mesh mesh, u32 material, const glm::dmat4& world_from_object) {
    if (mesh.triangles.empty()) return;
    scene.instances.push_back({std::move(name), static_cast<u32>(scene.meshes.size()), material, world_from_object});
    scene.meshes.push_back(std::make_shared<const Mesh>(std::move(mesh)));
}

u32 add_material(Scene& scene, Material material) {
    scene.materials.push_back(std::move(material));
    return static_cast<u32>(scene.materials.size() - 1);
}

void append_scene(Scene& scene, const Scene& other) {
    for (Instance instance : other.instances) {
        instance.mesh += static_cast<u32>(scene.meshes.size());
        instance.material += static_cast<u32>(scene.materials.size());
        scene.instances.push_back(std::move(instance));
    }
    for (Material material : other.materials) {
        for (const auto map : material_maps)
            if (material.*map) (material.*map).image += static_cast<int>(scene.images.size());
        scene.materials.push_back(std::move(material));
    }
    scene.meshes.append_range(other.meshes);
    scene.images.append_range(other.images);
    scene.lights.append_range(other.lights);
    scene.cameras.append_range(other.cameras);
}

}  // namespace clview::detail

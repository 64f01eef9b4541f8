// The materials of points and lines.
#include "io/model/film_1_differences.h"
#include "io/model/gltf/document.h"
#include "scene/strokes.h"

namespace clview::detail::gltf {
namespace {

// Without normals, the specification asks for the sum of the base colour and the emission, without lighting.
Material make_stroke_material(Material material, bool has_normals) {
    material.cull_back_faces = false;
    if (has_normals) return material;
    if (material.base_color == glm::vec3{0} && material.emission_map) material.base_color_map = material.emission_map;
    material.base_color += material.emission;
    material.emission = {};
    material.emission_map = {};
    material.unlit = true;
    return material;
}

}  // namespace

// A material that is shared between primitive kinds is copied to the end of the list, so other indices are stable.
void assign_stroke_materials(Rig& rig, const std::vector<bool>& has_normals, Model& model) {
    std::vector<Material>& materials = model.scene.materials;
    const std::vector<Material> originals = materials;
    std::vector<bool> is_used(materials.size());
    for (const RigInstance& instance : rig.instances)
        if (!is_stroke_mesh(*rig.meshes[instance.mesh].rest)) is_used[instance.material] = true;
    std::map<std::pair<u32, bool>, u32> stroke_materials;
    for (RigInstance& instance : rig.instances) {
        if (!is_stroke_mesh(*rig.meshes[instance.mesh].rest)) continue;
        const Material& original = originals[instance.material];
        const bool keeps_shading = has_normals[instance.mesh] || original.unlit;
        if (!keeps_shading) add_film_1_difference(model, "unlit points and lines");
        const auto [entry, is_new] =
            stroke_materials.try_emplace({instance.material, keeps_shading}, instance.material);
        if (is_new) {
            if (is_used[instance.material]) entry->second = add_material(model.scene, {});
            materials[entry->second] = make_stroke_material(original, keeps_shading);
            is_used[instance.material] = true;
        }
        instance.material = entry->second;
    }
}

}  // namespace clview::detail::gltf

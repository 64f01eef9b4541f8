#include "device_scene/packed_scene.h"

#include <algorithm>

namespace clview::detail {
namespace {

// Larger scenes are nearly always scans, whose small, uniform triangles gain too little to justify the time and memory.
constexpr size_t max_optimized_triangle_count = 2'000'000;

bool can_reuse_geometry(const PackedGeometry& geometry, const Scene& scene, const PackedMaterials& materials,
                        const PackOptions& options) {
    const auto is_same_instance = [](const Instance& a, const Instance& b) {
        return a.mesh == b.mesh && a.material == b.material && a.world_from_object == b.world_from_object;
    };
    return std::holds_alternative<SimdBvh>(geometry.bvh) == (options.layout == BvhLayout::simd) &&
           !(geometry.can_optimize_bvh && options.quality == BvhQuality::best) && geometry.meshes == scene.meshes &&
           geometry.bvh_tags == materials.bvh_tags &&
           (!geometry.mesh.uvs.empty() || std::ranges::none_of(scene.materials, uses_uvs)) &&
           std::ranges::equal(geometry.instances, scene.instances, is_same_instance);
}

std::shared_ptr<const PackedGeometry> pack_geometry(const Scene& scene, const PackedMaterials& materials,
                                                    const PackOptions& options) {
    auto geometry = std::make_shared<PackedGeometry>(PackedGeometry{.mesh = pack_mesh(scene),
                                                                    .meshes = scene.meshes,
                                                                    .instances = scene.instances,
                                                                    .bvh_tags = materials.bvh_tags});
    const bool can_optimize = geometry->mesh.triangles.size() <= max_optimized_triangle_count;
    geometry->can_optimize_bvh = can_optimize && options.quality == BvhQuality::quick;
    geometry->bvh =
        build_bvh({geometry->mesh.vertices, geometry->mesh.triangles, materials.bvh_tags, options.pause_token},
                  options.layout, can_optimize ? options.quality : BvhQuality::quick);
    return geometry;
}

bool needs_uv_tangents(const Scene& scene, const PackedMesh& mesh) {
    for (size_t instance = 0; instance < scene.instances.size(); ++instance) {
        const Material& material = scene.materials[scene.instances[instance].material];
        if (!material.normal_map && !material.clearcoat_normal_map && material.anisotropy == 0) continue;
        for (u32 triangle = mesh.first_triangles[instance]; triangle < mesh.first_triangles[instance + 1]; ++triangle)
            if (mesh.extras.empty() || mesh.extras[mesh.triangles[triangle].vertex_indices[0]].tangent == NO_DIRECTION)
                return true;
    }
    return false;
}

}  // namespace

KernelFeatures PackedScene::get_features(bool clay) const {
    KernelFeatures required = clay ? materials.clay_features : materials.features;
    required.add(KernelFeature::vertex_extras,
                 !geometry->mesh.extras.empty() && (!clay || required != KernelFeatures{}));
    required.add(KernelFeature::bake, bake != nullptr);
    return required;
}

PackedScene pack_scene(const Scene& scene, const PackOptions& options, const PackedScene* previous) {
    PackedScene packed{.materials = pack_materials(scene)};
    const bool reuse = previous != nullptr && can_reuse_geometry(*previous->geometry, scene, packed.materials, options);
    packed.geometry = reuse ? previous->geometry : pack_geometry(scene, packed.materials, options);
    packed.materials.features.add(KernelFeature::uv_tangents, needs_uv_tangents(scene, packed.geometry->mesh));
    packed.emitters = pack_emitters(scene, packed.geometry->mesh);
    return packed;
}

PackedScene repack_scene(const PackedScene& packed, const Scene& scene, BvhLayout layout, const PackedScene* previous) {
    const PackOptions options{layout, packed.geometry->can_optimize_bvh ? BvhQuality::quick : BvhQuality::best};
    PackedScene result = packed;
    if (can_reuse_geometry(*packed.geometry, scene, packed.materials, options)) return result;
    const bool reuse = previous != nullptr && can_reuse_geometry(*previous->geometry, scene, packed.materials, options);
    result.geometry = reuse ? previous->geometry : pack_geometry(scene, packed.materials, options);
    return result;
}

}  // namespace clview::detail

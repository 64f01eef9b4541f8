// A scene in device layout, in host memory. Packing is slow and can run on any thread.
#pragma once

#include "device_scene/bake_map.h"
#include "device_scene/pack_emitters.h"
#include "device_scene/pack_geometry.h"
#include "device_scene/pack_materials.h"

namespace clview::detail {

struct PackOptions {
    BvhLayout layout = BvhLayout::compact;
    BvhQuality quality = BvhQuality::best;
    const PauseToken* pause_token = nullptr;  // see BvhInput
};

struct PackedGeometry {
    PackedMesh mesh;
    Bvh bvh;
    bool can_optimize_bvh = false;  // repacking with BvhQuality::best would give a faster BVH

    // The inputs, to detect whether the geometry can be reused.
    std::vector<std::shared_ptr<const Mesh>> meshes;
    std::vector<Instance> instances;
    std::vector<u32> bvh_tags;
};

struct PackedScene {
    std::shared_ptr<const PackedGeometry> geometry;
    PackedMaterials materials;
    PackedEmitters emitters;
    std::shared_ptr<const BakeMap> bake;  // if set, renders bake this map

    [[nodiscard]] KernelFeatures get_features(bool clay) const;
};

// Reuses the geometry of `previous` if only materials and lights differ.
PackedScene pack_scene(const Scene& scene, const PackOptions& options, const PackedScene* previous = nullptr);

// Returns `packed`, which was made from `scene`, with a BVH in `layout`. `previous` is used as in pack_scene().
PackedScene repack_scene(const PackedScene& packed, const Scene& scene, BvhLayout layout, const PackedScene* previous);

}  // namespace clview::detail

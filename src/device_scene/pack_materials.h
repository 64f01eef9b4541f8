#pragma once

#include "device_scene/kernel_features.h"
#include "scene/scene.h"
#include "shared/material.h"

namespace clview::detail {

struct PackedMaterials {
    std::vector<PackedMaterial> materials;
    std::vector<std::shared_ptr<const ByteImage>> images;  // concatenated into one device buffer
    std::vector<u32> bvh_tags;                             // by material
    KernelFeatures features;
    KernelFeatures clay_features;  // when the clay material overrides all surfaces
};

PackedMaterials pack_materials(const Scene& scene);

}  // namespace clview::detail

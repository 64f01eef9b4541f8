#pragma once

#include <bitset>
#include <cstddef>

namespace clview::detail {

// Scene features that kernels are specialized for. A program traces any scene that uses a subset of its features; fewer
// features compile and run faster.
enum class KernelFeature {
    alpha,
    textures,
    vertex_extras,
    normal_maps,
    uv_tangents,  // a material needs tangents that its mesh lacks
    specular,
    transmission,
    thin_glass,
    specular_tint,
    coat,
    sheen,
    anisotropy,
    thin_film,
    bake,  // paths start at texels; such a program cannot render a camera view
};

inline constexpr size_t kernel_feature_count = static_cast<size_t>(KernelFeature::bake) + 1;

class KernelFeatures {
public:
    static KernelFeatures all() {
        KernelFeatures features;
        features.bits_.set().reset(static_cast<size_t>(KernelFeature::bake));
        return features;
    }

    void add(KernelFeature feature, bool is_required = true) {
        bits_[static_cast<size_t>(feature)] = has(feature) || is_required;
    }
    [[nodiscard]] bool has(KernelFeature feature) const { return bits_[static_cast<size_t>(feature)]; }
    [[nodiscard]] bool is_superset_of(const KernelFeatures& other) const {
        return (other.bits_ & ~bits_).none() && has(KernelFeature::bake) == other.has(KernelFeature::bake);
    }
    bool operator==(const KernelFeatures&) const = default;

private:
    std::bitset<kernel_feature_count> bits_;
};

}  // namespace clview::detail

#include "device_scene/pack_materials.h"

#include <algorithm>

#include <glm/exponential.hpp>

#include "core/color.h"
#include "core/error.h"
#include "shared/bvh.h"

namespace clview::detail {
namespace {

u32 pack_wrap_mode(Wrap wrap) {
    return wrap == Wrap::clamp ? WRAP_CLAMP : wrap == Wrap::mirror ? WRAP_MIRROR : WRAP_REPEAT;
}

TextureMap pack_map(const TextureRef& map, Size size, u32 first_texel) {
    const u32 flags = pack_wrap_mode(map.wrap_u) | pack_wrap_mode(map.wrap_v) << MAP_WRAP_V_SHIFT |
                      (map.nearest ? MAP_NEAREST : 0) | (map.uv_set == 1 ? MAP_SECOND_UV : 0);
    TextureMap packed{first_texel, size.width, size.height, flags};
    for (int column = 0; column < 3; ++column) {
        packed.texel_from_uv[0][column] = map.image_from_uv[column].x * static_cast<float>(size.width);
        packed.texel_from_uv[1][column] = map.image_from_uv[column].y * static_cast<float>(size.height);
    }
    return packed;
}

// NaN maps to 0.
float clamp_factor(float value, float max_value = 1) { return value > 0 ? std::min(value, max_value) : 0; }

void store_color(float (&destination)[3], glm::vec3 color, float max_value = 1) {
    for (int i = 0; i < 3; ++i) destination[i] = clamp_factor(color[i], max_value);
}

// An unlit material becomes a black surface that emits its base color.
Material convert_unlit_material(const Material& material) {
    if (!material.unlit) return material;
    return {.base_color = glm::vec3{0},
            .alpha = material.alpha,
            .base_color_map = material.base_color_map,
            .alpha_mode = material.alpha_mode,
            .alpha_cutoff = material.alpha_cutoff,
            .specular = 0,
            .emission = material.base_color,
            .emission_map = material.base_color_map,
            .double_sided = true,
            .unlit = true};
}

bool has_specular_tint(const Material& material) {
    return material.specular > 0 &&
           (material.specular_color != glm::vec3{1} || material.specular_color_map || material.specular_map);
}

// Requires that the material's constant factors determine the pass-through probability.
bool is_thin_glass(const Material& material) {
    constexpr float max_smooth_roughness = 0.04F;
    const bool layered = material.clearcoat > 0 || luminance(material.sheen_color) > 0 || material.iridescence > 0 ||
                         has_specular_tint(material);
    return material.transmission > 0 && !material.solid && material.roughness <= max_smooth_roughness && !layered &&
           !uses_uvs(material) && material.emission == glm::vec3{0};
}

u32 get_material_flags(const Material& material) {
    const auto flag_if = [](bool set, u32 bit) { return set ? bit : 0; };
    return flag_if(luminance(glm::max(material.emission, 0.0F)) > 0, MATERIAL_EMITS) |
           flag_if(material.double_sided, MATERIAL_DOUBLE_SIDED) |
           flag_if(material.solid && material.transmission > 0, MATERIAL_SOLID) |
           flag_if(material.alpha_mode == AlphaMode::mask, MATERIAL_MASK) |
           flag_if(material.alpha_mode == AlphaMode::blend, MATERIAL_BLEND) |
           flag_if(is_thin_glass(material), MATERIAL_THIN_GLASS) | flag_if(material.unlit, MATERIAL_UNLIT);
}

u32 get_bvh_tags(const Material& material, u32 flags) {
    const bool is_alpha_tested = (flags & (MATERIAL_MASK | MATERIAL_BLEND | MATERIAL_THIN_GLASS)) != 0;
    const bool single_sided = material.cull_back_faces && (flags & MATERIAL_SOLID) == 0;
    return (is_alpha_tested ? BVH_ALPHA_TESTED : 0) | (single_sided ? BVH_SINGLE_SIDED : 0) |
           (material.camera_only ? BVH_CAMERA_ONLY : 0);
}

PackedMaterial pack_factors(const Material& material) {
    constexpr float max_radiance = 1e18F;
    const u32 flags = get_material_flags(material);
    // At an IOR of 1, the half vector of a refraction is undefined.
    const float min_ior = (flags & MATERIAL_SOLID) != 0 ? 1.005F : 1;
    PackedMaterial packed{
        .alpha = material.alpha,
        .flags = flags,
        .alpha_cutoff = material.alpha_cutoff,
        .normal_scale = material.normal_scale,
        .metallic = clamp_factor(material.metallic),
        .roughness = clamp_factor(material.roughness),
        .specular = clamp_factor(material.specular),
        .ior = std::max(clamp_factor(material.ior, 1000), min_ior),
        .transmission = clamp_factor(material.transmission),
        .coat = clamp_factor(material.clearcoat),
        .coat_roughness = clamp_factor(material.clearcoat_roughness),
        .sheen_roughness = clamp_factor(material.sheen_roughness),
        .anisotropy = clamp_factor(material.anisotropy),
        .anisotropy_axis = {std::cos(material.anisotropy_radians), std::sin(material.anisotropy_radians)},
        .coat_normal_scale = material.clearcoat_normal_scale,
        .thin_film = clamp_factor(material.iridescence),
        .thin_film_ior = std::max(clamp_factor(material.iridescence_ior, 1000), 1.0F),
        .thin_film_nanometres = {clamp_factor(material.iridescence_min_nanometres, 1e5F),
                                 clamp_factor(material.iridescence_max_nanometres, 1e5F)},
    };
    store_color(packed.base_color, material.base_color);
    store_color(packed.emission, material.emission, max_radiance);
    store_color(packed.absorption,
                -glm::log(glm::clamp(material.attenuation_color, 1e-9F, 1.0F)) / material.attenuation_distance,
                max_radiance);
    store_color(packed.specular_color, material.specular_color, max_radiance);
    store_color(packed.sheen_color, material.sheen_color);
    return packed;
}

void add_features(const Material& material, PackedMaterials& packed) {
    const bool is_alpha_tested = material.alpha_mode != AlphaMode::opaque;
    const bool sheen = luminance(material.sheen_color) > 0;
    KernelFeatures& features = packed.features;
    features.add(KernelFeature::alpha, is_alpha_tested || is_thin_glass(material));
    features.add(KernelFeature::textures, uses_uvs(material));
    features.add(KernelFeature::normal_maps, material.normal_map || material.clearcoat_normal_map);
    features.add(KernelFeature::specular, material.specular > 0 || material.metallic > 0 || material.transmission > 0 ||
                                              material.clearcoat > 0 || sheen);
    features.add(KernelFeature::transmission, material.transmission > 0);
    features.add(KernelFeature::thin_glass, is_thin_glass(material));
    features.add(KernelFeature::specular_tint, has_specular_tint(material));
    features.add(KernelFeature::coat, material.clearcoat > 0);
    features.add(KernelFeature::sheen, sheen);
    features.add(KernelFeature::anisotropy, material.anisotropy > 0);
    features.add(KernelFeature::thin_film, material.iridescence > 0);
    packed.clay_features.add(KernelFeature::alpha, is_alpha_tested);
    packed.clay_features.add(KernelFeature::textures, uses_uvs(material) && (is_alpha_tested || material.emission_map));
}

}  // namespace

PackedMaterials pack_materials(const Scene& scene) {
    PackedMaterials packed{.images = scene.images};
    std::vector<u64> first_texels{0};
    for (const auto& image : scene.images) first_texels.push_back(first_texels.back() + image->pixels.size());
    if (first_texels.back() > UINT32_MAX)
        throw Error{"The scene's textures have " + std::to_string(first_texels.back()) + " texels; the limit is " +
                    std::to_string(UINT32_MAX) + "."};

    std::vector<bool> used(scene.materials.size());
    for (const Instance& instance : scene.instances) used[instance.material] = true;
    for (size_t i = 0; i < scene.materials.size(); ++i) {
        const Material material = convert_unlit_material(scene.materials[i]);
        PackedMaterial& out = packed.materials.emplace_back(pack_factors(material));
        for (size_t slot = 0; slot < material_maps.size(); ++slot) {
            const TextureRef& map = material.*material_maps[slot];
            if (!map) continue;
            out.used_maps |= 1U << slot;
            out.maps[slot] = pack_map(map, scene.images[map.image]->size, static_cast<u32>(first_texels[map.image]));
        }
        packed.bvh_tags.push_back(get_bvh_tags(scene.materials[i], out.flags));
        if (used[i]) add_features(material, packed);
    }
    return packed;
}

}  // namespace clview::detail

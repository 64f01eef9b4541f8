#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <string>

#include <glm/mat3x2.hpp>
#include <glm/vec3.hpp>

#include "shared/material_maps.h"

namespace clview::detail {

enum class Wrap { repeat, clamp, mirror };

// A reference to an image, with its sampler and UV transform. UV (0, 0) is the top left, as in glTF.
struct TextureRef {
    int image = -1;  // index into Scene::images; negative for none
    int uv_set = 0;  // 0 or 1
    Wrap wrap_u = Wrap::repeat;
    Wrap wrap_v = Wrap::repeat;
    bool nearest = false;
    glm::mat3x2 image_from_uv{1};

    explicit operator bool() const { return image >= 0; }
};

enum class AlphaMode { opaque, mask, blend };

// The glTF BSDF parameters, to which every format is translated. Colours are linear. Each map multiplies its factor.
struct Material {
    std::string name;

    glm::vec3 base_color{0.8f};
    float alpha = 1;
    TextureRef base_color_map;  // sRGB, with linear alpha
    AlphaMode alpha_mode = AlphaMode::opaque;
    float alpha_cutoff = 0.5f;

    float metallic = 0;
    float roughness = 0.5f;
    TextureRef metallic_roughness_map;  // roughness in G, metallic in B

    float specular = 1;             // 0 makes a dielectric Lambertian
    TextureRef specular_map;        // in A
    glm::vec3 specular_color{1};    // scales a dielectric's reflectance at normal incidence
    TextureRef specular_color_map;  // sRGB
    float ior = 1.5f;

    TextureRef normal_map;  // +X along +u, +Y towards the image's top
    float normal_scale = 1;

    glm::vec3 emission{0};      // radiance
    TextureRef emission_map;    // sRGB
    bool double_sided = false;  // back faces emit too; scattering is always two-sided

    float transmission = 0;
    TextureRef transmission_map;  // in R
    bool solid = false;           // bounds a volume and refracts; otherwise thin-walled
    glm::vec3 attenuation_color{1};
    float attenuation_distance = std::numeric_limits<float>::infinity();

    float clearcoat = 0;
    TextureRef clearcoat_map;  // in R
    float clearcoat_roughness = 0;
    TextureRef clearcoat_roughness_map;  // in G
    TextureRef clearcoat_normal_map;
    float clearcoat_normal_scale = 1;

    glm::vec3 sheen_color{0};
    TextureRef sheen_color_map;  // sRGB
    float sheen_roughness = 0;
    TextureRef sheen_roughness_map;  // in A

    float anisotropy = 0;
    float anisotropy_radians = 0;  // from the tangent towards the bitangent
    TextureRef anisotropy_map;     // direction in RG, strength in B

    float iridescence = 0;
    TextureRef iridescence_map;  // in R
    float iridescence_ior = 1.3f;
    float iridescence_min_nanometres = 100;
    float iridescence_max_nanometres = 400;
    TextureRef iridescence_thickness_map;  // in G, from min to max; without a map, the max

    bool unlit = false;            // shows the base colour without lighting
    bool cull_back_faces = false;  // camera rays skip back faces, unless the material is solid
    bool camera_only = false;      // visible to camera rays only: no shadows and no reflections
};

#define MAP_MEMBER(slot, member) &Material::member,
inline constexpr std::array material_maps{MATERIAL_MAPS(MAP_MEMBER)};
#undef MAP_MEMBER

// Anisotropy follows the UVs of a mesh that has no tangents.
inline bool uses_uvs(const Material& material) {
    return material.anisotropy > 0 ||
           std::ranges::any_of(material_maps, [&](auto map) { return static_cast<bool>(material.*map); });
}

}  // namespace clview::detail

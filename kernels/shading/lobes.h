// Computes the BSDF's lobe weights and sampling probabilities for one outgoing direction. The layers, from the top:
// clear coat, sheen, and GGX reflection over a mix of Lambertian reflection and GGX transmission.
//
// Each lobe compensates for its multiple-scattering energy loss (Turquin 2019, "Practical Multiple Scattering
// Compensation for Microfacet Models"), and each layer is scaled by the transmittance of those above (albedo scaling),
// so a white material passes the furnace test.
#ifndef CLVIEW_SHADING_LOBES_H
#define CLVIEW_SHADING_LOBES_H

#include "shading/albedo_tables.h"
#include "shading/thin_film.h"
#include "shared/distribution.h"

#define COAT_F0 0.04f
#define SPECULAR_ALPHA 2e-3f

// The minimum cosine between wo and a shading normal.
#define MIN_VIEW_COSINE 1e-3f

// Material parameters at one surface point, with textures applied. Directions are in the shading frame.
typedef struct MaterialParameters {
    float3 base_color, specular_color, sheen_color, coat_normal;
    float2 axis;  // anisotropy direction (the larger roughness)
    float metallic, roughness, specular, transmission;
    float eta;  // relative IOR: far side over wo's side
    float anisotropy, sheen_roughness, coat, coat_roughness;
    float thin_film, thin_film_ior, thin_film_nanometres;
    int solid;          // transmitted light is refracted
    int is_thin_glass;  // the ray has already failed the pass-through test
} MaterialParameters;

typedef struct Bsdf {
    float3 wo;
    float3 albedo;  // approximate directional albedo
    float3 diffuse;
    float3 f0, f90;      // Schlick terms of the opaque reflection
    float3 glass_tint;   // transmission color
    float3 glass_shift;  // interpolates the glass reflectance towards 1
    float glass;         // weight of the dielectric lobe, which reflects or transmits by the Fresnel equations
    float glass_specular;
    float eta;
    bool solid;
    float2 alpha, axis;
    float3 sheen;
    float sheen_roughness;
    float3 coat_normal;
    float coat, coat_alpha;
    // Lobe selection probabilities. diffuse_probability includes the sheen; the opaque reflection has the remainder.
    float diffuse_probability, glass_probability, coat_probability;
    bool is_specular;                    // near-delta: next-event estimation is skipped
    global const Distribution* guiding;  // path guiding of the diffuse lobe
} Bsdf;

INLINE float compute_coat_reflectance(float cosine) { return COAT_F0 + (1 - COAT_F0) * schlick_weight(cosine); }

// Rotates v by the angle whose cosine and sine are `cos_sin`.
INLINE float2 rotate_2d(float2 v, float2 cos_sin) {
    return (float2)(v.x * cos_sin.x - v.y * cos_sin.y, v.x * cos_sin.y + v.y * cos_sin.x);
}

// Transforms to and from the frame whose x axis is the anisotropy direction.
INLINE float3 to_axis_frame(const Bsdf* bsdf, float3 w) {
    return HAS_ANISOTROPY ? (float3)(rotate_2d(w.xy, (float2)(bsdf->axis.x, -bsdf->axis.y)), w.z) : w;
}
INLINE float3 from_axis_frame(const Bsdf* bsdf, float3 w) {
    return HAS_ANISOTROPY ? (float3)(rotate_2d(w.xy, bsdf->axis), w.z) : w;
}

// Smooth thin glass does not deflect light, so the achromatic part of its transmission is treated as stochastic
// transparency (compute_hit_probability() in opacity.h). Next-event estimation then works through windows, and they
// consume no bounce.
INLINE float get_thin_glass_transparency(float3 tint) {
    return 0.9999f * saturated(least(least(tint.x, tint.y), tint.z));
}

// Removes the pass-through component from the glass lobe. Returns the probability that a ray passes through.
INLINE float remove_pass_through(Bsdf* bsdf) {
    const float transparency = get_thin_glass_transparency(bsdf->glass_tint);
    const float fraction = transparency * (1 - bsdf->glass_specular * fresnel_dielectric(bsdf->wo.z, bsdf->eta));
    const float pass_probability = bsdf->glass * fraction;
    bsdf->glass -= pass_probability;
    bsdf->glass_specular = native_divide(bsdf->glass_specular, 1 - fraction);
    bsdf->glass_tint = (bsdf->glass_tint - transparency) * native_recip(1 - transparency);
    return pass_probability;
}

// Sets the coat and sheen lobes, and returns their combined transmittance.
INLINE float setup_top_layers(global const ShadingTables* tables, const MaterialParameters* parameters, Bsdf* bsdf,
                              float* coat_albedo, float3* sheen_reflectance) {
    float transmittance = 1;
    if (HAS_COAT && parameters->coat > 0) {
        const float2 split = ggx_albedo(tables, dot(bsdf->wo, parameters->coat_normal), parameters->coat_roughness);
        bsdf->coat = parameters->coat * (1 + COAT_F0 * (native_recip(split.x + split.y) - 1));
        bsdf->coat_alpha = alpha_from_roughness(parameters->coat_roughness);
        bsdf->coat_normal = parameters->coat_normal;
        *coat_albedo = least(bsdf->coat * (COAT_F0 * split.x + split.y), 1.0f);
        transmittance -= *coat_albedo;
    }
    if (HAS_SHEEN && max_component(parameters->sheen_color) > 0) {
        bsdf->sheen_roughness = most(parameters->sheen_roughness, MIN_SHEEN_ROUGHNESS);
        const float albedo = sheen_albedo(tables, bsdf->wo.z, bsdf->sheen_roughness);
        bsdf->sheen = parameters->sheen_color *
                      native_divide(transmittance, most(albedo, 1.0f));  // its albedo exceeds 1 at grazing angles
        *sheen_reflectance = bsdf->sheen * albedo;
        transmittance = most(transmittance - max_component(*sheen_reflectance), 0.0f);
    }
    return transmittance;
}

// Sets the microfacet roughness, and returns the lobe's ggx_albedo().
INLINE float2 setup_microfacets(global const ShadingTables* tables, const MaterialParameters* parameters, Bsdf* bsdf,
                                float* mean_roughness) {
    bsdf->alpha = alpha_from_roughness(parameters->roughness);
    bsdf->axis = (float2)(1, 0);
    *mean_roughness = parameters->roughness;
    const bool anisotropic = HAS_ANISOTROPY && parameters->anisotropy > 0;
    if (anisotropic) {
        bsdf->alpha.x += (1 - bsdf->alpha.x) * squared(parameters->anisotropy);
        bsdf->axis = parameters->axis;
        *mean_roughness = root(root(0.5f * dot(bsdf->alpha, bsdf->alpha)));
    }
    const float2 split = ggx_albedo(tables, bsdf->wo.z, *mean_roughness);
    if (!anisotropic) return split;
    return split * native_divide(anisotropic_albedo(tables, to_axis_frame(bsdf, bsdf->wo), native_sqrt(bsdf->alpha)),
                                 split.x + split.y);
}

INLINE Bsdf make_bsdf(global const ShadingTables* tables, const MaterialParameters* parameters, float3 wo) {
    Bsdf bsdf = {
        .wo = wo, .albedo = parameters->base_color, .diffuse = parameters->base_color, .diffuse_probability = 1};
    if (!HAS_SPECULAR) return bsdf;

    float coat_albedo = 0, roughness;
    float3 sheen_reflectance = 0;
    float layer_transmittance = setup_top_layers(tables, parameters, &bsdf, &coat_albedo, &sheen_reflectance);
    const float2 split = setup_microfacets(tables, parameters, &bsdf, &roughness);
    const float energy_compensation = native_recip(split.x + split.y) - 1;

    const float untinted_f0 = f0_from_eta(parameters->eta);
    float3 dielectric_f0 =
        HAS_SPECULAR_TINT ? least(untinted_f0 * parameters->specular_color, (float3)(1)) : (float3)(untinted_f0);
    float3 metal_f0 = parameters->base_color;
    float specular = parameters->specular;
    if (HAS_THIN_FILM && parameters->thin_film > 0) {
        // `specular` scales the base under a thin film, but not the film's own reflection.
        const float3 base_f0 = specular * dielectric_f0;
        const float3 thin_film_f0 =
            compute_thin_film_f0(wo.z, parameters->thin_film_ior, parameters->thin_film_nanometres,
                                 mix(base_f0, metal_f0, parameters->metallic));
        specular = mix(specular, 1.0f, parameters->thin_film);
        dielectric_f0 = mix(base_f0, thin_film_f0, parameters->thin_film) * native_recip(most(specular, 1e-20f));
        metal_f0 = mix(metal_f0, thin_film_f0, parameters->thin_film);
    }

    bsdf.glass = HAS_TRANSMISSION ? (1 - parameters->metallic) * parameters->transmission : 0;
    const float opaque_weight = 1 - parameters->metallic - bsdf.glass;
    float glass_weight = 0;
    if (HAS_TRANSMISSION && bsdf.glass > 0) {
        bsdf.glass_tint = parameters->base_color;
        bsdf.glass_shift = (dielectric_f0 - untinted_f0) * native_recip(1 - untinted_f0);
        bsdf.glass_specular = specular;
        bsdf.eta = parameters->eta;
        bsdf.solid = parameters->solid;
        if (HAS_THIN_GLASS && parameters->is_thin_glass)
            layer_transmittance = native_divide(layer_transmittance, 1 - remove_pass_through(&bsdf));
        glass_weight = layer_transmittance * bsdf.glass;
        bsdf.glass = glass_weight * (bsdf.solid ? native_recip(glass_albedo(tables, wo.z, roughness, bsdf.eta))
                                                : 1 + energy_compensation);
    }

    const float opaque_dielectric = layer_transmittance * opaque_weight;
    const float3 dielectric_gain = specular * (1 + dielectric_f0 * energy_compensation);
    const float3 metal_gain = layer_transmittance * parameters->metallic * (1 + metal_f0 * energy_compensation);
    bsdf.f0 = metal_gain * metal_f0 + opaque_dielectric * dielectric_gain * dielectric_f0;
    bsdf.f90 = metal_gain + opaque_dielectric * dielectric_gain;
    bsdf.diffuse *=
        opaque_dielectric * saturated(1 - max_component(dielectric_gain * (dielectric_f0 * split.x + split.y)));

    const float3 diffuse_albedo = bsdf.diffuse + sheen_reflectance;
    const float3 glass_estimate =
        glass_weight * most(parameters->base_color, (float3)(HAS_THIN_GLASS && parameters->is_thin_glass ? 1 : 0.1f));
    bsdf.albedo = diffuse_albedo + bsdf.f0 * split.x + bsdf.f90 * split.y + glass_estimate + coat_albedo;
    const float scale = native_recip(most(luminance(bsdf.albedo), 1e-20f));
    bsdf.diffuse_probability = luminance(diffuse_albedo) * scale;
    bsdf.glass_probability = luminance(glass_estimate) * scale;
    bsdf.coat_probability = coat_albedo * scale;
    bsdf.is_specular =
        bsdf.diffuse_probability == 0 && bsdf.alpha.x < SPECULAR_ALPHA && bsdf.coat_alpha < SPECULAR_ALPHA;
    return bsdf;
}

#endif

// BSDF evaluation and sampling, for the lobes that lobes.h sets up. Directions are in the shading frame; wo and wi both
// point away from the surface, and wo.z > 0.
#ifndef CLVIEW_SHADING_BSDF_H
#define CLVIEW_SHADING_BSDF_H

#include "guiding/directions.h"
#include "shading/lobes.h"

typedef struct BsdfEvaluation {
    float3 value;  // f * |cos|
    float pdf;     // by solid angle
} BsdfEvaluation;

// The transmittance is 1 minus the largest channel of the result.
INLINE float3 compute_glass_reflectance(const Bsdf* bsdf, float cosine) {
    const float fresnel = fresnel_dielectric(cosine, bsdf->eta);
    if (fresnel >= 1) return 1;
    const float3 tinted = HAS_SPECULAR_TINT || HAS_THIN_FILM
                              ? most(fresnel + (1 - fresnel) * bsdf->glass_shift, (float3)(0))
                              : (float3)(fresnel);
    return least(bsdf->glass_specular * tinted, (float3)(1));
}

// The probability of sampling the microfacet lobes below the coat.
INLINE float get_microfacet_probability(const Bsdf* bsdf) {
    return 1 - bsdf->diffuse_probability - bsdf->coat_probability;
}

// Returns the pdf of wi under visible normal sampling, and f * |cos| without the Fresnel term. `jacobian` is that of
// the half vector with respect to wi.
INLINE float2 evaluate_microfacet_lobe(float3 wo, float3 wi, float3 half_vector, float2 alpha, float jacobian) {
    const float lambda_o = ggx_lambda(wo, alpha);
    const float pdf =
        native_divide(ggx_ndf(half_vector, alpha) * dot(wo, half_vector) * jacobian, (1 + lambda_o) * wo.z);
    return (float2)(pdf, pdf * smith_g2_over_g1(lambda_o, ggx_lambda(wi, alpha)));
}

// Thin glass transmits along the mirror image of the reflected direction; a solid refracts (Walter et al. 2007,
// "Microfacet Models for Refraction through Rough Surfaces").
INLINE void add_microfacet_lobes(const Bsdf* bsdf, float3 wi, BsdfEvaluation* sum) {
    const bool transmitted = wi.z < 0;
    if (transmitted && (!HAS_TRANSMISSION || bsdf->glass == 0)) return;
    const bool refracted = HAS_TRANSMISSION && transmitted && bsdf->solid;
    const float3 wo = to_axis_frame(bsdf, bsdf->wo);
    wi = to_axis_frame(bsdf, wi);
    float3 half_vector = to_unit_vector(wo + (refracted ? bsdf->eta * wi : (float3)(wi.xy, fabs(wi.z))));
    half_vector = half_vector.z < 0 ? -half_vector : half_vector;
    const float cos_o = dot(wo, half_vector), cos_i = dot(wi, half_vector);
    if (!(cos_o > 0) || (refracted && cos_i >= 0)) return;

    const float jacobian =
        refracted ? native_divide(-cos_i, squared(cos_i + native_divide(cos_o, bsdf->eta))) : native_recip(4 * cos_o);
    const float2 lobe = evaluate_microfacet_lobe(wo, wi, half_vector, bsdf->alpha, jacobian);
    const float3 reflectance =
        HAS_TRANSMISSION && bsdf->glass > 0 ? compute_glass_reflectance(bsdf, cos_o) : (float3)(0);
    const float transmittance = 1 - max_component(reflectance);
    if (transmitted) {
        const float radiance_scale = refracted ? native_recip(squared(bsdf->eta)) : 1;
        sum->value += bsdf->glass * transmittance * radiance_scale * lobe.y * bsdf->glass_tint;
        sum->pdf += bsdf->glass_probability * transmittance * lobe.x;
    } else {
        sum->value += (bsdf->f0 + (bsdf->f90 - bsdf->f0) * schlick_weight(cos_o) + bsdf->glass * reflectance) * lobe.y;
        sum->pdf += most(get_microfacet_probability(bsdf) - bsdf->glass_probability * transmittance, 0.0f) * lobe.x;
    }
}

INLINE void add_coat_lobe(const Bsdf* bsdf, float3 wi, BsdfEvaluation* sum) {
    const Basis basis = make_basis_around(bsdf->coat_normal);
    const float3 wo = to_local(&basis, bsdf->wo);
    wi = to_local(&basis, wi);
    const float3 half_vector = to_unit_vector(wo + wi);
    if (!(half_vector.z > 0)) return;
    const float cosine = dot(wo, half_vector);
    const float2 lobe = evaluate_microfacet_lobe(wo, wi, half_vector, bsdf->coat_alpha, native_recip(4 * cosine));
    if (wi.z > 0) sum->value += bsdf->coat * compute_coat_reflectance(cosine) * lobe.y;
    sum->pdf += bsdf->coat_probability * lobe.x;
}

// `bin` is get_direction_bin(wi).
INLINE BsdfEvaluation evaluate_bsdf(const Bsdf* bsdf, float3 wi, u32 bin) {
    const float lambert = most(wi.z, 0.0f) * M_1_PI_F;
    BsdfEvaluation sum = {bsdf->diffuse * lambert,
                          bsdf->diffuse_probability * lambert * get_guided_pdf_ratio(bsdf->guiding, bin)};
    if (HAS_SPECULAR && bsdf->diffuse_probability < 1) add_microfacet_lobes(bsdf, wi, &sum);
    if (HAS_SHEEN && bsdf->sheen_roughness > 0 && wi.z > 0)
        sum.value += bsdf->sheen * (evaluate_sheen(bsdf->wo, wi, bsdf->sheen_roughness) * wi.z);
    if (HAS_COAT && bsdf->coat > 0 && wi.z > 0) add_coat_lobe(bsdf, wi, &sum);
    return sum;
}

INLINE float3 compute_transmitted_direction(const Bsdf* bsdf, float3 wo, float3 half_vector) {
    return bsdf->solid ? refract_direction(wo, half_vector, dot(wo, half_vector), bsdf->eta)
                       : reflect_about(wo, half_vector) * (float3)(1, 1, -1);
}

// Samples only the transmission lobe. Returns the sample weight without the 1 / eta^2 radiance scaling of refraction.
INLINE float3 sample_transmission(const Bsdf* bsdf, float2 u, float3* wi) {
    const float3 wo = to_axis_frame(bsdf, bsdf->wo), half_vector = sample_visible_normal(wo, bsdf->alpha, u);
    const float transmittance = 1 - max_component(compute_glass_reflectance(bsdf, dot(wo, half_vector)));
    const float3 direction = compute_transmitted_direction(bsdf, wo, half_vector);
    if (!(transmittance > 0 && direction.z < 0)) return 0;
    *wi = from_axis_frame(bsdf, direction);
    return bsdf->glass * transmittance * bsdf->glass_tint *
           smith_g2_over_g1(ggx_lambda(wo, bsdf->alpha), ggx_lambda(direction, bsdf->alpha));
}

// Samples *wi with the pdf that evaluate_bsdf() returns. Returns false if *wi lies on the wrong side of the surface.
INLINE bool sample_bsdf(const Bsdf* bsdf, float2 u, float u_fresnel, float3* wi, u32* bin) {
    if (!HAS_SPECULAR || u.x < bsdf->diffuse_probability) {
        if (HAS_SPECULAR) u.x = least(native_divide(u.x, bsdf->diffuse_probability), ONE_MINUS_EPSILON);
        *wi = sample_guided_direction(bsdf->guiding, u, bin);
        return true;
    }
    const bool coated = HAS_COAT && 1 - u.x <= bsdf->coat_probability;
    u.x = least(coated ? native_divide(1 - u.x, bsdf->coat_probability)
                       : native_divide(u.x - bsdf->diffuse_probability, most(get_microfacet_probability(bsdf), 1e-20f)),
                ONE_MINUS_EPSILON);
    const Basis coat_basis = make_basis_around(bsdf->coat_normal);
    const float3 wo = coated ? to_local(&coat_basis, bsdf->wo) : to_axis_frame(bsdf, bsdf->wo);
    const float3 half_vector = sample_visible_normal(wo, coated ? (float2)(bsdf->coat_alpha) : bsdf->alpha, u);
    const float cos_o = dot(wo, half_vector);
    const bool transmitted = HAS_TRANSMISSION && !coated && bsdf->glass > 0 &&
                             u_fresnel * get_microfacet_probability(bsdf) <
                                 bsdf->glass_probability * (1 - max_component(compute_glass_reflectance(bsdf, cos_o)));
    const float3 direction =
        transmitted ? compute_transmitted_direction(bsdf, wo, half_vector) : reflect_about(wo, half_vector);
    *wi = coated ? to_world(&coat_basis, direction) : from_axis_frame(bsdf, direction);
    *bin = get_direction_bin(*wi);
    return transmitted ? (*wi).z < 0 : (*wi).z > 0;
}

#endif

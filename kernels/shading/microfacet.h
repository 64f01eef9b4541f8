// The GGX microfacet distribution. Directions are in the frame where the normal is +Z.
#ifndef CLVIEW_SHADING_MICROFACET_H
#define CLVIEW_SHADING_MICROFACET_H

#include "lib/math.h"

// A perfect mirror is represented as a very narrow lobe, so there are no delta lobes.
#define MIN_ALPHA 2e-4f

INLINE float alpha_from_roughness(float roughness) { return most(roughness * roughness, MIN_ALPHA); }

INLINE float ggx_ndf(float3 half_vector, float2 alpha) {
    const float3 stretched = (float3)(native_divide(half_vector.xy, alpha), half_vector.z);
    return native_recip(M_PI_F * alpha.x * alpha.y * squared(dot(stretched, stretched)));
}

// Smith's Lambda: the masking function G1(w) is 1 / (1 + Lambda).
INLINE float ggx_lambda(float3 w, float2 alpha) {
    const float2 slope = alpha * w.xy;
    return 0.5f * (root(1 + native_divide(dot(slope, slope), most(w.z * w.z, 1e-14f))) - 1);
}

// Dupuy and Benyoub 2023, "Sampling Visible GGX Normals with Spherical Caps".
INLINE float3 sample_visible_normal(float3 wo, float2 alpha, float2 u) {
    const float3 view = to_unit_vector((float3)(alpha * wo.xy, wo.z));
    const float height = (1 - u.x) * (1 + view.z), z = height - view.z;
    return to_unit_vector((float3)(alpha * (safe_root(1 - z * z) * unit_circle(u.y) + view.xy), height));
}

INLINE float schlick_weight(float cosine) {
    const float m = saturated(1 - cosine);
    return squared(m * m) * m;
}

// Fresnel reflectance of a dielectric interface; `eta` is the IOR of the far side over that of the near side.
INLINE float fresnel_dielectric(float cosine, float eta) {
    const float g2 = eta * eta - 1 + cosine * cosine;
    if (g2 <= 0) return 1;
    const float g = root(g2), scaled = eta * eta * cosine;
    return 0.5f * (squared(native_divide(cosine - g, cosine + g)) + squared(native_divide(scaled - g, scaled + g)));
}

INLINE float f0_from_eta(float eta) { return squared(native_divide(eta - 1, eta + 1)); }

// Requires that there is no total internal reflection. `cosine` is dot(wo, half_vector).
INLINE float3 refract_direction(float3 wo, float3 half_vector, float cosine, float eta) {
    const float inverse = native_recip(eta);
    return (inverse * cosine - safe_root(1 - inverse * inverse * (1 - cosine * cosine))) * half_vector - inverse * wo;
}

// G2 / G1(wo) for height-correlated Smith masking and shadowing (Heitz 2014).
INLINE float smith_g2_over_g1(float lambda_o, float lambda_i) {
    return native_divide(1 + lambda_o, 1 + lambda_o + lambda_i);
}

// The BRDF of a white sheen: the "Charlie" distribution of Estevez and Kulla 2017, with the visibility term of Neubelt
// and Pettineo 2013. The visibility is clamped, since its pole at grazing angles causes fireflies.
INLINE float evaluate_sheen(float3 wo, float3 wi, float roughness) {
    const float exponent = native_recip(roughness * roughness);
    const float3 sum = wo + wi;
    const float sine_squared = most(native_divide(dot(sum.xy, sum.xy), dot(sum, sum)), 1e-10f);
    return native_divide((2 + exponent) * native_exp(0.5f * exponent * native_log(sine_squared)),
                         8 * M_PI_F * most(wo.z + wi.z - wo.z * wi.z, 0.15f));
}

#endif

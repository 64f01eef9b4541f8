// Interference in a thin film, integrated over the spectrum in closed form: Belcour and Barla 2017, "A Practical
// Extension to Microfacet Theory for the Modeling of Varying Iridescence", simplified as KHR_materials_iridescence
// does.
#ifndef CLVIEW_SHADING_THIN_FILM_H
#define CLVIEW_SHADING_THIN_FILM_H

#include "shading/microfacet.h"

// The linear sRGB response to cos(2 pi optical_path / wavelength), from the paper's Gaussian fits of the CIE color
// matching functions. The fourth lane is the second peak of X.
INLINE float3 evaluate_sensitivity(float optical_path_nanometres) {
    const float4 weight = (float4)(0.84659f, 1.00022f, 1.00112f, 0.15387f);
    const float4 waves_per_micrometre = (float4)(1.6810f, 1.7953f, 2.2084f, 2.2399f);
    const float4 variance = (float4)(4.3278e-3f, 9.3046e-3f, 6.6121e-3f, 4.5282e-3f);
    const float phase = 2e-3f * M_PI_F * optical_path_nanometres;
    const float4 lobes = weight * native_cos(waves_per_micrometre * phase) * native_exp(-variance * phase * phase);
    const float3 xyz = (float3)(lobes.x + lobes.w, lobes.yz);
    return (float3)(dot(xyz, (float3)(3.2404542f, -1.5371385f, -0.4985314f)),
                    dot(xyz, (float3)(-0.9692660f, 1.8760108f, 0.0415560f)),
                    dot(xyz, (float3)(0.0556434f, -0.2040259f, 1.0572252f)));
}

// The reflectance of a thin film with `ior` >= 1 over a base whose normal-incidence reflectance is `base_f0`.
INLINE float3 compute_thin_film_reflectance(float cosine, float ior, float nanometres, float3 base_f0) {
    ior = 1 + (ior - 1) * saturated(nanometres * (1 / 0.03f));  // the film vanishes at zero thickness
    const float inner_cosine = safe_root(1 - native_divide(1 - cosine * cosine, ior * ior));
    const float top_f0 = f0_from_eta(ior), top = top_f0 + (1 - top_f0) * schlick_weight(cosine);

    const float3 amplitude = native_sqrt(least(base_f0, (float3)(0.9999f)));
    const float3 base_ior = native_divide(1 + amplitude, 1 - amplitude);
    const float3 contrast = native_divide(base_ior - ior, base_ior + ior);
    const float3 bottom = contrast * contrast + (1 - contrast * contrast) * schlick_weight(inner_cosine);

    // Each round trip through the film scales the amplitude by `round_trip`, whose sign encodes the phase shift.
    const float3 multiple_reflection =
        native_divide(squared(1 - top) * bottom, most(1 - top * bottom, (float3)(1e-6f)));
    const float3 round_trip = copysign(native_sqrt(top * bottom), -contrast);
    const float path = 2 * ior * nanometres * inner_cosine;
    const float3 fringes = round_trip * (evaluate_sensitivity(path) + round_trip * evaluate_sensitivity(2 * path));
    return top + multiple_reflection + 2 * (multiple_reflection - (1 - top)) * fringes;
}

// The f0 for which Schlick's Fresnel term gives the film's reflectance at this cosine.
INLINE float3 compute_thin_film_f0(float cosine, float ior, float nanometres, float3 base_f0) {
    const float grazing = schlick_weight(cosine);
    return clamp(
        (compute_thin_film_reflectance(cosine, ior, nanometres, base_f0) - grazing) * native_recip(1 - grazing), 0.0f,
        1.0f);
}

#endif

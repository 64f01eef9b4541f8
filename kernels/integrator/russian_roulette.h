// Russian roulette. A ray's survival probability follows its expected contribution to the pixel, as estimated by path
// guiding (after Vorba and Krivanek 2016, "Adjoint-Driven Russian Roulette and Splitting").
#ifndef CLVIEW_INTEGRATOR_RUSSIAN_ROULETTE_H
#define CLVIEW_INTEGRATOR_RUSSIAN_ROULETTE_H

#include "integrator/path.h"
#include "shading/bsdf.h"

typedef struct SurvivalProbabilities {
    float light;   // of the shadow ray
    float bounce;  // of the BSDF ray
} SurvivalProbabilities;

INLINE SurvivalProbabilities compute_survival_probabilities(Path* path, const Bsdf* bsdf,
                                                            global const GuidingCell* cell, float roulette_threshold) {
    const float3 expected_throughput = path->throughput * bsdf->albedo;
    const float weight = max_component(expected_throughput);
    if (bsdf->is_specular) return (SurvivalProbabilities){0, least(16 * weight, 1.0f)};

    const float4 cell_statistics = *(global const float4*)cell;  // mean, light_rms, bounce_rms, uncertainty
    // A cell is too coarse to distinguish a shadowed pixel from its sunlit neighbor, so the first vertex has no Russian
    // roulette.
    if (path->pixel_estimate == 0) {
        path->pixel_estimate = cell_statistics.x > 0 ? weight * cell_statistics.x : -1;
        return (SurvivalProbabilities){1, weight > 0 ? 1 : 0};
    }
    const float throughput_probability = least(8 * weight, 1.0f);
    if (path->pixel_estimate < 0 || cell_statistics.x < 0) return (SurvivalProbabilities){1, throughput_probability};
    // Guiding cells ignore glossy lobes, so the minimum probability rises with the non-diffuse fraction of the BSDF.
    const float min_probability =
        throughput_probability * (0.15f + cell_statistics.w + 1.5f * (1 - bsdf->diffuse_probability));
    const float2 probabilities =
        least(native_divide(weight, roulette_threshold * path->pixel_estimate) * cell_statistics.yz + min_probability,
              (float2)(1));
    return (SurvivalProbabilities){probabilities.x, probabilities.y};
}

#endif

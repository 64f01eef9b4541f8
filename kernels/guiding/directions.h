// Directional path guiding: cosine-weighted hemisphere sampling whose unit square is divided into bins with learned
// probabilities. Uniform bins give plain cosine sampling, and the cosine factor is always sampled exactly.
#ifndef CLVIEW_GUIDING_DIRECTIONS_H
#define CLVIEW_GUIDING_DIRECTIONS_H

#include "lib/distribution.h"

INLINE float3 sample_guided_direction(global const Distribution* guiding, float2 u, u32* bin) {
    float pmf = 1;
    *bin = sample_bin(guiding, &u, &pmf);
    return square_to_cosine_hemisphere(
        least(((float2)((int)*bin / 8, (int)*bin % 8) + u) * 0.125f, (float2)(ONE_MINUS_EPSILON)));
}

INLINE u32 get_direction_bin(float3 w) {
    return 8 * (int)bounded(8 * (1 - w.z * w.z), 0, 7) + ((int)(8 * polar_angle_turns(w.x, w.y) + 8) & 7);
}

// The pdf of sample_guided_direction() divided by that of cosine-weighted sampling.
INLINE float get_guided_pdf_ratio(global const Distribution* guiding, u32 bin) {
    return BIN_COUNT * get_bin_pmf(guiding, bin);
}

#endif

// A discrete distribution over 64 bins, stored as a marginal and conditional distribution of 8 x 8 so that sampling
// preserves 2-D stratification.
#ifndef CLVIEW_SHARED_DISTRIBUTION_H
#define CLVIEW_SHARED_DISTRIBUTION_H

#include "shared/layout.h"

#define BIN_COUNT 64
#define DISTRIBUTION_ONE 32768

// NVIDIA's compiler takes twice as long if it unrolls the loops over bins, which delays the first frame.
#ifdef __NV_CL_C_VERSION
#define NO_UNROLL _Pragma("unroll 1")
#else
#define NO_UNROLL
#endif

// Fixed-point CDFs, each ending at DISTRIBUTION_ONE.
typedef struct ALIGNED Distribution {
    unsigned short rows[8];
    unsigned short columns[8][8];
} Distribution;
CHECK_SIZE(Distribution, 144);

// Returns the sum of `weights`. Exactly the entries with positive weight get nonzero probability, or the first entry if
// there are none.
static inline float build_cdf8(unsigned short* cdf, const float* weights) {
    float total = 0;
    int positive_count = 0;
    for (int i = 0; i < 8; ++i) {
        total += weights[i];
        positive_count += weights[i] > 0 ? 1 : 0;
    }
    float sum = 0;
    int visited_count = 0;
    for (int i = 0; i < 8; ++i) {
        sum += weights[i];
        visited_count += weights[i] > 0 ? 1 : 0;
        cdf[i] = (unsigned short)(visited_count == positive_count
                                      ? DISTRIBUTION_ONE
                                      : visited_count + (int)(sum / total * (DISTRIBUTION_ONE - 9)));
    }
    return total;
}

static inline Distribution make_distribution(const float* weights) {
    Distribution distribution;
    float row_weights[8];
    NO_UNROLL
    for (int row = 0; row < 8; ++row, weights += 8) row_weights[row] = build_cdf8(distribution.columns[row], weights);
    build_cdf8(distribution.rows, row_weights);
    return distribution;
}

#endif

#ifndef CLVIEW_SHARED_ADAPTIVE_SAMPLING_H
#define CLVIEW_SHARED_ADAPTIVE_SAMPLING_H

#include "shared/layout.h"

// One sample of each pixel of a tile.
typedef struct __attribute__((aligned(8))) SampleRun {
    u32 tile_origin;  // x in the low 16 bits, y in the high 16
    u32 index;        // sample index in each pixel's Sobol sequence
} SampleRun;
CHECK_SIZE(SampleRun, 8);

// Statistics of single-sample brightness (the mean of R, G and B), averaged over a tile's pixels.
typedef struct TileNoise {
    float mean;
    float variance;
} TileNoise;
CHECK_SIZE(TileNoise, 8);

#endif

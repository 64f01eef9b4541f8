#ifndef CLVIEW_SHARED_CAMERA_SAMPLE_H
#define CLVIEW_SHARED_CAMERA_SAMPLE_H

#include "shared/layout.h"

// One radiance sample, as the integrator passes it to the film.
typedef struct ALIGNED CameraSample {
    float radiance[3];  // linear RGB
    u32 position;       // offset within the pixel in units of 1/65536: x in the low 16 bits, y in the high
} CameraSample;
CHECK_SIZE(CameraSample, 16);

#define TILE_WIDTH 8
#define TILE_HEIGHT 4
#define TILE_PIXELS (TILE_WIDTH * TILE_HEIGHT)

// A batch of samples is laid out [tile][run][row][column], with tiles in row-major order from the top. A run is one
// sample of each pixel of a tile. An optional array of each tile's first run, followed by the total run count, gives
// tiles different run counts (at least 1); without it each tile has `mean_samples` runs.
typedef struct TileBatch {
    u32 tiles_per_row;  // 0 for an untiled batch: one sample per pixel, row-major
    u32 mean_samples;
} TileBatch;
CHECK_SIZE(TileBatch, 8);

#endif

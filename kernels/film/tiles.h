// Locates a pixel's samples in a tiled batch: see TileBatch.
#ifndef CLVIEW_FILM_TILES_H
#define CLVIEW_FILM_TILES_H

#include "lib/math.h"
#include "shared/camera_sample.h"

// The tile's range of runs, [x, y).
INLINE uint2 get_tile_runs(global const u32* run_offsets, TileBatch batch, u32 tile) {
    return run_offsets ? (uint2)(run_offsets[tile], run_offsets[tile + 1])
                       : (uint2)(tile, tile + 1) * batch.mean_samples;
}

// Returns (first index, count) of the pixel's samples, which are TILE_PIXELS apart.
INLINE uint2 get_pixel_samples(global const u32* run_offsets, TileBatch batch, u32 x, u32 y) {
    const uint2 runs = get_tile_runs(run_offsets, batch, y / TILE_HEIGHT * batch.tiles_per_row + x / TILE_WIDTH);
    return (uint2)(runs.x * TILE_PIXELS + y % TILE_HEIGHT * TILE_WIDTH + x % TILE_WIDTH, runs.y - runs.x);
}

#endif

// Adaptive sampling: assigns sample runs to tiles, and estimates the variance that drives later batches.
#include "film/tiles.h"
#include "shared/adaptive_sampling.h"

// One work item per tile. `sample_counts` holds each tile's samples per pixel so far. Sample indices restart after
// `previous_counts`, unless it is null. `first`, `count` and `stride` are those of SampleRange in
// src/integrator/trace_job.h.
kernel void assign_sample_runs(global SampleRun* runs, global u32* sample_counts, global const u32* previous_counts,
                               global const u32* run_offsets, TileBatch batch, u32 tile_count, u32 is_first, u32 first,
                               u32 count, u32 stride) {
    const u32 tile = get_global_id(0);
    if (tile >= tile_count) return;
    const uint2 range = get_tile_runs(run_offsets, batch, tile);
    const u32 tile_origin = tile % batch.tiles_per_row * TILE_WIDTH | tile / batch.tiles_per_row * TILE_HEIGHT << 16;
    const u32 skipped = previous_counts ? previous_counts[tile] : 0;
    u32 index = is_first ? 0 : sample_counts[tile] - skipped;
    for (u32 run = range.x; run < range.y; ++run, ++index)
        runs[run] = (SampleRun){tile_origin, first + index % count + index / count * stride};
    sample_counts[tile] = skipped + index;
}

// Adds a batch to each pixel's first and second moments of brightness.
kernel void add_moments(global float2* moments, global const float4* samples, global const u32* run_offsets,
                        TileBatch batch, int width, int height, u32 is_first) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const uint2 range = get_pixel_samples(run_offsets, batch, x, y);
    float2 sums = is_first ? (float2)(0) : moments[y * width + x];
    for (u32 i = 0; i < range.y; ++i) {
        const float4 sample = samples[range.x + i * TILE_PIXELS];
        const float brightness = (sample.x + sample.y + sample.z) * (1.0f / 3);
        if (brightness < 1e15f) sums += (float2)(brightness, brightness * brightness);
    }
    moments[y * width + x] = sums;
}

kernel void estimate_tile_noise(global TileNoise* noise, global const float2* moments, global const u32* sample_counts,
                                TileBatch batch, u32 tile_count, int width, int height) {
    const u32 tile = get_global_id(0);
    if (tile >= tile_count) return;
    const int left = tile % batch.tiles_per_row * TILE_WIDTH, top = tile / batch.tiles_per_row * TILE_HEIGHT;
    const int right = min(left + TILE_WIDTH, width), bottom = min(top + TILE_HEIGHT, height);
    const float count = sample_counts[tile], pixels = (right - left) * (bottom - top);
    float2 total = 0;
    for (int y = top; y < bottom; ++y) {
        for (int x = left; x < right; ++x) {
            const float2 sums = moments[y * width + x];
            total += (float2)(sums.x, most(sums.y - sums.x * sums.x / count, 0.0f));
        }
    }
    noise[tile] = (TileNoise){total.x / (pixels * count), total.y / (pixels * (count - 1))};
}

// Displays the mean sample count as 0.5 and twice the mean as white. Squaring approximately inverts the display gamma.
kernel void draw_sample_counts(global float4* image, global const u32* sample_counts, TileBatch batch, int width,
                               int height, float mean) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const float level = 0.5f * sample_counts[y / TILE_HEIGHT * batch.tiles_per_row + x / TILE_WIDTH] / mean;
    image[y * width + x] = (float4)((float3)(level * level), 1);
}

// A film pixel is a float4: weighted sums of red, green and blue, and the sum of the weights.
#include "film/splat.h"
#include "film/tiles.h"
#include "film/tone_map.h"
#include "shared/camera_sample.h"

kernel void film_clear(global float4* sums, global u32* dropped, u32 count) {
    const u32 i = get_global_id(0);
    if (i < count) sums[i] = 0;
    if (i == 0) *dropped = 0;
}

kernel void film_add(global float4* sums, global const float4* other_sums, u32 count) {
    const u32 i = get_global_id(0);
    if (i < count) sums[i] += other_sums[i];
}

// A CameraSample is read as a uint4 so that it takes one 16-byte load.
INLINE bool is_valid_sample(uint4 sample) {
    return is_finite_color(as_float4(sample).xyz) & (sample.w != NO_SAMPLE_POSITION);
}

INLINE float4 to_weighted_color(uint4 sample) { return (float4)(as_float4(sample).xyz, 1); }

// The weighted contribution to this pixel of a sample in the pixel at offset (dx, dy).
INLINE float4 compute_contribution(uint4 sample, int dx, int dy, float cells_per_pixel, global const float* table) {
    const float offset_x =
        (int)(sample.w & 0xffffU) * (cells_per_pixel / 65536) + (dx - 0.5f + 0x1p-17f) * cells_per_pixel;
    const float offset_y = (int)(sample.w >> 16) * (cells_per_pixel / 65536) + (dy - 0.5f + 0x1p-17f) * cells_per_pixel;
    return is_valid_sample(sample) ? get_filter_weight(table, offset_x, offset_y) * to_weighted_color(sample)
                                   : (float4)0;
}

// The mean contribution to this pixel of the samples in the pixel at offset (dx, dy).
INLINE float4 gather_neighbor(global const uint4* samples, uint2 sample_range, int dx, int dy, float cells_per_pixel,
                              global const float* table) {
    float4 sum = 0;
    for (u32 i = 0; i < sample_range.y; ++i)
        sum += compute_contribution(samples[sample_range.x + i * TILE_PIXELS], dx, dy, cells_per_pixel, table);
    return sample_range.y > 1 ? sum * native_recip((float)(int)sample_range.y) : sum;
}

INLINE uint2 find_samples(global const u32* run_offsets, TileBatch batch, int width, int x, int y) {
    return batch.tiles_per_row == 0 ? (uint2)(y * width + x, 1) : get_pixel_samples(run_offsets, batch, x, y);
}

// Each pixel gathers the samples within the filter radius, so no two work items write the same sum. A pixel's samples
// have the total weight `weight`, whatever their count. `half_buffer`, unless null, receives the same as `sums`.
kernel void film_gather(global float4* sums, global float4* half_buffer, global u32* dropped,
                        global const uint4* samples, global const u32* run_offsets, TileBatch batch, float weight,
                        global const float* table, FilmShape shape, u32 box) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= shape.width || y >= shape.height) return;
    const uint2 sample_range = find_samples(run_offsets, batch, shape.width, x, y);
    float4 sum = 0;
    u32 dropped_count = 0;
    for (u32 i = 0; i < sample_range.y; ++i) {
        const uint4 sample = samples[sample_range.x + i * TILE_PIXELS];
        if (is_valid_sample(sample))
            sum += to_weighted_color(sample);
        else
            dropped_count += sample.w != NO_SAMPLE_POSITION;
    }
    sum /= (int)sample_range.y;
    if (!box) {
        const float cells_per_pixel = FILTER_TABLE_SIDE / shape.filter_radius;
#define GATHER_NEIGHBOR(dx, dy)                                                                                      \
    gather_neighbor(samples, find_samples(run_offsets, batch, shape.width, x + dx, y + dy), dx, dy, cells_per_pixel, \
                    table)
        sum = 0;
        if (shape.pixel_radius == 1 && x > 0 && y > 0 && x + 1 < shape.width &&
            y + 1 < shape.height) {  // the common case
#pragma unroll
            for (int i = 0; i < 9; ++i) sum += GATHER_NEIGHBOR(i % 3 - 1, i / 3 - 1);
        } else {
            for (int dy = max(-shape.pixel_radius, -y); dy <= min(shape.pixel_radius, shape.height - 1 - y); ++dy)
                for (int dx = max(-shape.pixel_radius, -x); dx <= min(shape.pixel_radius, shape.width - 1 - x); ++dx)
                    sum += GATHER_NEIGHBOR(dx, dy);
        }
#undef GATHER_NEIGHBOR
    }
    sums[y * shape.width + x] += weight * sum;
    if (half_buffer) half_buffer[y * shape.width + x] += weight * sum;
    if (dropped_count != 0) atomic_add(dropped, dropped_count);
}

// `splats` may be null.
kernel void film_resolve(global float4* linear, global const float4* sums, global const Splats* splats,
                         float splat_scale, u32 count) {
    const u32 i = get_global_id(0);
    if (i >= count) return;
    const float4 sum = sums[i];
    float3 color = sum.w > 0 ? sum.xyz / sum.w : (float3)0;
    if (splats) {
        global const u32* words = get_splat_sums(splats, i);
        color +=
            splat_scale * (float3)(fixed_point_load(words), fixed_point_load(words + 2), fixed_point_load(words + 4));
    }
    linear[i] = (float4)(color, 1);
}

kernel void film_to_bytes(global uchar4* bytes, global const float4* linear, u32 count, DisplayParams params,
                          global const u32* gamma_table) {
    const u32 i = get_global_id(0);
    if (i < count) bytes[i] = apply_display_transform(linear[i], params, gamma_table);
}

#ifdef FILM_IMAGES
kernel void film_to_image(write_only image2d_t image, global const float4* linear, int width, int height,
                          DisplayParams params, global const u32* gamma_table) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const uchar4 bytes = apply_display_transform(linear[y * width + x], params, gamma_table);
    write_imagef(image, (int2)(x, y), convert_float4(bytes) * (1 / 255.0f));
}
#endif

// Finite values stay finite: the largest float16 is 65504.
kernel void film_to_float16(global half* pixels, global const float4* linear, u32 count) {
    const u32 i = get_global_id(0);
    if (i >= count) return;
    const float4 value = linear[i];
    vstore_half4(isfinite(value) ? clamp(value, -65504.0f, 65504.0f) : value, i, pixels);
}

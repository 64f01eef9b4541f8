// Converts between two pixel formats, defined as FROM_* and TO_* by src/user_kernel/pixels_per_run/pixel_converter.cpp.
#if FROM_BITS == 64 || TO_BITS == 64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#include "lib/srgb.h"

#define DECODES (FROM_SRGB && !TO_SRGB)
#define ENCODES (TO_SRGB && !FROM_SRGB)
#define DECODES_BY_TABLE (DECODES && FROM_BITS == 8)
#define MAX_SAMPLE(bits) ((1UL << ((bits) & 63)) - 1)

constant float srgb_decode_table[256] = {SRGB_BYTE_TABLE};

INLINE uint swap_bytes(uint word, int bits) { return as_uint(as_uchar4(word).wzyx) >> (32 - bits); }

INLINE float decode_half(ushort bits) { return vload_half(0, (const half*)&bits); }

INLINE ushort encode_half(float value) {
    ushort bits;
    vstore_half(value, 0, (half*)&bits);
    return bits;
}

INLINE float load_sample(global const uchar* row, int i, bool is_alpha) {
#if FROM_BITS == 64
    return ((global const double*)row)[i];
#else
    uint word = FROM_BITS == 32   ? ((global const uint*)row)[i]
                : FROM_BITS == 16 ? ((global const ushort*)row)[i]
                                  : row[i * FROM_BITS / 8];
    if (FROM_BITS < 8) word = word >> (8 - FROM_BITS - i * FROM_BITS % 8) & MAX_SAMPLE(FROM_BITS);
    if (FROM_SWAPPED) word = swap_bytes(word, FROM_BITS);
    if (FROM_FLOAT) return FROM_BITS == 32 ? as_float(word) : decode_half(word);
    if (FROM_INVERTED) word = MAX_SAMPLE(FROM_BITS) - word;
    return DECODES_BY_TABLE && !is_alpha ? srgb_decode_table[word] : word / (float)MAX_SAMPLE(FROM_BITS);
#endif
}

INLINE float4 load_pixel(global const uchar* pixels, int width, int x, int y) {
    global const uchar* row = pixels + (size_t)y * (((size_t)width * FROM_STRIDE * FROM_BITS + 7) / 8);
    float4 color = (float4)((float3)load_sample(row, x * FROM_STRIDE, false), 1);
    if (FROM_CHANNELS > 1) color.yz = (float2)(load_sample(row, x * FROM_STRIDE + 1, false), 0);
    if (FROM_CHANNELS > 2) color.z = load_sample(row, x * FROM_STRIDE + 2, false);
    if (FROM_CHANNELS > 3) color.w = load_sample(row, x * FROM_STRIDE + 3, true);
    if (FROM_BGR) color = color.zyxw;
    return DECODES && !DECODES_BY_TABLE ? (float4)(linear_from_srgb(color.xyz), color.w) : color;
}

// If the sizes differ, box-filters the source pixels that the target pixel covers.
INLINE float4 convert_pixel(global const uchar* source, int2 source_size, int2 target_size, int x, int y) {
    float4 color = 0;
    if (source_size.x == target_size.x && source_size.y == target_size.y) {
        color = load_pixel(source, source_size.x, x, y);
    } else {
        const long2 pixel = (long2)(x, y), scale = convert_long2(source_size), divisor = convert_long2(target_size);
        const int2 first = convert_int2(pixel * scale / divisor);
        const int2 end = max(convert_int2((pixel + 1) * scale / divisor), first + 1);
        for (int v = first.y; v < end.y; ++v)
            for (int u = first.x; u < end.x; ++u) color += load_pixel(source, source_size.x, u, v);
        color /= (end.x - first.x) * (end.y - first.y);
    }
    // Computed as offsets from green, so that a grey pixel keeps its exact value.
    if (TO_CHANNELS == 1 && FROM_CHANNELS > 1) color.x = color.y + luminance(color.xyz - color.y);
    if (ENCODES) color.xyz = srgb_from_linear(color.xyz);
    return TO_BGR ? color.zyxw : color;
}

INLINE uint encode_sample(float value) {
    uint word = TO_FLOAT && TO_BITS == 16 ? encode_half(value) : as_uint(value);
    if (!TO_FLOAT) word = value >= 1 ? MAX_SAMPLE(TO_BITS) : value > 0 ? (uint)(value * MAX_SAMPLE(TO_BITS) + 0.5f) : 0;
    if (TO_INVERTED) word = MAX_SAMPLE(TO_BITS) - word;
    return TO_SWAPPED ? swap_bytes(word, TO_BITS) : word;
}

INLINE void store_sample(global uchar* row, int i, float value) {
#if TO_BITS == 64
    ((global double*)row)[i] = value;
#elif TO_BITS == 32
    ((global uint*)row)[i] = encode_sample(value);
#elif TO_BITS == 16
    ((global ushort*)row)[i] = encode_sample(value);
#else
    row[i] = encode_sample(value);
#endif
}

// Each work item writes one pixel, or one byte if pixels are smaller than a byte.
kernel void convert_pixels(global const uchar* restrict source, int2 source_size, global uchar* restrict target,
                           int2 target_size) {
    const int x = get_global_id(0), y = get_global_id(1);
    const size_t row_bytes = ((size_t)target_size.x * TO_STRIDE * TO_BITS + 7) / 8;
    if (x >= (TO_BITS < 8 ? row_bytes : target_size.x) || y >= target_size.y) return;
    global uchar* row = target + y * row_bytes;
#if TO_BITS < 8
    uint byte = 0;
    for (int u = x * 8 / TO_BITS; u < (x + 1) * 8 / TO_BITS; ++u)
        byte = byte << TO_BITS |
               (u < target_size.x ? encode_sample(convert_pixel(source, source_size, target_size, u, y).x) : 0);
    row[x] = byte;
#else
    const float4 color = convert_pixel(source, source_size, target_size, x, y);
    store_sample(row, x * TO_STRIDE, color.x);
    if (TO_CHANNELS > 1) store_sample(row, x * TO_STRIDE + 1, color.y);
    if (TO_CHANNELS > 2) store_sample(row, x * TO_STRIDE + 2, color.z);
    if (TO_CHANNELS > 3) store_sample(row, x * TO_STRIDE + 3, color.w);
#endif
}

#if FROM_BITS == 8 && TO_BITS == 8
// Fast path for equal sizes when the conversion only permutes bytes. Each work item converts `pixels_per_run` pixels.
kernel void shuffle_bytes(global const uchar* restrict source, global uchar* restrict target, uint count,
                          uint pixels_per_run) {
    const size_t first = get_global_id(0) * pixels_per_run, end = min(first + pixels_per_run, (size_t)count);
    for (size_t i = first; i < end; ++i) {
#pragma unroll
        for (int c = 0; c < TO_CHANNELS; ++c) {
            const int source_channel = FROM_CHANNELS == 1 ? 0 : c < 3 && FROM_BGR != TO_BGR ? 2 - c : c;
            target[i * TO_STRIDE + c] = c == 3 && FROM_CHANNELS < 4 ? 255 : source[i * FROM_STRIDE + source_channel];
        }
    }
}
#endif

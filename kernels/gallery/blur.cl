// A separable Gaussian blur in two passes, on sRGB-encoded bytes.
#include "clview.h"

// @once @size 129
kernel void compute_weights(global float* weights,
                            float sigma)  // In pixels. @range 0.2 40 @log @default 3
{
    const int radius = ceil(3 * sigma), offset = get_global_id(0);
    float total = 0;
    for (int i = -radius; i <= radius; ++i) total += exp(-0.5f * squared(i / sigma));
    weights[offset] = offset <= radius ? exp(-0.5f * squared(offset / sigma)) / total : 0;
}

// The pixels from x to x + 3 of row y. Coordinates are clamped to the edges.
INLINE uchar16 load_four_pixels(global const uint* image, int2 size, int x, int y) {
    global const uint* row = image + (size_t)clamp(y, 0, size.y - 1) * size.x;
    if (x >= 0 && x + 4 <= size.x) return as_uchar16((uint4)(row[x], row[x + 1], row[x + 2], row[x + 3]));
    const int4 columns = clamp(x + (int4)(0, 1, 2, 3), (int4)0, (int4)(size.x - 1));
    return as_uchar16((uint4)(row[columns.x], row[columns.y], row[columns.z], row[columns.w]));
}

// A work item blurs four pixels at once, which fills a CPU's vector registers.
INLINE void blur_axis(int dx, int dy, global const uint* source, global uint* target, int2 size,
                      global const float* weights) {
    const int x = 4 * get_global_id(0), y = get_global_id(1);
    float16 sum = 0.5f + weights[0] * convert_float16(load_four_pixels(source, size, x, y));
    for (int i = 1; weights[i] > 0; ++i)
        sum += weights[i] * convert_float16(convert_int16(load_four_pixels(source, size, x - i * dx, y - i * dy)) +
                                            convert_int16(load_four_pixels(source, size, x + i * dx, y + i * dy)));
    const uint4 blurred = as_uint4(convert_uchar16(sum));
    const uint pixels[4] = {blurred.x, blurred.y, blurred.z, blurred.w};
    for (int i = 0; i < 4 && x + i < size.x; ++i) target[(size_t)y * size.x + x + i] = pixels[i];
}

// @pass @size /4 /1
kernel void blur_rows(global const uint* input,
                      global uint* rows,  // @size /1
                      int2 rows_size, global const float* weights) {
    blur_axis(1, 0, input, rows, rows_size, weights);
}

// @pass @size /4 /1
kernel void blur_columns(global const uint* rows,
                         global uint* out,  // @size /1
                         int2 rows_size, global const float* weights) {
    blur_axis(0, 1, rows, out, rows_size, weights);
}

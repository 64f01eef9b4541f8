#include "lib/math.h"
#include "shared/image_pane.h"

// Converts a user kernel's output to film samples that all share the subpixel `position`.
kernel void image_to_samples(global uint4* samples, global const uint4* image, u32 position, u32 count) {
    const u32 i = get_global_id(0);
    if (i < count) samples[i] = (uint4)(image[i].xyz, position);
}

// Draws `image`, or its absolute difference from `other` if that is not null. Magnification is nearest-neighbour.
kernel void draw_pane(global float4* view, int view_width, ImagePane pane, global const float4* image,
                      global const float4* other) {
    if (get_global_id(0) >= pane.size[0] || get_global_id(1) >= pane.size[1]) return;
    const int x = get_global_id(0) + pane.origin[0], y = get_global_id(1) + pane.origin[1];
    const int taps = pane.scale > 2 ? 4 : pane.scale > 1 ? 2 : 1;
    float4 sum = 0;
    for (int j = 0; j < taps; ++j) {
        for (int i = 0; i < taps; ++i) {
            const float u = (x + (i + 0.5f) / taps) * pane.scale + pane.shift[0];
            const float v = (y + (j + 0.5f) / taps) * pane.scale + pane.shift[1];
            if (!(u >= 0 && v >= 0 && u < pane.image_size[0] && v < pane.image_size[1])) {
                sum += (float4)(0.01f, 0.01f, 0.012f, 1);
                continue;
            }
            const size_t pixel = (size_t)v * pane.image_size[0] + (size_t)u;
            const float4 color = other ? (float4)(fabs(image[pixel] - other[pixel]).xyz, 1) : image[pixel];
            sum += (float4)(color.xyz * pane.gain, color.w);
        }
    }
    sum /= taps * taps;
    if (pane.highlights_non_finite)
        sum = any(isnan(sum))   ? (float4)(1, 0, 1, 1)
              : any(isinf(sum)) ? (float4)(0, 1, 1, 1)
                                : (float4)((float3)(0.25f * saturated(luminance(sum.xyz))), 1);
    view[(size_t)y * view_width + x] = sum;
}

// result[0] receives the number of differing pixels, and result[1] the float bits of the maximum difference.
kernel void compare_images(global u32* result, global const float4* a, global const float4* b, u32 count) {
    const u32 i = get_global_id(0);
    if (i >= count || all(as_int4(a[i]) == as_int4(b[i]))) return;
    const float4 difference = fabs(a[i] - b[i]);
    const u32 bits = as_uint(fmax(fmax(difference.x, difference.y), fmax(difference.z, difference.w))) & 0x7fffffffu;
    atomic_inc(result);
    atomic_max(result + 1, bits);
}

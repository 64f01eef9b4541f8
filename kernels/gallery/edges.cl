// Gradient magnitude by the Sobel and Scharr operators. Select or compare the two entry points in the panel.
#include "clview.h"

// `side` and `middle` are the smoothing weights perpendicular to each central difference.
float compute_gradient_magnitude(global const float* input, int2 size, float side, float middle) {
    float2 gradient = 0;
    for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) {
            const int2 p = clamp(pixel_coordinates() + (int2)(dx, dy), (int2)0, size - 1);
            gradient +=
                input[p.y * size.x + p.x] * (float2)(dx * (dy == 0 ? middle : side), dy * (dx == 0 ? middle : side));
        }
    }
    return length(gradient) / (2 * side + middle);
}

kernel void sobel(global const float* input, global float* out, int2 size,
                  float gain)  // @range 0.1 20 @log @default 1
{
    out[pixel_index(size)] = gain * compute_gradient_magnitude(input, size, 1, 2);
}

kernel void scharr(global const float* input, global float* out, int2 size,
                   float gain)  // @range 0.1 20 @log @default 1
{
    out[pixel_index(size)] = gain * compute_gradient_magnitude(input, size, 3, 10);
}

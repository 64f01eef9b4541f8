// Opening removes bright specks, and closing fills dark ones. N levels of a 3x3 erosion or dilation equal one with a
// square of 2N + 1, which is separable into a horizontal and a vertical pass.
#include "clview.h"

#define LEVELS 2  // @range 0 64

// The maximum (if `dilate`) or minimum within LEVELS of `index`, in a line of `length` pixels `stride` apart.
INLINE uchar4 find_extremum(global const uchar4* line, int stride, int index, int length, bool dilate) {
    const uchar4 flip = dilate ? 255 : 0;
    uchar4 minimum = 255;
    for (int i = -LEVELS; i <= LEVELS; ++i)
        minimum = min(minimum, line[clamp(index + i, 0, length - 1) * stride] ^ flip);
    return minimum ^ flip;
}

// @pass
kernel void first_horizontal(global const uchar4* input, global uchar4* rows, int2 size,
                             int operation)  // @menu open close
{
    rows[pixel_index(size)] =
        find_extremum(input + get_global_id(1) * size.x, 1, get_global_id(0), size.x, operation == 1);
}

// @pass
kernel void first_vertical(global const uchar4* rows, global uchar4* halfway, int2 size, int operation) {
    halfway[pixel_index(size)] =
        find_extremum(rows + get_global_id(0), size.x, get_global_id(1), size.y, operation == 1);
}

// @pass
kernel void second_horizontal(global const uchar4* halfway, global uchar4* rows, int2 size, int operation) {
    rows[pixel_index(size)] =
        find_extremum(halfway + get_global_id(1) * size.x, 1, get_global_id(0), size.x, operation == 0);
}

// @pass
kernel void second_vertical(global const uchar4* rows, global uchar4* out, int2 size, int operation) {
    out[pixel_index(size)] = find_extremum(rows + get_global_id(0), size.x, get_global_id(1), size.y, operation == 0);
}

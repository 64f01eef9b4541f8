#ifndef CLVIEW_FILM_FILTER_H
#define CLVIEW_FILM_FILTER_H

#include "lib/math.h"
#include "shared/film_layout.h"

// The weight of a sample at (dx, dy) from the pixel center, in units of table cells.
INLINE float get_filter_weight(global const float* table, float dx, float dy) {
    const int column = (int)fabs(dx), row = (int)fabs(dy);
    return (column | row) < FILTER_TABLE_SIDE ? table[row * FILTER_TABLE_SIDE + column] : 0;
}

// Tests the exponent bits, so that relaxed-math options cannot optimize the test away.
INLINE bool is_finite_color(float3 color) {
    return (as_uint(color.x + color.y + color.z) & 0x7f800000U) != 0x7f800000U;
}

#endif

#ifndef CLVIEW_LIB_DISTRIBUTION_H
#define CLVIEW_LIB_DISTRIBUTION_H

#include "lib/math.h"
#include "shared/distribution.h"

INLINE int get_cdf_before(global const ushort* cdf, u32 index) { return index > 0 ? cdf[index - 1] : 0; }

// Samples one of eight entries of `cdf` with *u, remaps *u to [0, 1) and multiplies *pmf by the entry's probability.
INLINE u32 sample_cdf8(global const ushort* cdf, float* u, float* pmf) {
    const float scaled = *u * DISTRIBUTION_ONE;
    // Eight 16-bit comparisons in two subtractions: a lane keeps its high bit if its CDF value is at most u.
    const ulong high_bits = 0x8000800080008000ul, broadcast = (ulong)(int)scaled * 0x0001000100010001ul | high_bits;
    const ulong2 words = *(global const ulong2*)cdf;
    const u32 index = popcount(((broadcast - words.x) & high_bits) | ((broadcast - words.y) & high_bits) >> 1);
    const int begin = get_cdf_before(cdf, index);
    const float width = cdf[index] - begin;
    *u = least(native_divide(scaled - begin, width), ONE_MINUS_EPSILON);
    *pmf *= width * (1.0f / DISTRIBUTION_ONE);
    return index;
}

INLINE u32 sample_bin(global const Distribution* distribution, float2* u, float* pmf) {
    float x = (*u).x, y = (*u).y;
    const u32 row = sample_cdf8(distribution->rows, &x, pmf);
    const u32 column = sample_cdf8(distribution->columns[row], &y, pmf);
    *u = (float2)(x, y);
    return 8 * row + column;
}

INLINE float get_bin_pmf(global const Distribution* distribution, u32 bin) {
    const u32 row = bin / 8, column = bin % 8;
    const int row_width = distribution->rows[row] - get_cdf_before(distribution->rows, row);
    const int column_width = distribution->columns[row][column] - get_cdf_before(distribution->columns[row], column);
    return (float)(row_width * column_width) * (1.0f / DISTRIBUTION_ONE / DISTRIBUTION_ONE);
}

#endif

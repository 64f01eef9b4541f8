// Random numbers that depend only on a seed and an index.
#ifndef CLVIEW_LIB_RANDOM_H
#define CLVIEW_LIB_RANDOM_H

#include "lib/math.h"

// Mixes the bits of a uint, or of each lane of a vector, in place (Wellons' "lowbias32" constants).
#define MIX_BITS(x) (x ^= x >> 16, x *= 0x7feb352du, x ^= x >> 15, x *= 0x846ca68bu, x ^= x >> 16)

INLINE u32 hash(u32 x) { return MIX_BITS(x); }
INLINE u32 hash_pair(u32 a, u32 b) { return hash(a + 0x9e3779b9u * (b + 1)); }
INLINE float to_unit_float(u32 bits) { return (float)(int)(bits >> 8) * 0x1p-24f; }

INLINE uint4 reverse_bits4(uint4 x) {
#ifdef __NV_CL_C_VERSION
    u32 lanes[4] = {x.x, x.y, x.z, x.w};
    for (int i = 0; i < 4; ++i) asm("brev.b32 %0, %1;" : "=r"(lanes[i]) : "r"(lanes[i]));
    return (uint4)(lanes[0], lanes[1], lanes[2], lanes[3]);
#else
    x = as_uint4(as_uchar16(x).s32107654ba98fedc);
    x = (x >> 4 & 0x0f0f0f0fu) | (x & 0x0f0f0f0fu) << 4;
    x = (x >> 2 & 0x33333333u) | (x & 0x33333333u) << 2;
    return (x >> 1 & 0x55555555u) | (x & 0x55555555u) << 1;
#endif
}

// A random permutation in which each bit depends only on lower ones (Laine and Karras 2011, with Vegdahl's mixing).
INLINE uint4 permute_laine_karras(uint4 x, uint4 seed) {
    x ^= x * 0x3d20adeau;
    x += seed;
    x *= seed >> 16 | 1u;
    x ^= x * 0x05526c56u;
    return x ^ x * 0x53a22864u;
}

// Point `index` of two independently shuffled, Owen-scrambled 2-D Sobol sequences, in xy and zw
// (Burley 2020, "Practical Hash-based Owen Scrambling").
INLINE float4 sample_sobol_pairs(u32 index, u32 seed) {
    uint4 seeds = seed + (uint4)(0, 0x9e3779b9u, 0x3c6ef372u, 0xdaa66d2bu);
    MIX_BITS(seeds);
    const uint4 shuffled = reverse_bits4(permute_laine_karras(reverse_bits4((uint4)(index)), seeds.xxzz));
    // The first dimension's generator matrix is the identity; the second's is Pascal's triangle modulo 2.
    const uint4 second = (uint4)(0, ~0u, 0, ~0u);
    uint4 bits = shuffled;
    bits ^= bits >> 16 & second;
    bits ^= bits >> 8 & (second & 0x00ff00ffu);
    bits ^= bits >> 4 & (second & 0x0f0f0f0fu);
    bits ^= bits >> 2 & (second & 0x33333333u);
    bits ^= bits >> 1 & (second & 0x55555555u);
    bits = reverse_bits4(permute_laine_karras(bits, seeds ^ seeds.yyww * 0x2c1b3c6du));
    return convert_float4(as_int4(bits >> 8)) * 0x1p-24f;
}

#endif

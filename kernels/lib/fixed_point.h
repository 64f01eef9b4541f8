// Order-independent accumulation with 32-bit atomics, which every device supports. A sum is a signed 64-bit fixed-point
// number in units of 2^-24, stored as two words, low word first. Its range is about 5e11.
#ifndef CLVIEW_LIB_FIXED_POINT_H
#define CLVIEW_LIB_FIXED_POINT_H

#define FIXED_POINT_ONE 0x1p24f
#define FIXED_POINT_MAX_TERM 0x1p30f

// `value` must not be NaN. The two words are consistent only after the kernel has finished.
static inline void fixed_point_add(volatile global uint* sum, float value) {
    const long term = (long)rint(clamp(value, -FIXED_POINT_MAX_TERM, FIXED_POINT_MAX_TERM) * FIXED_POINT_ONE);
    const uint low = (uint)term;
    uint high = (uint)(term >> 32);
    if (low != 0) high += atomic_add(sum, low) > ~low;  // the carry
    if (high != 0) atomic_add(sum + 1, high);
}

static inline float fixed_point_load(global const uint* sum) {
    return (float)(long)upsample(sum[1], sum[0]) * (1 / FIXED_POINT_ONE);
}

#endif

// Vector arithmetic on consecutive pixels. A work item processes LANES pixels of a row: 8 on a CPU, otherwise 1.
#ifndef CLVIEW_DENOISE_LANES_H
#define CLVIEW_DENOISE_LANES_H

#include "denoise/planes.h"

#if LANES == 8
typedef float8 Lanes;
typedef float8 __attribute__((aligned(4))) UnalignedLanes;
#else
typedef float Lanes;
typedef float UnalignedLanes;
#endif

typedef struct Lanes3 {
    Lanes x, y, z;
} Lanes3;

// The plane offset of this work item's first pixel, or -1 outside the image.
INLINE int get_work_item_index(PlaneShape shape) {
    const int x = get_global_id(0) * LANES, y = get_global_id(1);
    return x < shape.width && y < shape.height ? get_plane_index(shape, x, y) : -1;
}

// These macros use the kernel's `shape`.
#define VECTOR(planes, plane_number, pixel_index) (*(global UnalignedLanes*)&PIXEL(planes, plane_number, pixel_index))
#define VECTOR3(planes, plane_number, pixel_index)                                                        \
    ((Lanes3){VECTOR(planes, plane_number, pixel_index), VECTOR(planes, (plane_number) + 1, pixel_index), \
              VECTOR(planes, (plane_number) + 2, pixel_index)})

INLINE void store_vector3(PlaneShape shape, global float* planes, int plane_number, int pixel_index, Lanes3 value) {
    VECTOR(planes, plane_number, pixel_index) = value.x;
    VECTOR(planes, plane_number + 1, pixel_index) = value.y;
    VECTOR(planes, plane_number + 2, pixel_index) = value.z;
}

INLINE Lanes3 broadcast3(Lanes value) { return (Lanes3){value, value, value}; }
INLINE Lanes3 subtract3(Lanes3 a, Lanes3 b) { return (Lanes3){a.x - b.x, a.y - b.y, a.z - b.z}; }
INLINE Lanes3 scale3(Lanes3 a, Lanes s) { return (Lanes3){a.x * s, a.y * s, a.z * s}; }
INLINE Lanes3 multiply_add3(Lanes3 a, Lanes3 b, Lanes s) {
    return (Lanes3){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s};
}
INLINE Lanes dot3(Lanes3 a, Lanes3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE Lanes sum3(Lanes3 a) { return a.x + a.y + a.z; }
INLINE Lanes distance_squared3(Lanes3 a, Lanes3 b) { return dot3(subtract3(a, b), subtract3(a, b)); }

INLINE Lanes clamp_min(Lanes x, float low) { return most(x, (Lanes)(low)); }
INLINE Lanes clamp_max(Lanes x, float high) { return least(x, (Lanes)(high)); }
INLINE Lanes absolute(Lanes x) { return most(x, -x); }

INLINE Lanes reciprocal(Lanes x) {
#if LANES == 8
    return 1 / x;
#else
    return native_recip(x);
#endif
}

// A cheap approximation of exp(-x) that is exactly 0 for x >= 4.
INLINE Lanes approximate_exp_decay(Lanes x) {
    const Lanes line = clamp_min(1 - 0.25f * x, 0), square = line * line;
    return square * square;
}

#endif

// Accessors for the planes of shared/denoise.h.
#ifndef CLVIEW_DENOISE_PLANES_H
#define CLVIEW_DENOISE_PLANES_H

#include "lib/math.h"
#include "shared/denoise.h"

#define TINY 1e-18f

INLINE int get_plane_index(PlaneShape shape, int x, int y) {
    return (y + PLANE_BORDER) * shape.pitch + x + PLANE_BORDER;
}

// These macros use the kernel's `shape`.
#define PIXEL(planes, plane_number, pixel_index) (planes)[(plane_number) * shape.plane + (pixel_index)]
#define PIXEL3(planes, plane_number, pixel_index)                                                       \
    ((float3)(PIXEL(planes, plane_number, pixel_index), PIXEL(planes, (plane_number) + 1, pixel_index), \
              PIXEL(planes, (plane_number) + 2, pixel_index)))

INLINE void store_pixel3(PlaneShape shape, global float* planes, int plane_number, int pixel_index, float3 value) {
    PIXEL(planes, plane_number, pixel_index) = value.x;
    PIXEL(planes, plane_number + 1, pixel_index) = value.y;
    PIXEL(planes, plane_number + 2, pixel_index) = value.z;
}

#endif

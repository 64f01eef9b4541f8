#ifndef CLVIEW_LIB_CAMERA_H
#define CLVIEW_LIB_CAMERA_H

#include "lib/math.h"
#include "shared/camera_view.h"

typedef struct Ray {
    float3 origin;
    float3 direction;  // a unit vector
} Ray;

// `image_point` ranges from (0, 0) at the top left to (1, 1). `lens` is a sample of the unit square for depth of field;
// (0, 0) is the lens center.
INLINE Ray generate_camera_ray(const CameraView* view, float2 image_point, float2 lens) {
#if BAKE
    return (Ray){(float3)(image_point, 0), (float3)(0, 0, 1)};  // for get_texel_hit()
#endif
    const float3 right = load3(view->right), up = load3(view->up);
    const float3 offset =
        (2 * image_point.x - 1) * view->half_width * right + (1 - 2 * image_point.y) * view->half_height * up;
    Ray ray = {load3(view->eye), load3(view->forward)};
    if (view->orthographic_distance > 0)
        ray.origin += view->orthographic_distance * offset;
    else
        ray.direction += offset;
    if (view->lens_radius > 0) {
        const float2 disc = view->lens_radius * root(lens.x) * unit_circle(lens.y);
        const float3 lens_offset = disc.x * right + disc.y * up;
        ray.origin += lens_offset;
        ray.direction -= lens_offset / view->focus_distance;
    }
    ray.origin += view->near_distance * ray.direction;
    ray.direction = to_unit_vector(ray.direction);
    return ray;
}

// The distance from the eye, along the view direction, of the point at `distance` along a camera ray.
INLINE float compute_view_depth(const CameraView* view, float3 direction, float distance) {
    return view->near_distance + distance * dot(direction, load3(view->forward));
}

#endif

// Temporal history, reprojected from one frame to the next while the camera moves.
#include "denoise/planes.h"
#include "lib/camera.h"

// Stores the output of denoise_clamp_fireflies: an unclamped firefly would persist and spread over many frames.
kernel void denoise_store_history(global float4* history, global const float* clamped, global const float* light,
                                  global const float* features, PlaneShape shape) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= shape.width || y >= shape.height) return;
    const int pixel_index = get_plane_index(shape, x, y);
    global float4* pixel = history + 2 * (y * shape.width + x);
    // Just inside an emitter's edge the film is darker than the emission buffer, so the light can be far below zero.
    pixel[0] = (float4)(most(PIXEL3(clamped, LIGHT_COLOR, pixel_index), (float3)(0)),
                        PIXEL(light, LIGHT_CONFIDENCE, pixel_index) * PIXEL(light, LIGHT_SAMPLES, pixel_index));
    pixel[1] = (float4)(PIXEL3(features, FEATURE_NORMAL, pixel_index), PIXEL(features, FEATURE_DEPTH, pixel_index));
}

// The previous frame's light at this pixel's surface point, with its sample count in w. A history texel counts only if
// its depth and normal match, which prevents ghosting.
INLINE float4 reproject_history(global const HistoryPixel* history, const Reprojection* reprojection,
                                float2 image_point, float depth, float3 normal) {
    const Ray ray = generate_camera_ray(&reprojection->current, image_point, (float2)(0));
    const CameraView* previous = &reprojection->previous;
    const float3 point = ray.origin - load3(previous->eye) +
                         native_divide(depth - reprojection->current.near_distance,
                                       dot(ray.direction, load3(reprojection->current.forward))) *
                             ray.direction;
    const float previous_depth = dot(point, load3(previous->forward));
    if (!(previous_depth > 0)) return 0;
    const float projection_distance =
        previous->orthographic_distance > 0 ? previous->orthographic_distance : previous_depth;
    const float u = native_divide(dot(point, load3(previous->right)), projection_distance * previous->half_width);
    const float v = native_divide(dot(point, load3(previous->up)), projection_distance * previous->half_height);
    if (!(u * u < 1 && v * v < 1)) return 0;

    const float x = (0.5f + 0.5f * u) * reprojection->width - 0.5f, y = (0.5f - 0.5f * v) * reprojection->height - 0.5f;
    const float left = round_down(x), top = round_down(y);
    // The depth range within a pixel grows at grazing angles.
    const float tolerance =
        native_divide(4 * projection_distance * previous->half_height / reprojection->height + 0.002f * previous_depth,
                      most(-dot(normal, ray.direction), 0.15f));
    float4 sum = 0;
#pragma unroll
    for (int tap = 0; tap < 4; ++tap) {
        const int column = clamp((int)left + tap % 2, 0, reprojection->width - 1);
        const int row = clamp((int)top + tap / 2, 0, reprojection->height - 1);
        global const float4* pixel = (global const float4*)(history + row * reprojection->width + column);
        const float4 light = pixel[0], surface = pixel[1];
        const float3 normal_delta = surface.xyz - normal;
        const float weight = (tap % 2 ? x - left : 1 + left - x) * (tap / 2 ? y - top : 1 + top - y) *
                             least(light.w, reprojection->max_samples);
        if (squared(surface.w - previous_depth) < squared(tolerance) && dot(normal_delta, normal_delta) < 0.3f)
            sum += weight * (float4)(light.xyz, 1);
    }
    return sum.w > TINY ? (float4)(sum.xyz * native_recip(sum.w), sum.w) : (float4)(0);
}

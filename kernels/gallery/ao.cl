// Ambient occlusion on the loaded model: the unoccluded, cosine-weighted fraction of each point's hemisphere.
#include "clview_model.h"

// @set render.samples=64
kernel void ao(
    MODEL, global float4* out, int2 size, int2 tile_origin, int2 full_size, float2 jitter, int sample, uint seed,
    CameraView camera,
    float reach,  // Maximum occluder distance, relative to the model's radius. @range 0.001 2 @log @default 0.3
    int tinted)   // Multiply by the base colour. @toggle
{
    const Model model = OPEN_MODEL;
    const int2 pixel = tile_origin + pixel_coordinates();
    float3 color = 1;
    SurfacePoint point;
    if (trace_ray(&model, pixel_ray(camera, convert_float2(pixel) + jitter, full_size), &point) < INFINITY) {
        Random random = make_random(pixel, sample, seed);
        float3 direction = random_bounce(&random, point.normal);
        // A direction sampled around the shading normal may lie below the geometric surface; mirror it.
        direction -= 2 * least(dot(direction, point.face_normal), 0.0f) * point.face_normal;
        if (tinted) color = point.base_color;
        if (is_blocked(&model, ray_from(&model, &point, direction), reach * model_radius(&model))) color = 0;
    }
    out[pixel_index(size)] = (float4)(color, 1);
}

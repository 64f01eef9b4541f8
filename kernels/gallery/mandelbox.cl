// Tom Lowe's Mandelbox, rendered by sphere tracing its distance estimator. The mouse moves the camera.
// @preset classic scale=2 iterations=14 camera.eye=14,10,20 light=4,16,22
// @preset negative scale=-1.7 camera.eye=5.2,3.5,7 light=6,8,3
#include "clview.h"

typedef struct Fractal {
    float scale;
    int iterations;
} Fractal;

float mandelbox_distance(float3 p, Fractal fractal) {
    float4 z = (float4)(p, 1);  // w is the running derivative
    for (int i = 0; i < fractal.iterations; ++i) {
        z.xyz = 2 * least(most(z.xyz, (float3)-1), (float3)1) - z.xyz;
        z /= bounded(dot(z.xyz, z.xyz), 0.25f, 1);
        z = z * (float4)((float3)fractal.scale, fabs(fractal.scale)) + (float4)(p, 1);
    }
    return (length(z.xyz) - fabs(fractal.scale - 1)) / z.w;
}

// Returns the first t < t_max at which the distance estimate is below cone * t, or INFINITY.
float sphere_trace(Ray ray, Fractal fractal, float cone, float t_max) {
    const float bound = fractal.scale > 0 ? 2.1f * (fractal.scale + 1) / most(fractal.scale - 1, 0.2f) : 2.1f;
    const float2 span = box_span(ray, -bound, bound);
    float t = span.x;
    for (int steps = 0; t < least(span.y, t_max); ++steps) {
        const float distance_bound = mandelbox_distance(ray.origin + t * ray.direction, fractal);
        if (distance_bound < cone * t || steps == 200) return t;
        t += distance_bound;
    }
    return INFINITY;
}

// @set camera.eye=11,7,15 camera.fov=40 film.tone_map=neutral render.samples=8
kernel void mandelbox(global float4* out, int2 size, int2 tile_origin, int2 full_size, float2 jitter, CameraView camera,
                      float scale,     // @range -3 3 @default 2.6
                      int iterations,  // @range 1 30 @default 12
                      float3 light,    // Position of the point light. @range -30 30 @default -4 14 16
                      float3 color,    // @color @default 0.8 0.5 0.25
                      int show)        // @menu shaded distance
{
    const Fractal fractal = {scale, iterations};
    const Ray ray = pixel_ray(camera, convert_float2(tile_origin + pixel_coordinates()) + jitter, full_size);
    const float cone = camera.half_height / full_size.y;

    const float t = sphere_trace(ray, fractal, cone, INFINITY);

    float3 radiance = mix((float3)(0.02f, 0.025f, 0.04f), (float3)(0.2f, 0.27f, 0.4f), 0.5f + 0.5f * ray.direction.y);
    if (t < INFINITY) {
        const float3 p = ray.origin + t * ray.direction;
        const float3 normal = FIELD_NORMAL(mandelbox_distance, p, fractal, most(cone * t, 1e-5f));
        const Ray to_light = {p + 4 * cone * t * normal, normalize(light - p)};
        float direct_light = most(dot(normal, to_light.direction), 0.0f);
        if (direct_light > 0 && sphere_trace(to_light, fractal, 0.01f, distance(light, p)) < INFINITY) direct_light = 0;
        const float ambient_visibility = saturated(mandelbox_distance(p + 0.3f * normal, fractal) / 0.2f);
        radiance =
            color * (direct_light * (0.5f + ambient_visibility) + ambient_visibility * (float3)(0.15f, 0.25f, 0.6f));
    }
    out[pixel_index(size)] = (float4)(show == 0 ? radiance : (float3)(t < INFINITY ? t : 0), 1);
}

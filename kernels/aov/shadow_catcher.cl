// The shadow catcher, an invisible floor under the model. The shadow is a ratio estimator of occluded to total
// irradiance, so unshadowed pixels have no noise.
#include "accel/traverse.h"
#include "lights/emitters.h"
#include "lights/environment.h"
#include "shared/aov.h"

// Moves the ray's origin to its intersection with the floor from above. Returns false if there is none.
INLINE bool intersect_floor(float height, Ray* ray) {
    if (!(ray->origin.y > height && ray->direction.y < -1e-4f)) return false;
    ray->origin += (height - ray->origin.y) / ray->direction.y * ray->direction;
    ray->origin.y = height;
    return true;
}

// Returns (occluded irradiance, total irradiance), from one sample of each light cluster.
INLINE float2 sample_floor_irradiance(const SceneView* scene, float3 position, float2 u) {
    float2 irradiance = 0;
    for (u32 cluster = scene->frame->environment.strength == 0 ? ENVIRONMENT_CLUSTERS : 0; cluster < BIN_COUNT;
         ++cluster) {
        const bool is_environment = cluster < ENVIRONMENT_CLUSTERS;
        global const u32* starts = scene->emitter_starts + (is_environment ? 0 : cluster - ENVIRONMENT_CLUSTERS);
        if (!is_environment && starts[0] == starts[1]) break;
        u = (float2)(wrap_turns(u.x + 0.7548777f), wrap_turns(u.y + 0.5698403f));  // Roberts' R2 sequence
        const LightSample light =
            is_environment ? sample_environment(scene, cluster, u) : sample_emitter(scene, cluster, position, u);
        const float3 radiance = is_environment ? evaluate_environment(scene, light.environment_uv) : light.radiance;
        const float incident = luminance(radiance) * light.direction.y / light.pdf;
        if (!(incident > 0 && incident < INFINITY)) continue;
        const bool occluded = is_occluded(scene, (Ray){position, light.direction}, light.distance);
        irradiance += (float2)(occluded ? incident : 0, incident);
    }
    return irradiance;
}

INLINE float compute_border_fade(const CompositeParams* setup, int2 pixel) {
    const float4 margins = convert_float4((int4)(pixel, vload2(0, setup->image_size) - 1 - pixel));
    const float4 fades =
        1 - vload4(0, setup->fade_strengths) * (1 - smoothstep((float4)(0), vload4(0, setup->fade_widths), margins));
    return fades.x * fades.y * fades.z * fades.w;
}

// Writes (shadow, variance, weight) from the sums of trace_shadow_catcher. The variance includes a prior, since a few
// samples can agree by chance.
kernel void resolve_shadow(global float4* shadows, global const float4* irradiances, global const float4* coverages,
                           float sample_count, u32 pixel_count) {
    const u32 pixel = get_global_id(0);
    if (pixel >= pixel_count) return;
    const float4 irradiance = irradiances[pixel], coverage = coverages[pixel];
    shadows[pixel] = 0;
    if (!(irradiance.y > 0 && coverage.x > 0)) return;
    const float shadow = saturated(irradiance.x / irradiance.y), weight = coverage.x / coverage.w;
    const float variance = most(irradiance.z / coverage.x - shadow * shadow, 0.0f) + 0.004f / sample_count;
    shadows[pixel] = (float4)(shadow, variance / most(sample_count * weight, 1.0f), weight, 0);
}

// One edge-avoiding a-trous pass (Dammertz et al. 2010). A tap's weight falls with its difference from the center,
// relative to the center's variance.
kernel void filter_shadow(global float4* restrict filtered, global const float4* restrict shadows, int width,
                          int height, int step) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const float4 center = shadows[y * width + x];
    float3 sum = 0;  // shadow, variance, weight
    for (int tap = 0; tap < 25 && center.z > 0; ++tap) {
        const int2 offset = (int2)(tap % 5 - 2, tap / 5 - 2), position = (int2)(x, y) + step * offset;
        if (position.x < 0 || position.y < 0 || position.x >= width || position.y >= height) continue;
        const float4 other = shadows[position.y * width + position.x];
        const float deviation = native_divide(squared(other.x - center.x), 16 * center.y + 1e-12f);
        const float weight = other.z * native_exp(-deviation - 0.5f * (offset.x * offset.x + offset.y * offset.y));
        sum += weight * (float3)(other.x, weight * other.y, 1);
    }
    filtered[y * width + x] = sum.z > 0 ? (float4)(sum.x / sum.z, sum.y / sum.z / sum.z, center.z, 0) : center;
}

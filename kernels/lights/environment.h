// Evaluation and importance sampling of the environment map.
#ifndef CLVIEW_LIGHTS_ENVIRONMENT_H
#define CLVIEW_LIGHTS_ENVIRONMENT_H

#include "lib/distribution.h"
#include "lights/light_sample.h"

INLINE float wrap_turns(float turns) { return turns - round_down(turns); }

// 0 at the zenith, 1 at the nadir.
INLINE float get_environment_v(float y, float horizontal) { return 2 * polar_angle_turns(y, horizontal); }

INLINE float2 get_environment_uv(const SceneView* scene, float3 direction) {
    const float u = 0.5f + polar_angle_turns(direction.x, direction.z) + scene->frame->environment.rotation;
    return (float2)(wrap_turns(u), get_environment_v(direction.y, root(dot(direction.xz, direction.xz))));
}

INLINE float3 evaluate_environment(const SceneView* scene, float2 uv) {
    const int width = scene->frame->environment.size[0], height = scene->frame->environment.size[1];
    const float x = bounded(uv.x, 0, 1) * width + 0.5f, y = bounded(uv.y * height - 0.5f, 0, height - 1);
    const int column = (int)x, row = (int)y;
    const int left = (column == 0 ? width : column) - 1, right = column == width ? 0 : column;
    global const float4* upper = scene->environment_texels + row * width;
    global const float4* lower = row + 1 < height ? upper + width : upper;
    const float4 top = upper[left] + (x - column) * (upper[right] - upper[left]);
    const float4 bottom = lower[left] + (x - column) * (lower[right] - lower[left]);
    return scene->frame->environment.strength * (top + (y - row) * (bottom - top)).xyz;
}

INLINE void prefetch_environment(const SceneView* scene, float2 uv) {
    const int width = scene->frame->environment.size[0], height = scene->frame->environment.size[1];
    const int texel = (int)(uv.y * height - 0.5f) * width + (int)(uv.x * width);
    prefetch_line(scene->environment_texels + texel);
    prefetch_line(scene->environment_texels + texel + width);
}

INLINE float compute_patch_pdf(EnvironmentPatch patch, float pmf, float2 densities) {
    return native_divide(pmf * densities.x * densities.y, 2 * M_PI_F * patch.width * patch.height);
}

// Returns the cluster that contains a direction, given by its `uv` and its `y` component, and stores the direction's
// pdf conditional on that cluster.
INLINE u32 find_environment_cluster(const SceneView* scene, float2 uv, float y, float* pdf) {
    const int width = scene->frame->environment.grid_size[0], height = scene->frame->environment.grid_size[1];
    const float x = bounded(uv.x, 0, 1) * width + 0.5f;
    const int column = ((int)x == 0 ? width : (int)x) - 1, row = (int)(bounded(uv.y, 0, 1) * (height - 1) + 0.5f);
    const u32 index = scene->environment_patch_of_texel[row * width + column], cluster = index / BIN_COUNT;
    const EnvironmentPatch patch = scene->environment_tables->patches[index];
    const float2 patch_uv = (float2)(x - (int)x, saturated(native_divide(1 - y - patch.versine, patch.height)));
    *pdf = compute_patch_pdf(patch,
                             get_bin_pmf(scene->environment_tables->patch_distributions + cluster, index % BIN_COUNT),
                             1 + (float2)(patch.slopes[0], patch.slopes[1]) * (2 * patch_uv - 1));
    return cluster;
}

INLINE LightSample sample_environment(const SceneView* scene, u32 cluster, float2 u) {
    float pmf = 1;
    const u32 bin = sample_bin(scene->environment_tables->patch_distributions + cluster, &u, &pmf);
    const EnvironmentPatch patch = scene->environment_tables->patches[cluster * BIN_COUNT + bin];
    const float2 slopes = (float2)(patch.slopes[0], patch.slopes[1]);
    const float2 squares = (1 - slopes) * (1 - slopes) + 4 * slopes * u;
    const float2 densities = (float2)(safe_root(squares.x), safe_root(squares.y));
    u = native_divide(2 * u, 1 - slopes + densities);
    const float map_u = wrap_turns(patch.u + u.x * patch.width), versine = patch.versine + u.y * patch.height;
    const float horizontal = safe_root(versine * (2 - versine));
    const float2 direction_xz = horizontal * unit_circle(wrap_turns(map_u - 0.5f - scene->frame->environment.rotation));
    LightSample sample;
    sample.direction = (float3)(direction_xz.x, 1 - versine, direction_xz.y);
    sample.distance = RAY_T_MAX;
    sample.radiance = 1;
    sample.environment_uv = (float2)(map_u, get_environment_v(1 - versine, horizontal));
    sample.pdf = compute_patch_pdf(patch, pmf, densities);
    sample.punctual = false;
    return sample;
}

#endif

// The alpha pass: the model's coverage, the transmittance of its glass, and its shadow on the shadow catcher. They are
// estimated separately from the light paths and composited onto the finished image.
#include "aov/shadow_catcher.cl"
#include "integrator/stages.h"

// Traces a camera ray through alpha-blended surfaces and glass, like a path with sees_backdrop set, and stores its
// transmittance in path->throughput. Returns whether the ray hit anything.
INLINE bool trace_to_backdrop(const SceneView* scene, Path* path) {
    u32 flags = RAY_CAMERA | RAY_HITS_BLENDED | (path->sees_backdrop ? RAY_HITS_THIN_GLASS : 0);
    for (u32 event = 1;; ++event) {
        const Hit hit = intersect(scene, path->ray, RAY_T_MAX, flags, false);
        if (hit.triangle == NO_TRIANGLE) return event > 1;
        if (event > MAX_BOUNCES) break;
        apply_absorption(scene, path, hit.distance);
        const float3 to_viewer = -path->ray.direction;
        const Surface surface = compute_surface(scene, hit, path->ray.direction);
        if (HAS_ALPHA && is_non_transmissive_blend(surface.material)) {
            path->throughput *= 1 - saturated(evaluate_opacity(scene, hit.triangle, hit.barycentrics));
            if (!(max_component(path->throughput) > 1e-4f)) break;
            path->ray = spawn_ray(&surface, path->ray.direction, true);
            continue;
        }
        if (!HAS_TRANSMISSION || !path->sees_backdrop) break;
        const Basis basis = make_basis_around(compute_shading_normal(scene, &surface, to_viewer));
        MaterialParameters parameters = evaluate_material(scene, &surface, &basis, to_viewer);
        if (!parameters.is_thin_glass) {  // passing thin glass consumes no bounce, and the ray remains a camera ray
            flags &= ~RAY_CAMERA;
            if (++path->bounces > scene->frame->bounces) break;
        }
        parameters.is_thin_glass = false;
        const Bsdf bsdf = make_bsdf(scene->tables, &parameters, to_local(&basis, to_viewer));
        if (!(bsdf.glass > 0)) break;
        float3 wi;
        path->throughput *= sample_transmission(&bsdf, sample_path_dimensions(path, event).zw, &wi);
        if (!(max_component(path->throughput) > 0)) break;
        path->ray = spawn_ray(&surface, to_unit_vector(to_world(&basis, wi)), true);
        update_medium(path, &surface, &bsdf);
    }
    path->throughput = 0;
    return true;
}

// Writes three layers at the path tracer's sample positions. `weight` is the ray's transmittance to the shadow catcher.
//   backdrops: the transmittance to the backdrop, times its radiance if `backdrop_in_film`
//   irradiances: weight * (occluded irradiance, total irradiance, their squared ratio)
//   coverages: (weight, coverage)
kernel void trace_shadow_catcher(SCENE_PARAMETERS, global const SampleRun* runs, global CameraSample* backdrops,
                                 global CameraSample* irradiances, global CameraSample* coverages, float floor_height,
                                 u32 backdrop_in_film) {
    const SceneView scene = SCENE_VIEW;
    Path path;
    u32 position;
    if (get_global_id(0) >= frame.path_count || !begin_path(&frame, runs, get_global_id(0), false, &path, &position))
        return;
    const bool covered = trace_to_backdrop(&scene, &path);
    const float weight = luminance(path.throughput);
    float3 backdrop = path.throughput, irradiance = 0, coverage = (float3)(0, covered, 0);
    if (backdrop_in_film && weight > 0)
        backdrop *= frame.environment.backdrop[0] >= 0
                        ? load3(frame.environment.backdrop)
                        : evaluate_environment(&scene, get_environment_uv(&scene, path.ray.direction));
    if (weight > 0 && intersect_floor(floor_height, &path.ray)) {
        const float2 sums = sample_floor_irradiance(&scene, path.ray.origin, sample_path_dimensions(&path, 1).xy);
        irradiance = weight * (float3)(sums, sums.y > 0 ? squared(sums.x / sums.y) : 0);
        coverage.x = weight;
    }
    store_sample(backdrops, &path, backdrop, position);
    store_sample(irradiances, &path, irradiance, position);
    store_sample(coverages, &path, coverage, position);
}

// `color` is premultiplied and the result is not. Alpha represents only the achromatic part of the transmittance, so
// the remainder is multiplied by the backdrop color and added to `color`.
INLINE float4 composite_over_backdrop(const CompositeParams* setup, float3 color, float3 transmittance, float opacity) {
    const float gray = saturated(least(least(transmittance.x, transmittance.y), transmittance.z));
    const float3 tint = most(transmittance - gray, (float3)(0)) * load3(setup->backdrop);
    color += setup->gain > 0 ? tint / setup->gain : tint;
    float alpha = 1 - gray;
    // The tone map clamps color to white, so a highlight on glass must also raise alpha.
    alpha += gray * (1 - opacity) * saturated(setup->gain * max_component(color) - alpha);
    if (setup->gain == 0 && !setup->transparent) return (float4)(color + gray * load3(setup->backdrop), 1);
    return alpha > 1e-5f ? (float4)(color / alpha, alpha) : (float4)(0);
}

// `backdrops` and `coverages` hold weighted sums of trace_shadow_catcher's layers. `shadows` is null without a shadow
// catcher.
kernel void composite_shadow_catcher(global float4* image, global const float4* backdrops,
                                     global const float4* coverages, global const float4* shadows,
                                     CompositeParams setup) {
    const int x = get_global_id(0), y = get_global_id(1), pixel = y * setup.crop_size[0] + x;
    if (x >= setup.crop_size[0] || y >= setup.crop_size[1] || !(coverages[pixel].w > 0)) return;
    const float4 sums = coverages[pixel];
    const float3 backdrop = backdrops[pixel].xyz / backdrops[pixel].w;
    const float shadow =
        shadows ? shadows[pixel].x * compute_border_fade(&setup, (int2)(x, y) + vload2(0, setup.crop_origin)) : 0;
    if (setup.backdrop_in_film) {
        image[pixel] = (float4)(most(image[pixel].xyz - shadow * backdrop, (float3)(0)), 1);
        return;
    }
    const float coverage = sums.y / sums.w;
    float3 transmittance = coverage > 0 ? backdrop : (float3)(1);
    // Near 1 unless the pixel shows glass or a blended surface.
    const float opacity =
        coverage > 1e-3f ? squared(squared(saturated((1 - max_component(transmittance)) / coverage))) : 1;
    // A denoised color has the silhouette of the feature buffers, and its alpha must match.
    if (setup.denoised) transmittance += opacity * (coverage - image[pixel].w);
    transmittance = (1 - shadow) * clamp(transmittance, 0.0f, 1.0f);
    image[pixel] = composite_over_backdrop(&setup, most(image[pixel].xyz, (float3)(0)), transmittance, opacity);
}

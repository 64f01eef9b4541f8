// Traces the camera rays that fill the denoiser's feature buffers.
#include "accel/traverse_packet.h"
#include "denoise/pixel_color.h"
#include "denoise/planes.h"
#include "film/tiles.h"
#include "integrator/shade_hits.h"
#include "shading/tables.cl"

#define MAX_FEATURE_BOUNCES 6

typedef struct FeatureSample {
    float3 albedo, emission, normal;
    float depth, gloss;
    bool covered;
} FeatureSample;

// The continuation ray: refracted for glass unless totally reflected, and mirror-reflected otherwise.
INLINE Ray make_continuation_ray(const Surface* surface, const MaterialParameters* parameters, float3 direction,
                                 float3 normal, bool is_glass) {
    const float relative_eta = parameters->solid ? 1 / parameters->eta : 1, cosine = -dot(direction, normal);
    const float refracted_squared = 1 - relative_eta * relative_eta * (1 - cosine * cosine);
    if (!is_glass || refracted_squared <= 0)
        return spawn_ray(surface, to_unit_vector(reflect_about(-direction, normal)), false);
    return spawn_ray(
        surface, to_unit_vector(relative_eta * direction + (relative_eta * cosine - root(refracted_squared)) * normal),
        true);
}

INLINE float3 evaluate_backdrop(const SceneView* scene, float3 direction) {
    const EnvironmentView* environment = &scene->frame->environment;
    if (environment->backdrop[0] >= 0) return load3(environment->backdrop);
    return environment->strength > 0 ? evaluate_environment(scene, get_environment_uv(scene, direction)) : (float3)(0);
}

// Accumulates `surface` into `sample`. Returns true if `ray` continues through a mirror or clear glass.
INLINE bool accumulate_surface(const SceneView* scene, const Surface* surface, Hit hit, const PixelTaps* taps, Ray* ray,
                               FeatureSample* sample) {
    if (!sample->covered) {
        sample->covered = true;
        sample->albedo = 1;
        sample->depth = compute_view_depth(&scene->frame->camera, ray->direction, hit.distance);
        if (emits_towards(surface->material, surface->front))
            sample->emission = evaluate_emission(scene, surface->material, &surface->attributes) *
                               compute_coat_transmittance(scene, surface, -ray->direction);
#if BAKE
        // UV islands that are adjacent only in the atlas usually differ in their distance from the camera.
        sample->depth = distance(surface->position, load3(scene->frame->camera.eye));
#endif
    }
    sample->normal = compute_shading_normal(scene, surface, -ray->direction);
#if BAKE
    if (scene->bake->mode != BAKE_FULL) {
        sample->emission = 0;
        return false;
    }
#endif
    const Basis basis = make_basis_around(sample->normal);
    const MaterialParameters parameters = evaluate_material(scene, surface, &basis, -ray->direction);
    // A lower bound on the albedo, which the light is divided by: even a black dielectric has specular reflection.
    const float min_albedo = 0.005f + 0.06f * saturated(parameters.specular + parameters.coat);
    sample->albedo *=
        filter_base_color(scene, surface, taps, parameters.base_color) + 0.1f * parameters.sheen_color + min_albedo;
    const float reflectivity =
        most(most(parameters.metallic, parameters.transmission), 0.5f * saturated(parameters.specular));
    sample->gloss =
        most(sample->gloss, most(reflectivity * saturated(1 - 2 * parameters.roughness), 0.5f * parameters.coat));

    const bool is_smooth = HAS_SPECULAR && parameters.roughness < 0.08f;
    const bool is_glass = HAS_TRANSMISSION && is_smooth && parameters.transmission * (1 - parameters.metallic) > 0.9f;
    if (!is_glass && !(is_smooth && parameters.metallic > 0.9f)) return false;
    *ray = make_continuation_ray(surface, &parameters, ray->direction, sample->normal, is_glass);
    return true;
}

// If `pixel_angle` is not 0, the base color of the first hit is averaged over the pixel's footprint.
OUTLINED_ON_CPU void trace_feature_packet(const SceneView* scene, LaneMask active, float pixel_angle, Ray* rays,
                                          FeatureSample* sample, Hit* primary_hits) {
    for (int bounce = 0; bounce < MAX_FEATURE_BOUNCES && active != 0; ++bounce) {
        RayQuery queries[PACKET_SIZE];
        FOR_EACH_LANE(i, active) queries[i] = begin_query(rays[i], RAY_T_MAX, bounce == 0 ? RAY_CAMERA : 0);
#if BAKE
        FOR_EACH_LANE(i, bounce == 0 ? active : 0) queries[i].hit = get_texel_hit(scene, rays + i);
#endif
        traverse_packet(scene, queries, BAKE && bounce == 0 ? 0 : active, false);
        FOR_EACH_LANE(i, bounce == 0 ? active : 0) primary_hits[i] = queries[i].hit;
        const LaneMask hit_lanes = FILTER_LANES(i, active, queries[i].hit.triangle != NO_TRIANGLE);
        FOR_EACH_LANE(i, bounce == 0 ? active & ~hit_lanes : 0)
        sample[i].emission = evaluate_backdrop(scene, rays[i].direction);
        Surface surfaces[PACKET_SIZE];
        FOR_EACH_LANE(i, hit_lanes) prefetch_vertices(scene, queries[i].hit.triangle);
        FOR_EACH_LANE(i, hit_lanes) surfaces[i] = compute_surface(scene, queries[i].hit, rays[i].direction);
        FOR_EACH_LANE(i, hit_lanes) prefetch_texels(scene, surfaces + i);
        PixelTaps taps[PACKET_SIZE];
        FOR_EACH_LANE(i, hit_lanes)
        taps[i] = fetch_pixel_taps(scene, surfaces + i, rays[i].direction, queries[i].hit.distance,
                                   bounce == 0 ? pixel_angle : 0);
        active = FILTER_LANES(i, hit_lanes,
                              accumulate_surface(scene, surfaces + i, queries[i].hit, taps + i, rays + i, sample + i));
    }
}

INLINE Ray generate_feature_ray(const TraceFrame* frame, int x, int y, float2 offset, u32 sample_index) {
    const int2 pixel = (int2)(x + frame->crop_origin[0], y + frame->crop_origin[1]);
    const float2 image_point =
        ((float2)(pixel.x, pixel.y) + 0.5f + offset) / (float2)(frame->image_size[0], frame->image_size[1]);
    float2 lens = 0;
    if (frame->camera.lens_radius > 0) lens = sample_sobol_pairs(sample_index, hash_pair(pixel.x, pixel.y)).zw;
    return generate_camera_ray(&frame->camera, image_point, lens);
}

INLINE void update_mean(global float* mean, float value, float weight) {
    *mean = weight >= 1 ? value : *mean + weight * (value - *mean);
}

INLINE void add_feature_sample(PlaneShape shape, global float* features, int pixel_index, FeatureSample sample,
                               u32 sample_index) {
    const float weight = 1.0f / (sample_index + 1);
    const float hits = sample_index == 0 ? 0 : sample_index * PIXEL(features, FEATURE_COVERAGE, pixel_index);
    const float3 emission = least(sample.emission, (float3)(1e12f));
    const float values[FEATURE_PLANES] = {sample.albedo.x, sample.albedo.y, sample.albedo.z, emission.x,
                                          emission.y,      emission.z,      sample.covered,  sample.normal.x,
                                          sample.normal.y, sample.normal.z, sample.depth,    sample.gloss};
#pragma unroll
    for (int plane = 0; plane < FEATURE_PLANES; ++plane)
        update_mean(&PIXEL(features, plane, pixel_index), values[plane],
                    plane <= FEATURE_COVERAGE || sample_index == 0 ? weight : sample.covered / (hits + 1));
}

// Adds sample `sample_index` to the frame's pixel range, one packet of pixels per work item. `offset` from the pixel
// center is distributed as the pixel filter. `primary_hits`, unless null, is filled in the layout of PATH_PARAMETERS.
kernel void denoise_trace_features(SCENE_PARAMETERS, global float* features, PlaneShape shape, float2 offset,
                                   u32 sample_index, global float4* primary_hits) {
    const SceneView scene = SCENE_VIEW;
    const u32 begin = get_global_id(0) * PACKET_SIZE, first = frame.first_path + begin, width = shape.width;
    const LaneMask pixels = FILTER_LANES(i, ALL_LANES, begin + i < frame.path_count);
    Ray rays[PACKET_SIZE];
    FeatureSample sample[PACKET_SIZE];
    int plane_indices[PACKET_SIZE];
    FOR_EACH_LANE(i, pixels) {
        const u32 pixel = first + i, x = pixel % width, y = pixel / width;
        rays[i] = generate_feature_ray(&frame, x, y, offset, sample_index);
        sample[i] = (FeatureSample){.albedo = 0};
        plane_indices[i] = get_plane_index(shape, x, y);
    }
    Hit hits[PACKET_SIZE];
    trace_feature_packet(&scene, pixels, sample_index == 0 && !BAKE ? shape.pixel_angle : 0, rays, sample, hits);
    FOR_EACH_LANE(i, pixels) add_feature_sample(shape, features, plane_indices[i], sample[i], sample_index);
    const TileBatch batch = {(width + TILE_WIDTH - 1) / TILE_WIDTH, 1};
    FOR_EACH_LANE(i, primary_hits ? pixels : 0)
    primary_hits[get_pixel_samples(0, batch, (first + i) % width, (first + i) / width).x] = pack_hit(hits[i]);
}

// The path state, and camera path generation.
#ifndef CLVIEW_INTEGRATOR_PATH_H
#define CLVIEW_INTEGRATOR_PATH_H

#include "accel/ray_query.h"
#include "guiding/path_guiding.h"
#include "shared/adaptive_sampling.h"
#include "shared/camera_sample.h"
#include "shared/film_layout.h"

#define NO_MEDIUM 0xffffu

typedef struct Path {
    Ray ray;
    float3 throughput;
    float pdf;             // BSDF pdf of the ray, for MIS; 0 if there was no next-event estimation
    float pixel_estimate;  // expected pixel radiance; 0 before the first non-specular vertex, negative if unknown
    GuidingSample guiding_sample;  // of the last non-specular vertex
    u32 sample;                    // index into the batch's CameraSamples
    u32 index;                     // sample index in its pixel's Sobol sequence
    u32 seed;                      // of its pixel
    u32 bounces;
    u32 medium;         // the absorbing material that the ray is inside, or NO_MEDIUM
    u32 sees_backdrop;  // all scattering events so far were transmissions
} Path;

// A next-event estimation sample, which contributes if `ray` is unoccluded.
typedef struct ShadowRay {
    Ray ray;
    float t_max;
    float3 contribution;
    GuidingSample guiding_sample;
    float guiding_radiance;
    float2 environment_uv;  // from the LightSample, for apply_environment_radiance()
} ShadowRay;

// Returns four sample dimensions: `stage` is 0 for the camera and n for the nth surface vertex.
INLINE float4 sample_path_dimensions(const Path* path, u32 stage) {
    return sample_sobol_pairs(path->index, path->seed + 0x632be5abu * stage);
}

// The leading parameters of every path tracing kernel. `primary_hits` is null, or holds for each sample the hit of the
// ray through its pixel center.
#define PATH_PARAMETERS                                                          \
    SCENE_PARAMETERS, GUIDING_PARAMETERS, global const SampleRun* restrict runs, \
        global CameraSample* restrict samples, global const float4* restrict primary_hits

// Initializes path `index` of the launch. Returns false if its pixel is outside the film.
INLINE bool begin_path(const TraceFrame* frame, global const SampleRun* runs, u32 index, bool centered, Path* path,
                       u32* position_in_pixel) {
    index += frame->first_path;
    u32 run = index / TILE_PIXELS;
    if (frame->run_stride != 1) run = (ulong)run * frame->run_stride % frame->run_count;
    const SampleRun sample_run = runs[run];
    const int x = (sample_run.tile_origin & 0xffff) + index % TILE_WIDTH,
              y = (sample_run.tile_origin >> 16) + index % TILE_PIXELS / TILE_WIDTH;
    if (x >= frame->crop_size[0] || y >= frame->crop_size[1]) return false;

    const int2 pixel = (int2)(x + frame->crop_origin[0], y + frame->crop_origin[1]);
    path->sample = run * TILE_PIXELS + index % TILE_PIXELS;
    path->index = sample_run.index;
    path->seed = hash_pair(frame->seed, pixel.y * frame->image_size[0] + pixel.x);
    const float4 u = centered ? (float4)(0.5f) : sample_path_dimensions(path, 0);
    *position_in_pixel = min((u32)(int)(u.x * 65536) | (u32)(int)(u.y * 65536) << 16, NO_SAMPLE_POSITION - 1);
    const float2 image_point =
        native_divide((float2)(pixel.x + u.x, pixel.y + u.y), (float2)(frame->image_size[0], frame->image_size[1]));
    path->ray = generate_camera_ray(&frame->camera, image_point, u.zw);
    path->throughput = 1;
    path->pdf = path->pixel_estimate = 0;
    const GuidingSample none = {frame->guiding.slot_count, 0, 0};
    path->guiding_sample = none;
    path->bounces = 0;
    path->medium = NO_MEDIUM;
    path->sees_backdrop = HAS_TRANSMISSION && frame->environment.backdrop_through_glass;
    return true;
}

INLINE void store_sample(global CameraSample* samples, const Path* path, float3 radiance, u32 position_in_pixel) {
    ((global float4*)samples)[path->sample] = (float4)(radiance, as_float(position_in_pixel));
}

#endif

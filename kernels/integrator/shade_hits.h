// Runs the surface stages of stages.h, in order, on a packet of paths.
//
// A CPU core runs each short stage on all lanes before the next stage. That overlaps the latency of divisions and
// square roots across paths, and lets it prefetch the next stage's data well in advance.
#ifndef CLVIEW_INTEGRATOR_SHADE_HITS_H
#define CLVIEW_INTEGRATOR_SHADE_HITS_H

#include "integrator/stages.h"
#include "lib/lane_mask.h"

INLINE void prefetch_vertices(const SceneView* scene, u32 triangle) {
    global const u32* indices = (global const u32*)(scene->triangles + triangle);
#pragma unroll
    for (int i = 0; i < 3; ++i) {
        prefetch_line(scene->vertices + indices[i]);
        if (HAS_TEXTURES) prefetch_line(scene->uvs + indices[i]);
    }
}

INLINE void prefetch_texels(const SceneView* scene, const Surface* surface) {
    if (!HAS_TEXTURES || PACKET_SIZE == 1) return;
    for (u32 maps = surface->material->used_maps; maps != 0;) {
        const Footprint texels =
            compute_footprint(scene, surface->material->maps + pop_lowest_bit(&maps), &surface->attributes);
        prefetch_line(texels.upper + texels.columns.x);
        prefetch_line(texels.lower + texels.columns.x);
    }
}

INLINE void prefetch_guiding_cell(const PathGuiding* guiding, u32 slot) {
#pragma unroll
    for (u32 byte = 0; byte < sizeof(GuidingCell); byte += 64)
        prefetch_line((global const char*)(guiding->cells + slot) + byte);
}

typedef struct ShadingResult {
    LaneMask alive;  // lanes that have a BSDF ray
    LaneMask lit;    // lanes that have a shadow ray
} ShadingResult;

// Adds each hit's emission to `radiance`, then applies Russian roulette, next-event estimation and BSDF sampling.
INLINE ShadingResult shade_hits(const SceneView* scene, const PathGuiding* guiding, LaneMask hit_lanes, Path* paths,
                                const Hit* hits, float3* radiance, ShadowRay* shadows) {
    PathVertex vertices[PACKET_SIZE];
    FOR_EACH_LANE(i, hit_lanes) prefetch_line(scene->triangles + hits[i].triangle);
    FOR_EACH_LANE(i, hit_lanes) prefetch_vertices(scene, hits[i].triangle);
    FOR_EACH_LANE(i, hit_lanes) vertices[i].surface = compute_surface(scene, hits[i], paths[i].ray.direction);
    FOR_EACH_LANE(i, hit_lanes) prefetch_texels(scene, &vertices[i].surface);
    const LaneMask scattering_lanes =
        FILTER_LANES(i, hit_lanes, shade_surface(scene, guiding, paths + i, hits[i], vertices + i, radiance + i));
#if BAKE
    if (scene->bake->mode == BAKE_OCCLUSION) {
        FOR_EACH_LANE(i, scattering_lanes)
        shadows[i] = make_occlusion_ray(scene, paths + i, &vertices[i].surface, &vertices[i].basis);
        return (ShadingResult){0, scattering_lanes};
    }
#endif
    FOR_EACH_LANE(i, scattering_lanes) {
        find_guiding_cell(scene->frame, guiding, vertices + i);
        prefetch_guiding_cell(guiding, vertices[i].slot);
    }
    FOR_EACH_LANE(i, guiding->view->is_training ? scattering_lanes : 0)
    record_previous_vertex(guiding, paths + i, vertices + i);
    FOR_EACH_LANE(i, scattering_lanes) vertices[i].u = sample_path_dimensions(paths + i, ++paths[i].bounces);
    FOR_EACH_LANE(i, scattering_lanes) apply_russian_roulette(scene->frame, guiding, paths + i, vertices + i);

    LaneMask lit = FILTER_LANES(i, scattering_lanes, vertices[i].u.x < 1);
    FOR_EACH_LANE(i, lit) sample_light_cluster(guiding, vertices + i);
    FOR_EACH_LANE(i, lit) sample_light(scene, vertices + i);
    lit = FILTER_LANES(i, lit, set_light_direction(vertices + i));
    FOR_EACH_LANE(i, lit) vertices[i].bin = get_direction_bin(vertices[i].wi);
    lit = FILTER_LANES(i, lit, evaluate_direct_light(paths + i, vertices + i, shadows + i));
    FOR_EACH_LANE(i, lit) make_shadow_ray(vertices + i, shadows + i);

    LaneMask alive = FILTER_LANES(i, scattering_lanes, vertices[i].u.z < 1);
    alive = FILTER_LANES(i, alive, sample_bsdf_direction(vertices + i));
    return (ShadingResult){FILTER_LANES(i, alive, continue_path(paths + i, vertices + i)), lit};
}

#endif

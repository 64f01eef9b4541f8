// The megakernel schedule: each work item traces whole paths, and starts new ones as soon as they terminate (path
// regeneration).
#include "accel/traverse_packet.h"
#include "integrator/shade_hits.h"
#include "shading/tables.cl"

// The path indices from `next` to `end` in steps of `stride`.
typedef struct PathRange {
    u32 next, end, stride;
    u32 divisor;  // the next range is the remaining path count divided by this
} PathRange;

// A CPU work item is inefficient while its packet drains, so it fetches ranges for as long as the launch has paths
// left. Ranges start large, which limits contention on guiding cells, and shrink so that all cores finish together
// (guided self-scheduling).
INLINE bool has_paths(PathRange* range, global u32* next_path, u32 path_count) {
    if (PACKET_SIZE > 1 && range->next >= range->end && range->end < path_count) {
        const u32 remaining = sub_sat(path_count, atomic_add(next_path, 0));
        const u32 size = (remaining / range->divisor / PACKET_SIZE + 1) * PACKET_SIZE,
                  first = atomic_add(next_path, size);
        *range = (PathRange){first, min(first + size, path_count), 1, range->divisor};
    }
    return range->next < range->end;
}

// Returns the number of rays.
OUTLINED_ON_CPU u32 trace_paths(const SceneView* input_scene, const PathGuiding* input_guiding,
                                global const SampleRun* runs, global CameraSample* samples,
                                global const float4* primary_hits, PathRange range, global u32* next_path) {
    // Local copies tell the compiler that no store aliases them.
    SceneView scene = *input_scene;
    PathGuiding guiding = *input_guiding;
    const TraceFrame frame = *scene.frame;
    scene.frame = &frame;
    guiding.view = &frame.guiding;
    u32 ray_count = 0;
    Path paths[PACKET_SIZE];
    float3 radiance[PACKET_SIZE];
    u32 positions[PACKET_SIZE];
    LaneMask alive = 0;
    while (alive != 0 || has_paths(&range, next_path, frame.path_count)) {
        FOR_EACH_LANE(i, alive ^ ALL_LANES) {
            if (!has_paths(&range, next_path, frame.path_count)) break;
            alive |= (LaneMask)begin_path(&frame, runs, range.next, primary_hits != 0, paths + i, positions + i) << i;
            radiance[i] = 0;
            range.next += range.stride;
        }
        const LaneMask traced = alive;
        RayQuery queries[PACKET_SIZE];
        FOR_EACH_LANE(i, traced)
        queries[i] = begin_query(paths[i].ray, RAY_T_MAX, paths[i].bounces == 0 ? RAY_CAMERA : 0);
        const LaneMask traversing = BAKE || primary_hits ? FILTER_LANES(i, traced, paths[i].bounces > 0) : traced;
#if BAKE
        FOR_EACH_LANE(i, traced & ~traversing) queries[i].hit = get_texel_hit(&scene, &paths[i].ray);
#else
        FOR_EACH_LANE(i, traced & ~traversing) queries[i].hit = unpack_hit(primary_hits[paths[i].sample]);
#endif
        traverse_packet(&scene, queries, traversing, false);
        Hit hits[PACKET_SIZE];
        const LaneMask hit_lanes = FILTER_LANES(i, traced, (hits[i] = queries[i].hit).triangle != NO_TRIANGLE);
        const LaneMask missed = traced & ~hit_lanes;
        float2 uvs[PACKET_SIZE];
        FOR_EACH_LANE(i, missed)
        prefetch_environment(&scene, uvs[i] = get_environment_uv(&scene, paths[i].ray.direction));
        ShadowRay shadows[PACKET_SIZE];
        const ShadingResult shaded = shade_hits(&scene, &guiding, hit_lanes, paths, hits, radiance, shadows);
        FOR_EACH_LANE(i, missed) radiance[i] += shade_miss(&scene, &guiding, paths + i, uvs[i]);

        const LaneMask lit = shaded.lit;
        alive = shaded.alive;
        FOR_EACH_LANE(i, lit) queries[i] = begin_query(shadows[i].ray, shadows[i].t_max, 0);
        traverse_packet(&scene, queries, lit, true);
        const LaneMask unoccluded = FILTER_LANES(i, lit, queries[i].hit.triangle == NO_TRIANGLE);
        FOR_EACH_LANE(i, unoccluded) prefetch_environment(&scene, shadows[i].environment_uv);
        FOR_EACH_LANE(i, unoccluded) apply_environment_radiance(&scene, shadows + i);
        FOR_EACH_LANE(i, unoccluded) radiance[i] += commit_direct_light(&guiding, shadows + i);
        FOR_EACH_LANE(i, traced & ~alive) store_sample(samples, paths + i, radiance[i], positions[i]);
        ray_count += popcount(traced) + popcount(lit);
    }
    return ray_count;
}

// `next_path` holds two counters that launches use alternately: each launch resets the other one.
kernel void megakernel(PATH_PARAMETERS, global u32* restrict ray_count, global u32* restrict next_path,
                       u32 counter_index, u32 paths_per_item) {
    const SceneView scene = SCENE_VIEW;
    const PathGuiding guiding = GUIDING_VIEW;
    if (get_global_id(0) == 0) next_path[1 - counter_index] = 0;
    const u32 group_size = get_local_size(0), group_begin = get_group_id(0) * group_size * paths_per_item;
    const u32 end = min(group_begin + group_size * paths_per_item, frame.path_count);
    const PathRange range = {group_begin + get_local_id(0), end, group_size, get_global_size(0) / 2};
    atomic_add(ray_count, trace_paths(&scene, &guiding, runs, samples, primary_hits, range, next_path + counter_index));
}

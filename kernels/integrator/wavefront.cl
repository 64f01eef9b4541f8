// The wavefront schedule: one kernel per stage, connected by queues whose lengths stay on the device (Laine, Karras and
// Aila 2013, "Megakernels Considered Harmful").
#include "accel/traverse.h"
#include "integrator/queues.h"
#include "integrator/shade_hits.h"
#include "lib/warp.h"
#include "shading/tables.cl"

// A warp fetches new rays once at most this many of its lanes are active (Aila and Laine 2009).
#define REFILL_THRESHOLD (WARP_SIZE * 5 / 8)

// `counters` is indexed by bounce. A bounce reads `paths` and `hits`, and fills `next_paths` and `shadows`.
#define WAVEFRONT_PARAMETERS                                                                                          \
    PATH_PARAMETERS, global float4 *restrict paths, global float4 *restrict next_paths, global float4 *restrict hits, \
        global float4 *restrict shadows, global BounceCounters *restrict counters, u32 capacity, u32 bounce

INLINE void add_to_sample(global CameraSample* samples, u32 sample, float3 radiance) {
    global float4* word = (global float4*)samples + sample;
    const float4 before = *word;
    *word = (float4)(before.xyz + radiance, before.w);
}

INLINE float3 shade_escaped_path(const SceneView* scene, const PathGuiding* guiding, const Path* path) {
    return shade_miss(scene, guiding, path, get_environment_uv(scene, path->ray.direction));
}

// Camera rays are coherent, so the kernel that generates them also traces them, and queues only the hits.
kernel void wavefront_camera(WAVEFRONT_PARAMETERS) {
    const SceneView scene = SCENE_VIEW;
    const PathGuiding guiding = GUIDING_VIEW;
    Path path;
    u32 position;
    Hit hit = {0, (float2)(0), NO_TRIANGLE};
    const bool is_valid = get_global_id(0) < frame.path_count &&
                          begin_path(&frame, runs, get_global_id(0), primary_hits != 0, &path, &position);
    if (is_valid) {
        hit = primary_hits ? unpack_hit(primary_hits[path.sample]) : intersect_camera_ray(&scene, &path.ray);
        store_sample(samples, &path,
                     hit.triangle == NO_TRIANGLE ? shade_escaped_path(&scene, &guiding, &path) : (float3)(0), position);
    }
    if (!is_valid && get_global_id(0) < frame.path_count) atomic_inc(&counters->paths_fetched);
    const u32 index = allocate_queue_slot(&counters->paths, hit.triangle != NO_TRIANGLE);
    if (hit.triangle == NO_TRIANGLE) return;
    store_path(get_queue_entry(paths, capacity, index), &path);
    hits[index] = pack_hit(hit);
}

// Traverses until the warp's active lane count falls to REFILL_THRESHOLD, or to 0 if the queue is empty.
INLINE void traverse_until_refill(const SceneView* scene, RayQuery* query, StackEntry* stack, bool any_hit,
                                  bool more_to_fetch) {
    do {
        step_if_at_node(scene, query, stack, any_hit);
        step_if_at_node(scene, query, stack, any_hit);  // nodes outnumber triangles
        step_if_at_leaf(scene, query, stack, any_hit);
    } while (warp_count(query->next != QUERY_DONE) > (more_to_fetch ? REFILL_THRESHOLD : 0));
}

// Assigns rays from `queue` to the warp's idle lanes. Returns false once the queue is empty.
INLINE bool fetch_rays(global float4* queue, u32 capacity, u32 length, global u32* fetch_counter, bool any_hit,
                       RayQuery* query, u32* index) {
    const bool idle = query->next == QUERY_DONE;
    const u32 slot = allocate_queue_slot(fetch_counter, idle);
    if (idle && slot < length) {
        const QueueEntry entry = get_queue_entry(queue, capacity, *index = slot);
        *query = begin_query(load_ray(entry), any_hit ? load_word(entry, 0).w : RAY_T_MAX, 0);
    }
    return warp_ballot(idle && slot >= length) == 0;
}

#define NO_ENTRY 0xffffffffu

kernel void wavefront_intersect(WAVEFRONT_PARAMETERS) {
    const SceneView scene = SCENE_VIEW;
    const u32 length = counters[bounce].paths;
    StackEntry stack[BVH_STACK_SIZE];
    RayQuery query;
    query.next = QUERY_DONE;
    query.flags = 0;
    u32 index = NO_ENTRY;
    for (bool has_more = get_global_id(0) - get_warp_lane() < length; has_more;) {
        has_more = fetch_rays(paths, capacity, length, &counters[bounce].paths_fetched, false, &query, &index);
        traverse_until_refill(&scene, &query, stack, false, has_more);
        if (query.next != QUERY_DONE || index == NO_ENTRY) continue;
        hits[index] = pack_hit(query.hit);
        index = NO_ENTRY;
    }
}

kernel void wavefront_shade(WAVEFRONT_PARAMETERS) {
    const SceneView scene = SCENE_VIEW;
    const PathGuiding guiding = GUIDING_VIEW;
    const u32 length = counters[bounce].paths;
    for (u32 index = get_global_id(0); index - get_warp_lane() < length; index += get_global_size(0)) {
        // One-element arrays, since Mesa 22.3's compiler crashes when shade_hits() indexes a pointer to a scalar
        // variable.
        Path path[1];
        ShadowRay shadow[1];
        ShadingResult shaded = {0, 0};
        if (index < length) {
            path[0] = load_path(get_queue_entry(paths, capacity, index), runs);
            const Hit hit[1] = {unpack_hit(hits[index])};
            float3 radiance[1] = {(float3)(0)};
            if (hit->triangle == NO_TRIANGLE)
                radiance[0] = shade_escaped_path(&scene, &guiding, path);
            else
                shaded = shade_hits(&scene, &guiding, 1, path, hit, radiance, shadow);
            if (shaded.lit) apply_environment_radiance(&scene, shadow);
            if (radiance[0].x + radiance[0].y + radiance[0].z != 0) add_to_sample(samples, path->sample, radiance[0]);
        }
        const u32 next = allocate_queue_slot(&counters[bounce + 1].paths, shaded.alive);
        const u32 shadow_index = allocate_queue_slot(&counters[bounce].shadows, shaded.lit);
        if (shaded.alive) store_path(get_queue_entry(next_paths, capacity, next), path);
        if (shaded.lit)
            store_shadow(get_queue_entry(shadows, capacity, shadow_index), shadow, path->sample,
                         frame.guiding.is_training);
    }
}

kernel void wavefront_shadow(WAVEFRONT_PARAMETERS) {
    const SceneView scene = SCENE_VIEW;
    const PathGuiding guiding = GUIDING_VIEW;
    const u32 length = counters[bounce].shadows;
    StackEntry stack[BVH_STACK_SIZE];
    RayQuery query;
    query.next = QUERY_DONE;
    query.flags = 0;
    u32 index = NO_ENTRY;
    for (bool has_more = get_global_id(0) - get_warp_lane() < length; has_more;) {
        has_more = fetch_rays(shadows, capacity, length, &counters[bounce].shadows_fetched, true, &query, &index);
        traverse_until_refill(&scene, &query, stack, true, has_more);
        if (query.next != QUERY_DONE || index == NO_ENTRY) continue;
        if (query.hit.triangle == NO_TRIANGLE) {
            ShadowRay shadow;
            const u32 sample =
                load_shadow_light(get_queue_entry(shadows, capacity, index), &shadow, frame.guiding.is_training);
            add_to_sample(samples, sample, commit_direct_light(&guiding, &shadow));
        }
        index = NO_ENTRY;
    }
}

// Adds a finished launch's rays to *ray_count and resets its queues. At bounce 0, `paths_fetched` counts the paths
// outside the film.
kernel void wavefront_finish(global BounceCounters* counters, u32 bounces, u32 path_count, global u32* ray_count) {
    if (get_global_id(0) != 0) return;
    u32 rays = path_count - counters[0].paths_fetched;
    for (u32 bounce = 0; bounce <= bounces; ++bounce) {
        rays += (bounce > 0 ? counters[bounce].paths : 0) + counters[bounce].shadows;
        counters[bounce] = (BounceCounters){0, 0, 0, 0};
    }
    *ray_count += rays;
}

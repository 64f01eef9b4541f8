#ifndef CLVIEW_ACCEL_TRAVERSE_H
#define CLVIEW_ACCEL_TRAVERSE_H

#if SIMD_BVH
#include "accel/simd_bvh.h"
#else
#include "accel/compact_bvh.h"
#endif

#if BAKE
#include "bake/texel.h"
#endif

INLINE void step_if_at_node(const SceneView* scene, RayQuery* query, StackEntry* stack, bool any_hit) {
    if (is_at_node(query) && !visit_node(scene, query, stack, any_hit)) pop_stack(query, stack, any_hit);
}

INLINE void step_if_at_leaf(const SceneView* scene, RayQuery* query, const StackEntry* stack, bool any_hit) {
    if (!is_at_leaf(query)) return;
    const bool has_next = visit_leaf(scene, query);
    if (any_hit && query->hit.triangle != NO_TRIANGLE)
        query->next = QUERY_DONE;
    else if (!has_next)
        pop_stack(query, stack, any_hit);
}

INLINE void traverse_bvh(const SceneView* scene, RayQuery* query, bool any_hit) {
    StackEntry stack[BVH_STACK_SIZE];
    do {
        step_if_at_node(scene, query, stack, any_hit);
        step_if_at_leaf(scene, query, stack, any_hit);
    } while (query->next != QUERY_DONE);
}

INLINE Hit intersect(const SceneView* scene, Ray ray, float t_max, u32 flags, bool any_hit) {
    RayQuery query = begin_query(ray, t_max, flags);
    traverse_bvh(scene, &query, any_hit);
    return query.hit;
}

INLINE Hit intersect_closest(const SceneView* scene, Ray ray) { return intersect(scene, ray, RAY_T_MAX, 0, false); }

// Returns the primary hit of a path.
INLINE Hit intersect_camera_ray(const SceneView* scene, Ray* ray) {
#if BAKE
    return get_texel_hit(scene, ray);
#else
    return intersect(scene, *ray, RAY_T_MAX, RAY_CAMERA, false);
#endif
}

INLINE bool is_occluded(const SceneView* scene, Ray ray, float t_max) {
    return intersect(scene, ray, t_max, 0, true).triangle != NO_TRIANGLE;
}

#endif

// The traversal state of one ray.
#ifndef CLVIEW_ACCEL_RAY_QUERY_H
#define CLVIEW_ACCEL_RAY_QUERY_H

#include "geometry/scene.h"
#include "lib/camera.h"

#define QUERY_DONE 0xffffffffu

typedef struct Hit {
    float distance;
    float2 barycentrics;  // of the second and third vertex
    u32 triangle;
} Hit;

INLINE float4 pack_hit(Hit hit) { return (float4)(hit.distance, hit.barycentrics, as_float(hit.triangle)); }
INLINE Hit unpack_hit(float4 word) { return (Hit){word.x, word.yz, as_uint(word.w)}; }

typedef uint2 StackEntry;  // a child reference, and the bits of the distance to its box

enum {
    RAY_CAMERA = 1,           // see BVH_SINGLE_SIDED and BVH_CAMERA_ONLY
    RAY_HITS_THIN_GLASS = 2,  // smooth thin glass is always hit
    RAY_FIXED_ALPHA = 4,      // the alpha test uses a threshold of 0.5, not a random one
    RAY_HITS_BLENDED = 8,     // is_non_transmissive_blend() surfaces are hit wherever opacity > 0
};

typedef struct RayQuery {
    float3 origin;
    Basis axes;  // z is the direction
    // A plane at coordinate p is hit at t = p * inverse_direction + offset. The two offsets expand every box by
    // BVH_MARGIN.
    float3 inverse_direction, near_offset, far_offset;
    Hit hit;
    u32 next;  // a child reference, or QUERY_DONE
    int depth;
    u32 flags;
} RayQuery;

INLINE RayQuery begin_query(Ray ray, float t_max, u32 flags) {
    RayQuery query;
    query.flags = flags;
    query.origin = ray.origin;
    query.axes = make_basis_around(ray.direction);
    const float3 abs_inverse = native_recip(most(fabs(ray.direction), (float3)(1e-18f)));
    query.inverse_direction = ray.direction < 0 ? -abs_inverse : abs_inverse;
    const float3 margin = BVH_MARGIN * max_component(fabs(ray.origin)) * abs_inverse;
    query.near_offset = -ray.origin * query.inverse_direction - margin;
    query.far_offset = -ray.origin * query.inverse_direction + margin;
    query.hit.distance = t_max;
    query.hit.barycentrics = 0;
    query.hit.triangle = NO_TRIANGLE;
    query.next = 0;
    query.depth = 0;
    return query;
}

INLINE bool is_at_node(const RayQuery* query) { return (int)query->next >= 0; }
INLINE bool is_at_leaf(const RayQuery* query) { return (int)query->next < -1; }

// `any_hit` is a compile-time constant at every call. An any-hit query never reduces its t_max, so its stack stores no
// distances.
INLINE void push_stack(RayQuery* query, StackEntry* stack, u32 reference, float distance, bool any_hit) {
    if (any_hit)
        ((u32*)stack)[query->depth++] = reference;
    else
        stack[query->depth++] = (uint2)(reference, as_uint(distance));
}

INLINE void pop_stack(RayQuery* query, const StackEntry* stack, bool any_hit) {
    query->next = QUERY_DONE;
    while (query->depth > 0) {
        --query->depth;
        const uint2 entry = any_hit ? (uint2)(((const u32*)stack)[query->depth], 0) : stack[query->depth];
        if (any_hit || as_float(entry.y) <= query->hit.distance) {
            query->next = entry.x;
            break;
        }
    }
}

#endif

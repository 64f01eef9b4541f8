// Traversal steps for the SIMD (CPU) BVH layout: one ray against a vector of boxes or triangles.
#ifndef CLVIEW_ACCEL_SIMD_BVH_H
#define CLVIEW_ACCEL_SIMD_BVH_H

typedef float4 SimdFloat;
typedef int4 SimdMask;
#include "accel/triangle.h"

// Returns a bit mask of the lanes' sign bits. A true comparison result is negative.
INLINE u32 get_sign_bits4(int4 mask) {
#ifdef __SSE__
    return __builtin_ia32_movmskps(as_float4(mask));
#else
    mask = (mask >> 31) & (int4)(1, 2, 4, 8);
    return mask.x | mask.y | mask.z | mask.w;
#endif
}

INLINE u32 get_sign_bits8(int8 mask) {
#ifdef __AVX__
    return __builtin_ia32_movmskps256(as_float8(mask));
#else
    return get_sign_bits4(mask.lo) | get_sign_bits4(mask.hi) << 4;
#endif
}

INLINE uint8 permute_lanes(uint8 values, int8 lanes) {
#ifdef __AVX2__
    return as_uint8(__builtin_ia32_permvarsi256(as_int8(values), lanes));
#else
    return shuffle(values, as_uint8(lanes & 7));
#endif
}

// Batcher's bitonic sorting network, which is branchless.
INLINE int8 sort_descending(int8 keys) {
#define EXCHANGE(partners, lanes) keys = ((int16)(most(keys, keys.partners), least(keys, keys.partners))).lanes
    EXCHANGE(s10325476, s092b4d6f);
    EXCHANGE(s32107654, s01ab45ef);
    EXCHANGE(s10325476, s092b4d6f);
    EXCHANGE(s76543210, s0123cdef);
    EXCHANGE(s23016745, s01ab45ef);
    EXCHANGE(s10325476, s092b4d6f);
#undef EXCHANGE
    return keys;
}

// For each child of node query->next, returns the bit pattern of the ray's entry distance, or -1 for a miss.
INLINE int8 intersect_child_boxes(const SceneView* scene, const RayQuery* query) {
    global const float8* planes = (global const float8*)scene->nodes[query->next].bounds;
    const float3 inverse_direction = query->inverse_direction;
    const size_t x = as_uint(inverse_direction.x) >> 31, y = 2 + (as_uint(inverse_direction.y) >> 31),
                 z = 4 + (as_uint(inverse_direction.z) >> 31);
    // Non-negative floats order like their bit patterns, and integer comparisons have lower latency.
#define PLANE_DISTANCE(plane, axis, offset) as_int8(planes[plane] * inverse_direction.axis + query->offset.axis)
    const int8 t_enter = most(most(PLANE_DISTANCE(x, x, near_offset), PLANE_DISTANCE(y, y, near_offset)),
                              most(PLANE_DISTANCE(z, z, near_offset), (int8)(0)));
    const int8 t_exit = least(least(PLANE_DISTANCE(x ^ 1, x, far_offset), PLANE_DISTANCE(y ^ 1, y, far_offset)),
                              least(PLANE_DISTANCE(z ^ 1, z, far_offset), (int8)(as_int(query->hit.distance))));
#undef PLANE_DISTANCE
    return t_enter | (t_enter > t_exit);
}

// Pushes the intersected children, the nearest last. All eight entries are written, to avoid branches.
INLINE void push_children(const SceneView* scene, RayQuery* query, StackEntry* stack, int8 distances, bool any_hit) {
    const int8 keys = sort_descending((distances & ~7) | (int8)(0, 1, 2, 3, 4, 5, 6, 7));
    const uint8 children = permute_lanes(*(global const uint8*)scene->nodes[query->next].children, keys);
    typedef uint8 __attribute__((aligned(4))) Unaligned;
    if (any_hit) {
        *(Unaligned*)((u32*)stack + query->depth) = children;
    } else {
        const uint16 interleaved = (uint16)(children, as_uint8(keys & ~7));
        ((Unaligned*)(stack + query->depth))[0] = interleaved.s08192a3b;
        ((Unaligned*)(stack + query->depth))[1] = interleaved.s4c5d6e7f;
    }
    query->depth += 8 - popcount(get_sign_bits8(distances));
}

// visit_node() and visit_leaf() return whether query->next is set; if not, the caller pops the stack.
INLINE bool visit_node(const SceneView* scene, RayQuery* query, StackEntry* stack, bool any_hit) {
    const int8 distances = intersect_child_boxes(scene, query);
    u32 lanes = get_sign_bits8(distances) ^ 0xff;
    if (lanes == 0) return false;
    const int first = pop_lowest_bit(&lanes);
    if (lanes == 0)
        query->next = scene->nodes[query->next].children[first];
    else
        push_children(scene, query, stack, distances, any_hit);
    return lanes == 0;
}

typedef struct LeafIntersections {
    union {
        SimdFloat all[3];
        float lane[3][SIMD_LEAF_SIZE];  // distances and the two barycentrics
    };
    u32 lanes;       // bit mask of the intersected triangles
    u32 back_lanes;  // bit mask of the back faces
} LeafIntersections;

INLINE global const SimdLeaf* get_leaf(const SceneView* scene, u32 reference) {
    return scene->leaves + (reference & ~BVH_LEAF);
}

INLINE void intersect_leaf(const SceneView* scene, const RayQuery* query, LeafIntersections* found) {
    global const SimdFloat* p = (global const SimdFloat*)get_leaf(scene, query->next)->positions;
    const SimdPoint a = {p[0], p[1], p[2]}, b = {p[3], p[4], p[5]}, c = {p[6], p[7], p[8]};
    const TriangleIntersection intersection = intersect_triangle(query, a, b, c);
    found->all[0] = intersection.distance;
    found->all[1] = intersection.barycentric_b;
    found->all[2] = intersection.barycentric_c;
    found->lanes = get_sign_bits4(intersection.found);
    found->back_lanes = get_sign_bits4(intersection.back);
}

INLINE void commit_leaf_hits(const SceneView* scene, RayQuery* query, const LeafIntersections* found) {
    for (u32 lanes = found->lanes; lanes != 0;) {
        const int lane = pop_lowest_bit(&lanes);
        try_commit_hit(scene, query, get_leaf(scene, query->next)->triangles[lane], found->lane[0][lane],
                       (float2)(found->lane[1][lane], found->lane[2][lane]), found->back_lanes >> lane & 1);
    }
}

INLINE bool visit_leaf(const SceneView* scene, RayQuery* query) {
    LeafIntersections found;
    intersect_leaf(scene, query, &found);
    commit_leaf_hits(scene, query, &found);
    return false;
}

#endif

// Traversal steps for the compact (GPU) BVH layout: scalar code with few loads and a branchless box test.
#ifndef CLVIEW_ACCEL_COMPACT_BVH_H
#define CLVIEW_ACCEL_COMPACT_BVH_H

typedef float SimdFloat;
typedef int SimdMask;
#include "accel/triangle.h"

// Returns 1 + byte / 32768 for byte `index` of `bytes`, avoiding integer-to-float conversion, which is slow on GPUs.
INLINE float dequantize_plane(u32 bytes, int index) {
#ifdef __NV_CL_C_VERSION
    u32 bits;
    asm("prmt.b32 %0, %1, 0x3f800000, %2;" : "=r"(bits) : "r"(bytes), "r"(0x7604 + 16 * index));
    return as_float(bits);
#else
    return as_float(0x3f800000u | (bytes >> 8 * index & 0xff) << 8);
#endif
}

INLINE void sort_pair(float* distances, u32* children, int first, int second) {
    const bool swap = distances[second] < distances[first];
    const float distance = distances[first];
    const u32 child = children[first];
    distances[first] = swap ? distances[second] : distance;
    children[first] = swap ? children[second] : child;
    distances[second] = swap ? distance : distances[second];
    children[second] = swap ? child : children[second];
}

// visit_node() and visit_leaf() return whether query->next is set; if not, the caller pops the stack.
INLINE bool visit_node(const SceneView* scene, RayQuery* query, StackEntry* stack, bool any_hit) {
    global const uint4* words = (global const uint4*)(scene->nodes + query->next);
    const uint4 w0 = words[0], w1 = words[1], w2 = words[2], w3 = words[3];
    const float3 origin = as_float3(w0.xyz);
    const float3 step = as_float3((uint3)(w0.w, w1.xy)) * query->inverse_direction;
    const float3 near_base = origin * query->inverse_direction + query->near_offset;
    const float3 far_base = origin * query->inverse_direction + query->far_offset;
    const uint3 low = (uint3)(w1.z, w2.xz), high = (uint3)(w1.w, w2.yw);
    const uint3 near = query->inverse_direction < 0 ? high : low, far = query->inverse_direction < 0 ? low : high;

    float distances[4];
    u32 children[4] = {w3.x, w3.y, w3.z, w3.w};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        const float3 near_planes =
            (float3)(dequantize_plane(near.x, i), dequantize_plane(near.y, i), dequantize_plane(near.z, i)) * step +
            near_base;
        const float3 far_planes =
            (float3)(dequantize_plane(far.x, i), dequantize_plane(far.y, i), dequantize_plane(far.z, i)) * step +
            far_base;
        // Non-negative floats order like their bit patterns, and some GPUs have three-operand integer min and max.
        const int t_enter = max(max(max(as_int(near_planes.x), as_int(near_planes.y)), as_int(near_planes.z)), 0);
        const int t_exit = min(min(as_int(far_planes.x), as_int(far_planes.y)), as_int(far_planes.z));
        distances[i] = t_enter <= t_exit && t_enter <= as_int(query->hit.distance) ? as_float(t_enter) : INFINITY;
    }
    if (!any_hit) {
        sort_pair(distances, children, 0, 1);
        sort_pair(distances, children, 2, 3);
        sort_pair(distances, children, 0, 2);
        sort_pair(distances, children, 1, 3);
        sort_pair(distances, children, 1, 2);
    }
#pragma unroll
    for (int i = 3; i > 0; --i)
        if (distances[i] < INFINITY) push_stack(query, stack, children[i], distances[i], any_hit);
    query->next = children[0];
    return distances[0] < INFINITY;
}

// Tests one triangle.
INLINE bool visit_leaf(const SceneView* scene, RayQuery* query) {
    global const float4* words = (global const float4*)(scene->leaves + (query->next & ~BVH_LEAF));
    const float4 w0 = words[0], w1 = words[1], w2 = words[2];
    const SimdPoint a = {w0.x, w0.y, w0.z}, b = {w1.x, w1.y, w1.z}, c = {w2.x, w2.y, w2.z};
    const TriangleIntersection intersection = intersect_triangle(query, a, b, c);
    if (intersection.found)
        try_commit_hit(scene, query, as_uint(w0.w), intersection.distance,
                       (float2)(intersection.barycentric_b, intersection.barycentric_c), intersection.back);
    ++query->next;
    return as_uint(w1.w) != 0;
}

#endif

// Interleaved BVH traversal of a packet of rays.
//
// Single-ray traversal is bound by cache misses and mispredicted branches. On a CPU, each ray of the packet therefore
// takes one branchless step in turn and prefetches the data of its next step while the other rays take theirs.
#ifndef CLVIEW_ACCEL_TRAVERSE_PACKET_H
#define CLVIEW_ACCEL_TRAVERSE_PACKET_H

#include "accel/traverse.h"
#include "lib/lane_mask.h"

#if SIMD_BVH && PACKET_SIZE > 1

INLINE void cull_stack(RayQuery* query, StackEntry* stack) {
    int kept_count = 0;
    for (int i = 0; i < query->depth; ++i) {
        stack[kept_count] = stack[i];
        kept_count += stack[i].y <= as_uint(query->hit.distance);
    }
    query->depth = kept_count;
}

// Pops the next reference of lane i, prefetches it, and sets the lane's bit in `at_nodes` or `at_leaves`.
INLINE void schedule_next_step(const SceneView* scene, RayQuery* query, const StackEntry* stack, bool any_hit, u32 i,
                               LaneMask* at_nodes, LaneMask* at_leaves) {
    const int top = query->depth - 1, done = top >> 31;
    query->depth = top & ~done;
    // A finished ray reads a stale entry and prefetches it needlessly, but that address is at least mapped.
    const u32 next = any_hit ? ((const u32*)stack)[query->depth] : stack[query->depth].x;
    query->next = next | done;
    *at_nodes |= (LaneMask)is_at_node(query) << i;
    *at_leaves |= (LaneMask)is_at_leaf(query) << i;
    const size_t node = (size_t)(scene->nodes + next), leaf = (size_t)get_leaf(scene, next);
    const size_t address = node + ((leaf - node) & (size_t)(long)((int)next >> 31));
#pragma unroll
    for (int line = 0; line < 4; ++line) prefetch_line(address + 64 * line);
}

INLINE void traverse_packet(const SceneView* scene, RayQuery* queries, LaneMask at_nodes, bool any_hit) {
    StackEntry stacks[PACKET_SIZE][BVH_STACK_SIZE + 8];  // the padding avoids cache set conflicts
    int8 distances[PACKET_SIZE];
    LeafIntersections intersections[PACKET_SIZE];
    for (LaneMask at_leaves = 0; (at_nodes | at_leaves) != 0;) {
        const LaneMask node_lanes = at_nodes, leaf_lanes = at_leaves;
        LaneMask hit_lanes = at_nodes = at_leaves = 0;
        FOR_EACH_LANE(i, node_lanes) distances[i] = intersect_child_boxes(scene, queries + i);
        FOR_EACH_LANE(i, node_lanes) push_children(scene, queries + i, stacks[i], distances[i], any_hit);
        FOR_EACH_LANE(i, leaf_lanes) {
            intersect_leaf(scene, queries + i, intersections + i);
            hit_lanes |= (LaneMask)(intersections[i].lanes != 0) << i;
        }
        FOR_EACH_LANE(i, hit_lanes) {
            commit_leaf_hits(scene, queries + i, intersections + i);
            if (!any_hit) cull_stack(queries + i, stacks[i]);
            if (any_hit && queries[i].hit.triangle != NO_TRIANGLE) queries[i].depth = 0;
        }
        FOR_EACH_LANE(i, node_lanes | leaf_lanes)
        schedule_next_step(scene, queries + i, stacks[i], any_hit, i, &at_nodes, &at_leaves);
    }
}

#else

INLINE void traverse_packet(const SceneView* scene, RayQuery* queries, LaneMask rays, bool any_hit) {
    FOR_EACH_LANE(i, rays) traverse_bvh(scene, queries + i, any_hit);
}

#endif

#endif

// Warp (sub-group) operations. OpenCL C 1.2 has none, so without vendor intrinsics the warp size is 1.
#ifndef CLVIEW_LIB_WARP_H
#define CLVIEW_LIB_WARP_H

#include "lib/math.h"

#ifdef __NV_CL_C_VERSION
#define WARP_SIZE 32

INLINE u32 warp_ballot(bool vote) {
    u32 votes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                 : "=r"(votes)
                 : "r"((u32)vote));
    return votes;
}

INLINE u32 warp_broadcast_first(u32 value) {
    asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, 0xffffffff;" : "+r"(value));
    return value;
}
#else
#define WARP_SIZE 1
INLINE u32 warp_ballot(bool vote) { return vote; }
INLINE u32 warp_broadcast_first(u32 value) { return value; }
#endif

// Every work item of the warp must reach each call of the functions in this file.
INLINE u32 get_warp_lane(void) { return (u32)get_local_id(0) % WARP_SIZE; }
INLINE u32 warp_count(bool vote) { return popcount(warp_ballot(vote)); }

// Returns a unique index from `counter` to each work item that passes `is_requested`, with one atomic per warp.
INLINE u32 allocate_queue_slot(global u32* counter, bool is_requested) {
    const u32 requests = warp_ballot(is_requested);
    u32 first = 0;
    if (get_warp_lane() == 0 && requests != 0) first = atomic_add(counter, popcount(requests));
    return warp_broadcast_first(first) + popcount(requests & ((1u << get_warp_lane()) - 1));
}

#endif

// A packet is the paths or rays that one work item processes together: 64 on a CPU and one on a GPU. A LaneMask has one
// bit per lane of the packet.
#ifndef CLVIEW_LIB_LANE_MASK_H
#define CLVIEW_LIB_LANE_MASK_H

#include "lib/math.h"

#if PACKET_SIZE > 1
#define ALL_LANES (ULONG_MAX >> (64 - PACKET_SIZE))
typedef ulong LaneMask;

INLINE LaneMask find_first_lane(LaneMask mask) {
#ifdef __x86_64__
    return __builtin_ctzl(mask);
#else
    return 63 - clz(mask & -mask);
#endif
}

#define FOR_EACH_LANE(i, mask)                                                                                       \
    for (LaneMask remaining_lanes = (mask), i; remaining_lanes != 0 && (i = find_first_lane(remaining_lanes), true); \
         remaining_lanes &= remaining_lanes - 1)

// Returns the lanes of `mask` for which `condition` is true, without branching on it.
#define FILTER_LANES(i, mask, condition)                                           \
    ({                                                                             \
        LaneMask filtered_lanes = 0;                                               \
        FOR_EACH_LANE(i, mask) filtered_lanes |= (LaneMask)(bool)(condition) << i; \
        filtered_lanes;                                                            \
    })

#else

#define ALL_LANES 1u
typedef u32 LaneMask;

#define FOR_EACH_LANE(i, mask) for (LaneMask i = 0; i == 0 && (mask); ++i)
#define FILTER_LANES(i, mask, condition) \
    ({                                   \
        const LaneMask i = 0;            \
        (mask) && (condition);           \
    })

#endif

#endif

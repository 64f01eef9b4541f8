#ifndef CLVIEW_SHARED_TRIAL_H
#define CLVIEW_SHARED_TRIAL_H

#include "shared/layout.h"

// A long chain of dependent integer operations, whose result the host can verify exactly.
static inline u32 compute_trial_hash(u32 value) {
    for (u32 round = 0; round < 256; ++round) value = (value ^ (value >> 15U)) * 0x2c1b3c6dU + round;
    return value;
}

#endif

#include "shared/trial.h"

kernel void trial_integers(global u32* results, u32 count) {
    const u32 i = get_global_id(0);
    if (i < count) results[i] = compute_trial_hash(i);
}

kernel void trial_floats(global float* results, u32 count) {
    const u32 i = get_global_id(0);
    if (i < count) results[i] = sqrt((float)i) / 3;
}

#ifdef TRIAL_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void trial_doubles(global double* results, u32 count) {
    const u32 i = get_global_id(0);
    if (i < count) results[i] = sqrt((double)i) / 3;
}
#endif

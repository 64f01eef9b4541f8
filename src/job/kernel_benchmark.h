// Times a user kernel under each combination of swept values.
#pragma once

#include <memory>

#include "job/job_callbacks.h"
#include "job/sweep.h"
#include "render/engine.h"

namespace clview::detail {

struct KernelTiming {
    SweptValues swept_values;
    std::string error_message;
    double median_ms = 0;               // device time
    double interquartile_range_ms = 0;  // of the device time
    double host_ms = 0;                 // median frame time minus device time
    u64 memory_bytes = 0;
    u64 local_bytes = 0;
    u64 private_bytes = 0;
    double max_difference = 0;  // against the first variant that ran
    bool has_output_changed = false;
};

// `kernel` is the user kernel of `view`. A variant that fails to build or run has an error_message; a UsageError is
// thrown. `fresh` bypasses the program caches.
std::vector<KernelTiming> time_kernel_variants(const View& view, const SourceFile& kernel,
                                               const std::vector<Sweep>& sweeps,
                                               const std::shared_ptr<Context>& context, bool fresh,
                                               const JobCallbacks& callbacks);

}  // namespace clview::detail

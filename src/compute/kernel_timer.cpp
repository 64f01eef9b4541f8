#include "compute/kernel_timer.h"

#include <algorithm>

namespace clview::detail {

void KernelTimer::record_event(std::string_view label, cl::Event event) {
    const auto index = static_cast<size_t>(std::ranges::find(totals_, label, &KernelTime::name) - totals_.begin());
    if (index == totals_.size()) totals_.push_back({.name = std::string{label}});
    pending_.push_back({index, std::move(event)});
    if (pending_.size() % 256 == 0) collect_finished();  // bounds pending_ if take_times is never called
}

void KernelTimer::collect_finished() {
    for (; !pending_.empty(); pending_.pop_front()) {
        const auto& [index, event] = pending_.front();
        const cl_int status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
        if (status > CL_COMPLETE) return;
        if (status == CL_COMPLETE) totals_[index].seconds += get_event_seconds(event);
        ++totals_[index].launch_count;
    }
}

std::vector<KernelTime> KernelTimer::take_times() {
    collect_finished();
    std::vector<KernelTime> used;
    for (KernelTime& total : totals_) {
        if (total.launch_count > 0) used.push_back(total);
        total.seconds = 0;
        total.launch_count = 0;
    }
    return used;
}

double get_event_seconds(const cl::Event& event) {
    const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    const cl_ulong end = event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
    // Rusticl 22.3 has no profiling clock, and reports the timestamps 0, 1, 2, 3.
    return end > start + 1 ? static_cast<double>(end - start) * 1e-9 : 0;
}

}  // namespace clview::detail

#pragma once

#include <deque>
#include <string>
#include <vector>

#include "compute/opencl.h"

namespace clview::detail {

struct KernelTime {
    std::string name;
    double seconds = 0;  // device time, summed over the launches
    int launch_count = 0;
};

// Sums the device time of an in-order queue's commands by label. It never blocks on the device.
class KernelTimer {
public:
    void record_event(std::string_view label, cl::Event event);

    // Returns and resets the totals of completed commands, ordered by the first use of each label.
    std::vector<KernelTime> take_times();

private:
    struct PendingEvent {
        size_t index;
        cl::Event event;
    };

    void collect_finished();

    std::vector<KernelTime> totals_;
    std::deque<PendingEvent> pending_;
};

// The device time of a completed command.
double get_event_seconds(const cl::Event& event);

}  // namespace clview::detail

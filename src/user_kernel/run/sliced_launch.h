#pragma once

#include "core/clock.h"
#include "user_kernel/parse/user_kernel.h"
#include "user_kernel/run/extent.h"

namespace clview::detail {

// Launches a user kernel over its exact NDRange, split along the last axis into slices of bounded duration.
class SlicedLaunch {
public:
    SlicedLaunch(Context& context, const UserKernel& user_kernel, const std::string& kernel_name, std::string label);

    [[nodiscard]] cl::Kernel& get_kernel() { return kernel_; }

    // Restarts at the first slice. `requested_group` is the user's work-group size, if any. Throws Error if the size is
    // invalid.
    void begin_range(const Extent& range, const std::optional<Extent>& requested_group);
    // Call after setting the arguments. Throws Error if the kernel's local memory exceeds the device limit.
    void check_local_memory() const;
    [[nodiscard]] const Extent& get_group_size() const { return group_; }
    [[nodiscard]] bool is_done() const { return next_row_ == range_.lengths[range_.dimensions - 1]; }

    // Enqueues a slice sized to take about `seconds`. Returns its estimated duration, or `seconds` if unknown.
    double enqueue_slice(double seconds);

    // Call after the enqueued slices have finished. Updates the throughput estimate and returns their device time in
    // seconds.
    double update_throughput();

private:
    [[nodiscard]] Extent choose_group_size(const Extent& range) const;
    void validate_group_size(const Extent& range, const Extent& group) const;
    void enqueue_with_encoded_range(size_t row_count);
    void enqueue_with_remainders(size_t row_count);
    void enqueue_range(const cl::NDRange& offset, const cl::NDRange& items, const cl::NDRange& group);

    Context* context_;
    cl::Kernel kernel_;
    std::string label_;
    bool encodes_global_range_;
    bool uses_work_groups_;
    size_t max_group_size_;
    std::array<size_t, 3> required_group_{};

    Extent range_;
    Extent group_;
    size_t next_row_ = 0;
    std::vector<cl::Event> events_;
    Stopwatch host_timer_;  // fallback for drivers without event timestamps
    size_t queued_item_count_ = 0;
    size_t max_measured_item_count_ = 0;  // the largest single measurement
    double seconds_per_item_ = 0;
};

}  // namespace clview::detail

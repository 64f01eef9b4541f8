#include "user_kernel/run/sliced_launch.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "compute/kernel.h"

namespace clview::detail {
namespace {

// The first rows can be much cheaper than the rest, so a slice is at most this multiple of the largest measured one.
constexpr size_t max_slice_growth = 4;

cl::NDRange to_nd_range(const std::array<size_t, 3>& lengths, size_t dimensions) {
    if (dimensions == 1) return {lengths[0]};
    return dimensions == 2 ? cl::NDRange{lengths[0], lengths[1]} : cl::NDRange{lengths[0], lengths[1], lengths[2]};
}

size_t find_largest_divisor(size_t number, size_t limit) {
    while (number % limit != 0) --limit;
    return limit;
}

}  // namespace

SlicedLaunch::SlicedLaunch(Context& context, const UserKernel& user_kernel, const std::string& kernel_name,
                           std::string label)
    : context_{&context},
      kernel_{create_kernel(user_kernel.program, kernel_name)},
      label_{std::move(label)},
      encodes_global_range_{user_kernel.queries_global_range},
      uses_work_groups_{user_kernel.uses_work_groups},
      max_group_size_{kernel_.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(get_device_handle(context.get_device()))},
      required_group_{
          kernel_.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(get_device_handle(context.get_device()))} {}

Extent SlicedLaunch::choose_group_size(const Extent& range) const {
    if (required_group_[0] != 0) return {required_group_, range.dimensions};
    using Shapes = std::array<std::array<size_t, 3>, 3>;
    constexpr Shapes cooperative_shapes{
        {{64, 1, 1}, {16, 16, 1}, {4, 4, 4}}};  // the sizes that typical local arrays assume
    constexpr Shapes cpu_shapes{{{256, 1, 1}, {128, 2, 1}, {64, 4, 1}}};
    constexpr Shapes gpu_shapes{{{256, 1, 1}, {16, 8, 1}, {16, 4, 2}}};
    const Shapes& shapes = uses_work_groups_                 ? cooperative_shapes
                           : context_->get_device().is_cpu() ? cpu_shapes
                                                             : gpu_shapes;
    Extent group{shapes[range.dimensions - 1], range.dimensions};
    size_t item_budget = std::min<size_t>(max_group_size_, 256);
    for (size_t axis = 0; axis < range.dimensions; ++axis) {
        size_t& length = group.lengths[axis];
        const size_t max_length = std::min(item_budget, context_->get_device().max_group_dimensions[axis]);
        length = std::min(length, max_length);
        if (uses_work_groups_)
            length = std::gcd(length, range.lengths[axis]);  // reductions require a power of two
        else if (encodes_global_range_)
            length = find_largest_divisor(range.lengths[axis], std::min(max_length, 4 * length));
        item_budget /= length;
    }
    return group;
}

void SlicedLaunch::validate_group_size(const Extent& range, const Extent& group) const {
    if (group.dimensions > range.dimensions &&
        group.get_item_count() != group.lengths[0] * (range.dimensions > 1 ? group.lengths[1] : 1))
        throw Error{fmt::format("The work-group size of {} is {}, which has more dimensions than its global size {}.",
                                label_, to_string(group), to_string(range))};
    if (group.get_item_count() > max_group_size_)
        throw Error{fmt::format("{} allows at most {} work items in a group on this device; the work-group size is {}.",
                                label_, max_group_size_, to_string(group))};
    const Extent max_extent{context_->get_device().max_group_dimensions, 3};
    if (!std::ranges::equal(group.lengths, max_extent.lengths, std::less_equal{}))
        throw Error{fmt::format("The work-group size of {} is {}, but the device's limit per axis is {}.", label_,
                                to_string(group), to_string(max_extent))};
    if (required_group_[0] != 0 && group.lengths != required_group_)
        throw Error{fmt::format("{} has reqd_work_group_size {}, but the work-group size is {}.", label_,
                                to_string(Extent{required_group_, 3}), to_string(group))};
    for (size_t axis = 0; axis < range.dimensions; ++axis)
        if (encodes_global_range_ && range.lengths[axis] % group.lengths[axis] != 0)
            throw Error{fmt::format("The global size of {}, {}, is not a multiple of the work-group size {}.", label_,
                                    to_string(range), to_string(group)),
                        Hint{"Change --size, --range or --local."}};
}

void SlicedLaunch::begin_range(const Extent& range, const std::optional<Extent>& requested_group) {
    const Extent group = requested_group ? *requested_group : choose_group_size(range);
    validate_group_size(range, group);
    range_ = range;
    group_ = group;
    next_row_ = 0;
}

void SlicedLaunch::check_local_memory() const {
    const DeviceInfo& device = context_->get_device();
    const cl_ulong required_bytes = kernel_.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(get_device_handle(device));
    if (required_bytes > device.local_memory_bytes)
        throw Error{fmt::format("{} needs {} bytes of local memory, but {} has {}.", label_, required_bytes,
                                device.name, device.local_memory_bytes)};
}

double SlicedLaunch::enqueue_slice(double seconds) {
    const size_t axis = range_.dimensions - 1;
    const size_t items_per_row = range_.get_item_count() / range_.lengths[axis];
    // A slice that does not fill the device takes as long as one that does.
    const DeviceInfo& device = context_->get_device();
    const size_t min_items =
        device.compute_units * (device.is_cpu() ? group_.get_item_count() : device.traits.items_per_compute_unit);
    const double budgeted_items = seconds_per_item_ > 0 ? seconds / seconds_per_item_ : 0;
    const size_t items =
        std::max(min_items, static_cast<size_t>(std::min(
                                budgeted_items, static_cast<double>(max_slice_growth * max_measured_item_count_))));
    const size_t items_per_step = items_per_row * group_.lengths[axis];
    const size_t row_count = std::min((items + items_per_step - 1) / items_per_step * group_.lengths[axis],
                                      range_.lengths[axis] - next_row_);

    if (encodes_global_range_)
        enqueue_with_encoded_range(row_count);
    else
        enqueue_with_remainders(row_count);
    next_row_ += row_count;
    queued_item_count_ += row_count * items_per_row;
    return is_done() && seconds_per_item_ > 0 ? static_cast<double>(row_count * items_per_row) * seconds_per_item_
                                              : seconds;
}

// See kernels/workbench/global_range.h.
void SlicedLaunch::enqueue_with_encoded_range(size_t row_count) {
    const size_t axis = range_.dimensions - 1;
    std::array<size_t, 3> offset{};
    std::array<size_t, 3> items = range_.lengths;
    offset[axis] = next_row_;
    offset[(axis + 1) % 3] = range_.lengths[axis];
    items[axis] = row_count;
    const size_t dimensions = std::min<size_t>(range_.dimensions + 1, 3);
    enqueue_range(to_nd_range(offset, dimensions), to_nd_range(items, dimensions),
                  to_nd_range(group_.lengths, dimensions));
}

// For a kernel that does not query its work groups: launches the full groups, then smaller groups for the remainder
// along each axis.
void SlicedLaunch::enqueue_with_remainders(size_t row_count) {
    const size_t dimensions = range_.dimensions;
    for (size_t remainder_mask = 0; remainder_mask < size_t{1} << dimensions; ++remainder_mask) {
        std::array<size_t, 3> offset{};
        Extent items = range_;
        std::array<size_t, 3> group = group_.lengths;
        offset[dimensions - 1] = next_row_;
        items.lengths[dimensions - 1] = row_count;
        for (size_t axis = 0; axis < dimensions; ++axis) {
            const size_t remainder = items.lengths[axis] % group[axis];
            items.lengths[axis] -= remainder;
            if ((remainder_mask >> axis & 1U) == 0) continue;
            offset[axis] += items.lengths[axis];
            items.lengths[axis] = group[axis] = remainder;
            if (remainder == 0) break;
        }
        if (items.get_item_count() > 0)
            enqueue_range(to_nd_range(offset, dimensions), to_nd_range(items.lengths, dimensions),
                          to_nd_range(group, dimensions));
    }
}

void SlicedLaunch::enqueue_range(const cl::NDRange& offset, const cl::NDRange& items, const cl::NDRange& group) {
    if (events_.empty()) host_timer_ = {};
    cl::Event event;
    check_status(context_->get_queue().enqueueNDRangeKernel(kernel_, offset, items, group, nullptr, &event), "launch",
                 label_);
    context_->get_timer().record_event(label_, event);
    events_.push_back(std::move(event));
}

double SlicedLaunch::update_throughput() {
    double seconds = 0;
    for (const cl::Event& event : events_) seconds += get_event_seconds(event);
    if (seconds == 0 && !events_.empty()) seconds = host_timer_.get_elapsed_seconds();
    if (queued_item_count_ > 0) seconds_per_item_ = std::max(seconds, 1e-7) / static_cast<double>(queued_item_count_);
    max_measured_item_count_ = std::max(max_measured_item_count_, queued_item_count_);
    queued_item_count_ = 0;
    events_.clear();
    return seconds;
}

}  // namespace clview::detail

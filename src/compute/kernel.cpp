#include "compute/kernel.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

namespace clview::detail {

cl::Kernel create_kernel(const Program& program, const std::string& name) {
    cl_int status = CL_SUCCESS;
    cl::Kernel kernel{program.handle, name.c_str(), &status};
    check_status(status, "find the kernel", name);
    return kernel;
}

cl::Event launch_rounded(Context& context, const cl::Kernel& kernel, std::string_view label, const cl::NDRange& range,
                         const cl::NDRange& group) {
    cl::NDRange rounded_range = range;
    cl::NDRange clamped_group = group;
    for (size_t i = 0; i < range.dimensions(); ++i) {
        if (range[i] == 0) return {};
        clamped_group.get()[i] = std::min(group[i], context.get_device().max_group_dimensions.at(i));
        rounded_range.get()[i] = (range[i] + clamped_group[i] - 1) / clamped_group[i] * clamped_group[i];
    }
    cl::Event event;
    check_status(
        context.get_queue().enqueueNDRangeKernel(kernel, cl::NullRange, rounded_range, clamped_group, nullptr, &event),
        "launch", label);
    context.get_timer().record_event(label, event);
    return event;
}

KernelBase::KernelBase(Context& context, const Program& program, const std::string& name, std::string label,
                       size_t argument_count)
    : context_{&context}, kernel_{create_kernel(program, name)}, name_{name}, label_{std::move(label)} {
    if (label_.empty()) label_ = name;
    const cl_uint declared_count = kernel_.getInfo<CL_KERNEL_NUM_ARGS>();
    if (declared_count != argument_count)
        throw Error{fmt::format("The kernel {} takes {} arguments, but the host passes {}.", name, declared_count,
                                argument_count)};
    const cl::Device device = get_device_handle(context.get_device());
    max_group_size_ = kernel_.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device);
    const auto required = kernel_.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
    if (required[0] != 0) required_group_ = {required[0], required[1], required[2]};
}

void KernelBase::set_raw_argument(cl_uint index, size_t bytes, const void* value) {
    const cl_int status = kernel_.setArg(index, bytes, value);
    if (status != CL_SUCCESS) check_status(status, fmt::format("set argument {} of", index), name_);
}

cl::NDRange KernelBase::get_default_group(const cl::NDRange& range) const {
    if (required_group_.dimensions() != 0) return required_group_;
    const size_t item_count = std::bit_floor(std::min<size_t>(max_group_size_, 256));
    if (range.dimensions() == 1) return {item_count};
    // A CPU driver runs a group's rows as loops, so longer rows are faster.
    const size_t width = std::min<size_t>(item_count, context_->get_device().traits.subgroup_width);
    return {width, item_count / width, 1};
}

cl::Event KernelBase::enqueue(const cl::NDRange& range, const cl::NDRange& group) {
    return launch_rounded(*context_, kernel_, label_, range,
                          group.dimensions() == 0 ? get_default_group(range) : group);
}

}  // namespace clview::detail

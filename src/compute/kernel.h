#pragma once

#include <concepts>
#include <string>

#include "compute/buffer.h"

namespace clview::detail {

cl::Kernel create_kernel(const Program& program, const std::string& name);

// Clamps `group` to the device's limits, rounds `range` up to whole groups, enqueues `kernel` and records its time
// under `label`. An empty range is a no-op.
cl::Event launch_rounded(Context& context, const cl::Kernel& kernel, std::string_view label, const cl::NDRange& range,
                         const cl::NDRange& group);

// The part of Kernel that is independent of the argument types.
class KernelBase {
public:
    // CL_KERNEL_WORK_GROUP_SIZE.
    [[nodiscard]] size_t get_max_group_size() const { return max_group_size_; }

protected:
    KernelBase() = default;
    KernelBase(Context& context, const Program& program, const std::string& name, std::string label,
               size_t argument_count);

    void set_raw_argument(cl_uint index, size_t bytes, const void* value);
    cl::Event enqueue(const cl::NDRange& range, const cl::NDRange& group);

private:
    [[nodiscard]] cl::NDRange get_default_group(const cl::NDRange& range) const;

    Context* context_ = nullptr;
    cl::Kernel kernel_;
    std::string name_;
    std::string label_;
    size_t max_group_size_ = 0;
    cl::NDRange required_group_;
};

// A kernel with its argument types: Buffer<T>, an image, cl::LocalSpaceArg, or a scalar, vector or struct by value.
// The range is rounded up to whole work groups, so the kernel must guard its tail.
template <typename... Args>
class Kernel : public KernelBase {
public:
    Kernel() = default;

    // Device time is summed under `label`, which defaults to `name`.
    Kernel(Context& context, const Program& program, const std::string& name, std::string label = {})
        : KernelBase{context, program, name, std::move(label), sizeof...(Args)} {}

    // Uses the kernel's reqd_work_group_size, or else a default group size for the device.
    cl::Event launch(const cl::NDRange& range, const Args&... args) {
        return launch_groups(range, cl::NullRange, args...);
    }

    cl::Event launch_groups(const cl::NDRange& range, const cl::NDRange& group, const Args&... args) {
        [[maybe_unused]] cl_uint index = 0;
        (set_argument(index++, args), ...);
        return enqueue(range, group);
    }

private:
    template <typename T>
    void set_argument(cl_uint index, const T& value) {
        if constexpr (std::derived_from<T, RawBuffer>) {
            set_raw_argument(index, sizeof(cl_mem), &value.get_handle()());
        } else if constexpr (std::derived_from<T, cl::Memory>) {
            set_raw_argument(index, sizeof(cl_mem), &value());
        } else if constexpr (std::same_as<T, cl::LocalSpaceArg>) {
            set_raw_argument(index, value.size_, nullptr);
        } else {
            static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::same_as<T, bool>);
            set_raw_argument(index, sizeof value, &value);
        }
    }
};

// One work item per pixel.
inline cl::NDRange make_pixel_range(Size size) {
    return {static_cast<size_t>(size.width), static_cast<size_t>(size.height)};
}

}  // namespace clview::detail

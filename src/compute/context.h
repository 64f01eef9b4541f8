#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "compute/device.h"
#include "compute/kernel_timer.h"
#include "compute/opencl.h"
#include "compute/program_build.h"

namespace clview::detail {

// A program that is ready to launch in one Context. Cheap to copy.
struct Program {
    cl::Program handle;
    std::shared_ptr<const ProgramBuild> build;
};

// The program that Context::fill_zero builds on first use.
ProgramRequest make_zero_program_request();

// For buffers whose size affects the speed but not the result, such as the wavefront queues.
struct ScratchBudget {
    static constexpr u64 min_bytes = u64{1} << 20U;  // lower bound on the effective limit_bytes

    u64 limit_bytes = ~u64{0};
    u64 requested_bytes = 0;  // by the latest allocation, whether or not it succeeded
};

// One device with one in-order profiling queue. It must outlive its buffers and kernels. get_program(),
// reserve_memory() and get_memory_usage() are thread-safe; the other members are not.
class Context {
public:
    // `properties` are additional name and value pairs for clCreateContext, without the platform and the terminating
    // zero.
    explicit Context(DeviceInfo device, const std::vector<cl_context_properties>& properties = {});
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    [[nodiscard]] const DeviceInfo& get_device() const { return device_; }
    [[nodiscard]] const cl::Context& get_handle() const { return context_; }
    [[nodiscard]] const cl::CommandQueue& get_queue() const { return queue_; }

    // Blocks while the program is loaded from memory or the disk cache, or compiled. Throws BuildError.
    Program get_program(const ProgramRequest& request);

    void flush() const;
    void finish() const;

    // An event that completes after all commands queued so far. Flushes the queue, so the event can be polled.
    [[nodiscard]] cl::Event enqueue_marker() const;

    KernelTimer& get_timer() { return timer_; }
    ScratchBudget& get_scratch_budget() { return scratch_budget_; }

    // Accounts `bytes` to `owner` until the result is destroyed. Throws Error if the device's buffer size limit or
    // memory size is exceeded.
    [[nodiscard]] std::shared_ptr<void> reserve_memory(const std::string& owner, u64 bytes);

    // Bytes in use, by owner.
    [[nodiscard]] std::map<std::string, u64> get_memory_usage() const;

    // Enqueues a kernel that clears the first `bytes` bytes of `buffer`.
    void fill_zero(const cl::Buffer& buffer, u64 bytes);

private:
    [[nodiscard]] cl::Program load_binary(const std::string& binary, const std::string& options) const;

    DeviceInfo device_;
    cl::Context context_;
    cl::CommandQueue queue_;
    KernelTimer timer_;
    ScratchBudget scratch_budget_;
    cl::Kernel zero_kernel_;

    mutable std::mutex mutex_;                             // guards the members below
    std::list<std::pair<std::string, Program>> programs_;  // LRU cache, most recently used first
    std::map<std::string, u64> memory_usage_;
};

}  // namespace clview::detail

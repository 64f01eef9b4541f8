#include "compute/context.h"

#include <algorithm>

#include <fmt/core.h>

#include "compute/device_error.h"
#include "compute/kernel.h"
#include "core/clock.h"
#include "core/hash.h"
#include "core/text.h"
#include "process/fields.h"

namespace clview::detail {
namespace {

constexpr size_t max_cached_programs = 32;

void check_version(const DeviceInfo& device) {
    if (is_before_opencl_1_2(device))
        throw Error{
            fmt::format("The driver of {} offers {}, and clview needs OpenCL 1.2.", device.name, device.version),
            Hint{"Install a newer driver, or select another device from `clview devices`."}};
}

}  // namespace

ProgramRequest make_zero_program_request() {
    return {.name = "zero", .source = load_embedded_source("compute/zero.cl")};
}

Context::Context(DeviceInfo device, const std::vector<cl_context_properties>& properties) : device_{std::move(device)} {
    check_version(device_);
    const cl::Device target = get_device_handle(device_);
    std::vector<cl_context_properties> all_properties = properties;
    all_properties.insert(
        all_properties.end(),
        {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(target.getInfo<CL_DEVICE_PLATFORM>()), 0});
    cl_int status = CL_SUCCESS;
    context_ = cl::Context{target, all_properties.data(), nullptr, nullptr, &status};
    check_status(status, "create a context on", device_.name);
    queue_ = cl::CommandQueue{context_, target, CL_QUEUE_PROFILING_ENABLE, &status};
    check_status(status, "create a queue on", device_.name);
}

Context::~Context() { queue_.finish(); }

// PoCL takes -cl-denorms-are-zero from these options, not from the options that the binary was built with.
cl::Program Context::load_binary(const std::string& binary, const std::string& options) const {
    const cl::Device target = get_device_handle(device_);
    cl_int status = CL_SUCCESS;
    const cl::Program program{context_, {target}, {{binary.begin(), binary.end()}}, nullptr, &status};
    return status == CL_SUCCESS && program.build(target, options.c_str()) == CL_SUCCESS ? program : cl::Program{};
}

Program Context::get_program(const ProgramRequest& request) {
    const Stopwatch stopwatch;
    const std::string key =
        compute_content_hash(pack_fields({request.name, expand_source(request).text, request.options}));
    const auto has_key = [&](const auto& entry) { return entry.first == key; };
    if (!request.fresh) {
        const std::scoped_lock lock{mutex_};
        if (const auto entry = std::ranges::find_if(programs_, has_key); entry != programs_.end()) {
            programs_.splice(programs_.begin(), programs_, entry);
            ProgramBuild copy = *entry->second.build;
            copy.origin = ProgramOrigin::cache;
            copy.miss_reason.clear();
            copy.seconds = stopwatch.get_elapsed_seconds();
            return {entry->second.handle, std::make_shared<const ProgramBuild>(std::move(copy))};
        }
    }

    ProgramBuild build = build_program(device_, request);
    cl::Program loaded = build.has_succeeded() ? load_binary(build.binary, request.options) : cl::Program{};
    if (loaded() == nullptr && build.origin == ProgramOrigin::cache) {
        ProgramRequest copy = request;
        copy.fresh = true;
        build = build_program(device_, copy);
        build.miss_reason = "the driver rejected the cached binary";
        if (build.has_succeeded()) loaded = load_binary(build.binary, request.options);
    }
    if (!build.has_succeeded()) throw BuildError{std::move(build)};
    if (loaded() == nullptr)
        throw Error{
            fmt::format("The driver of {} rejected the binary that it compiled for {}.", device_.name, request.name)};
    build.seconds = stopwatch.get_elapsed_seconds();

    Program result{loaded, std::make_shared<const ProgramBuild>(std::move(build))};
    const std::scoped_lock lock{mutex_};
    programs_.remove_if(has_key);
    programs_.emplace_front(key, result);
    if (programs_.size() > max_cached_programs) programs_.pop_back();
    return result;
}

void Context::flush() const { check_status(queue_.flush(), "flush the queue of", device_.name); }

void Context::finish() const { check_status(queue_.finish(), "finish the queue of", device_.name); }

cl::Event Context::enqueue_marker() const {
    cl::Event event;
    check_status(queue_.enqueueMarkerWithWaitList(nullptr, &event), "enqueue a marker on", device_.name);
    flush();
    return event;
}

std::shared_ptr<void> Context::reserve_memory(const std::string& owner, u64 bytes) {
    const Hint hint{"Lower --size, or select another device from `clview devices`."};
    if (bytes > device_.max_buffer_bytes)
        throw Error{fmt::format("A buffer for '{}' needs {}, but {} allows {} per buffer.", owner,
                                format_mebibytes(bytes), device_.name, format_mebibytes(device_.max_buffer_bytes)),
                    hint};
    const std::scoped_lock lock{mutex_};
    u64 total = bytes;
    for (const auto& usage : memory_usage_) total += usage.second;
    if (total > device_.memory_bytes)
        throw Error{fmt::format("A buffer for '{}' raises the total device memory to {}, but {} has {}.", owner,
                                format_mebibytes(total), device_.name, format_mebibytes(device_.memory_bytes)),
                    hint};
    memory_usage_[owner] += bytes;
    return {this, [owner, bytes](Context* context) {
                const std::scoped_lock release_lock{context->mutex_};
                context->memory_usage_[owner] -= bytes;
                if (context->memory_usage_[owner] == 0) context->memory_usage_.erase(owner);
            }};
}

std::map<std::string, u64> Context::get_memory_usage() const {
    const std::scoped_lock lock{mutex_};
    return memory_usage_;
}

void Context::fill_zero(const cl::Buffer& buffer, u64 bytes) {
    if (zero_kernel_() == nullptr) zero_kernel_ = create_kernel(get_program(make_zero_program_request()), "zero_bytes");
    check_status(zero_kernel_.setArg(0, buffer), "clear a buffer");
    check_status(zero_kernel_.setArg(1, cl_ulong{bytes}), "clear a buffer");
    const size_t max_group_size = zero_kernel_.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(get_device_handle(device_));
    launch_rounded(*this, zero_kernel_, "zero", {(bytes + 15) / 16}, {std::min<size_t>(256, max_group_size)});
}

}  // namespace clview::detail

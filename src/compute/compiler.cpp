#include "compute/compiler.h"

#include <map>
#include <mutex>

#include <fmt/core.h>

#include "core/cancellation.h"
#include "process/helper_process.h"

namespace clview::detail {
namespace {

constexpr size_t max_idle_helpers = 2;

struct IdleHelpers {
    std::mutex mutex;
    std::multimap<int, ChildProcess> by_device;
};

IdleHelpers& get_idle_helpers() {
    // Never destroyed: a library user's static object may still be building at exit. Helpers exit with their sockets.
    static auto* const helpers = new IdleHelpers;
    return *helpers;
}

ChildProcess acquire_helper(const DeviceInfo& device) {
    const std::scoped_lock lock{get_idle_helpers().mutex};
    while (auto idle = get_idle_helpers().by_device.extract(device.index))
        if (!idle.mapped().has_exited()) return std::move(idle.mapped());
    return start_helper(compile_mode, std::to_string(device.index));
}

void release_helper(const DeviceInfo& device, ChildProcess helper, size_t max_idle_count) {
    const std::scoped_lock lock{get_idle_helpers().mutex};
    if (get_idle_helpers().by_device.count(device.index) < max_idle_count)
        get_idle_helpers().by_device.emplace(device.index, std::move(helper));
}

}  // namespace

void warm_up_compiler(const DeviceInfo& device, int build_count) {
    ChildProcess helper = acquire_helper(device);
    if (build_count > 1) warm_up_compiler(device, build_count - 1);
    release_helper(device, std::move(helper), SIZE_MAX);
}

CompilerOutput compile_in_helper(const DeviceInfo& device, const std::string& source, const std::string& options) {
    throw_if_cancelled();
    ChildProcess helper = acquire_helper(device);
    send_fields(helper.get_socket(), {source, options});
    if (!wait_readable(helper.get_socket(), build_timeout_seconds))
        return {.log = fmt::format("The OpenCL compiler timed out after {} s.", build_timeout_seconds)};
    auto reply = receive_fields(helper.get_socket());
    if (!reply) return {.log = fmt::format("The OpenCL compiler crashed: {}.", to_string(helper.kill()))};
    release_helper(device, std::move(helper), max_idle_helpers);
    return {std::move(reply->at(0)), std::move(reply->at(1)), std::move(reply->at(2))};
}

std::vector<KernelSignature> parse_signatures(std::string_view signatures) {
    std::vector<KernelSignature> kernels;
    for (const std::string& packed : unpack_fields(signatures)) {
        const Fields fields = unpack_fields(packed);
        KernelSignature& kernel = kernels.emplace_back(KernelSignature{.name = fields.at(0)});
        for (size_t i = 1; i + 3 < fields.size(); i += 4)
            kernel.arguments.push_back({fields[i], fields[i + 1], static_cast<AddressSpace>(std::stoi(fields[i + 2])),
                                        !fields[i + 3].empty()});
    }
    return kernels;
}

}  // namespace clview::detail

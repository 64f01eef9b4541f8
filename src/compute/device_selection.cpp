#include "compute/device_selection.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>
#include <map>
#include <set>

#include <fmt/core.h>

#include "compute/compiler.h"
#include "compute/device_error.h"
#include "core/hash.h"
#include "core/number.h"
#include "core/text.h"
#include "process/helper_process.h"

namespace clview::detail {
namespace {

// The trial throughput of each device, 0 for a failure. Results with a failure are not cached, as it may be transient.
std::vector<double> get_trial_throughputs(const std::vector<DeviceInfo>& devices, DeviceChecker check) {
    std::string identities;
    for (const DeviceInfo& device : devices) identities += device.get_identity() + "\n";
    const fs::path path = get_cache_directory() / "trials" / compute_content_hash(identities);
    std::vector<double> throughputs;
    std::ifstream cache_file{path};
    for (double throughput = 0; cache_file >> throughput;) throughputs.push_back(throughput);
    if (throughputs.size() == devices.size()) return throughputs;

    throughputs.clear();
    std::string text;
    for (const DeviceInfo& device : devices) {
        throughputs.push_back(check(device).items_per_second);
        text += fmt::format("{}\n", throughputs.back());
    }
    if (!std::ranges::contains(throughputs, 0.0)) {
        std::error_code ignored;
        fs::create_directories(path.parent_path(), ignored);
        std::ofstream{path} << text;
    }
    return throughputs;
}

std::vector<DeviceInfo> rank_devices(const std::vector<DeviceInfo>& devices, DeviceChecker check) {
    const std::vector<double> throughputs = get_trial_throughputs(devices, check);
    std::multimap<double, DeviceInfo, std::greater<>> by_throughput;
    std::map<std::string, double> throughput_by_identity;  // timing noise must not reorder identical devices
    for (size_t i = 0; i < devices.size(); ++i)
        if (throughputs[i] > 0)
            by_throughput.emplace(
                throughput_by_identity.emplace(devices[i].get_identity(), throughputs[i]).first->second, devices[i]);
    if (by_throughput.empty())
        throw Error{"No OpenCL device passed its trial.", Hint{"`clview devices --check` reports the cause."}};
    std::vector<DeviceInfo> ranked;
    ranked.reserve(by_throughput.size());
    for (const auto& entry : by_throughput) ranked.push_back(entry.second);
    return ranked;
}

struct GpuVendor {
    std::string_view pci_id;
    std::string_view name;
    std::string_view vendor_prefix;  // a prefix of CL_DEVICE_VENDOR, as an alternative to `name`
    std::string_view driver;
};

constexpr std::array<GpuVendor, 3> gpu_vendors{{
    {"0x10de", "NVIDIA", "nvidia", "NVIDIA's driver and nvidia-opencl-icd"},
    {"0x1002", "AMD", "advanced micro",
     "AMD's ROCm OpenCL runtime, or mesa-opencl-icd from 23.1 on with RUSTICL_ENABLE=radeonsi"},
    {"0x8086", "Intel", "intel", "intel-opencl-icd"},
}};

bool has_vendor(const DeviceInfo& device, const GpuVendor& gpu_vendor) {
    const std::string vendor = to_lower_case(device.vendor);
    return device.type == DeviceType::gpu &&
           (vendor.starts_with(gpu_vendor.vendor_prefix) || vendor.starts_with(to_lower_case(gpu_vendor.name)));
}

// Two drivers can expose the same hardware under different names, so the CPU and each vendor's GPUs are taken only from
// the first platform that lists them.
std::vector<DeviceInfo> remove_duplicate_hardware(std::vector<DeviceInfo> devices) {
    std::map<std::string, std::string> platforms;
    std::erase_if(devices, [&](const DeviceInfo& device) {
        std::string hardware = device.is_cpu() ? "cpu" : device.vendor;
        for (const GpuVendor& gpu_vendor : gpu_vendors)
            if (has_vendor(device, gpu_vendor)) hardware = gpu_vendor.name;
        return platforms.emplace(hardware, device.platform).first->second != device.platform;
    });
    return devices;
}

std::string read_first_token(const fs::path& path) {
    std::string token;
    std::ifstream{path} >> token;
    return token;
}

}  // namespace

DeviceCheck check_device(const DeviceInfo& device) {
    constexpr int timeout_seconds = build_timeout_seconds + 60;
    ChildProcess helper = start_helper(check_device_mode, std::to_string(device.index));
    if (!wait_readable(helper.get_socket(), timeout_seconds))
        return {.failure = fmt::format("The trial timed out after {} s.", timeout_seconds)};
    const std::optional<Fields> reply = receive_fields(helper.get_socket());
    if (!reply) return {.failure = fmt::format("The trial crashed: {}.", to_string(helper.kill()))};
    return {reply->at(0), !reply->at(1).empty(), parse_number<double>(reply->at(2)).value_or(0)};
}

std::vector<DeviceInfo> select_devices(std::string_view selector, std::span<const DeviceInfo> devices,
                                       DeviceChecker check) {
    const Hint hint{"`clview devices` lists them."};
    const std::string keyword = to_lower_case(trim_whitespace(selector));
    size_t index = 0;
    if (const auto parsed = std::from_chars(keyword.data(), keyword.data() + keyword.size(), index);
        parsed.ec == std::errc{} && *parsed.ptr == '\0') {
        if (index >= devices.size())
            throw UsageError{
                fmt::format("There is no OpenCL device {}; the device count is {}.", index, devices.size()), hint};
        return {devices[index]};
    }
    const bool accepts_any_type = keyword == "auto" || keyword == "all";
    if (!accepts_any_type && keyword != "cpu" && keyword != "gpu")
        throw UsageError{fmt::format("Invalid device selector '{}'.", selector),
                         Hint{"Use auto, cpu, gpu, all or an index from `clview devices`."}};

    std::vector<DeviceInfo> candidates;
    std::ranges::copy_if(devices, std::back_inserter(candidates), [&](const DeviceInfo& device) {
        return accepts_any_type || to_string(device.type) == keyword;
    });
    if (candidates.empty()) throw Error{fmt::format("There is no OpenCL device of type {}.", keyword), hint};
    if (candidates.size() > 1) candidates = rank_devices(candidates, check);
    if (keyword != "all") candidates.resize(1);
    return remove_duplicate_hardware(std::move(candidates));
}

std::vector<std::string> describe_missing_gpu_drivers(std::span<const DeviceInfo> devices,
                                                      const fs::path& pci_directory) {
    std::set<std::string, std::less<>> vendor_ids;
    std::error_code ignored;
    for (const fs::directory_entry& slot : fs::directory_iterator{pci_directory, ignored})
        if (read_first_token(slot.path() / "class").starts_with("0x03"))
            vendor_ids.insert(read_first_token(slot.path() / "vendor"));

    std::vector<std::string> messages;
    for (const GpuVendor& gpu_vendor : gpu_vendors) {
        const bool has_driver = std::ranges::any_of(devices, [&](const DeviceInfo& device) {
            return has_vendor(device, gpu_vendor) && !is_before_opencl_1_2(device);
        });
        if (vendor_ids.contains(gpu_vendor.pci_id) && !has_driver)
            messages.push_back(fmt::format("This machine's {} GPU has no driver for OpenCL 1.2. Install {}.",
                                           gpu_vendor.name, gpu_vendor.driver));
    }
    return messages;
}

}  // namespace clview::detail

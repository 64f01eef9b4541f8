#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "compute/device_traits.h"
#include "core/file.h"
#include "core/types.h"

namespace cl {
class Device;
}

namespace clview::detail {

enum class DeviceType { cpu, gpu, other };

// Plain data that identifies the same device in every clview process on this machine.
struct DeviceInfo {
    int index = 0;  // in list_devices()
    DeviceType type = DeviceType::other;
    std::string name;
    std::string vendor;
    std::string version;
    std::string language_version;
    std::string driver_version;
    std::string platform;
    std::string platform_version;
    std::vector<std::string> extensions;
    u32 compute_units = 0;
    u32 clock_megahertz = 0;
    u64 memory_bytes = 0;
    u64 max_buffer_bytes = 0;
    u64 local_memory_bytes = 0;
    u64 max_constant_bytes = 0;
    u32 slice_alignment_bytes = 0;  // required of the offset in Buffer::make_slice
    size_t max_group_size = 0;
    std::array<size_t, 3> max_group_dimensions{};  // per axis
    Size max_image_size;                           // zero without image support
    bool has_double = false;
    DeviceTraits traits;

    [[nodiscard]] bool is_cpu() const { return type == DeviceType::cpu; }

    // Platform, device and driver with their versions: everything that a compiled binary depends on.
    [[nodiscard]] std::string get_identity() const;
};

std::string_view to_string(DeviceType type);

// The devices of every platform. Throws Error with installation advice if there are none.
const std::vector<DeviceInfo>& list_devices();

cl::Device get_device_handle(const DeviceInfo& device);

// $XDG_CACHE_HOME/clview. It may be missing or read-only.
fs::path get_cache_directory();

// Sets the environment variables that drivers read. list_devices() calls it, but setenv is not thread-safe, so a
// program should call one of the two before it starts other threads.
void configure_drivers();

}  // namespace clview::detail

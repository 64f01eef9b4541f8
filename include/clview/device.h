// OpenCL devices.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clview {

struct Device {
    enum class Type { cpu, gpu, other };

    int index = 0;  // in list_devices()
    Type type = Type::other;
    std::string name;
    std::string vendor;
    std::string platform;
    std::string driver_version;
    std::uint32_t compute_unit_count = 0;
    std::uint64_t memory_bytes = 0;
};

// Returns the devices of every platform. Throws Error, naming the package to install, if there is none.
std::vector<Device> list_devices();

// `choice` is "auto", "cpu", "gpu", "all" or a Device::index as text. The fastest device comes first, and only "all"
// returns more than one. Throws UsageError for an invalid `choice`, and Error if no device matches it.
std::vector<Device> choose_devices(std::string_view choice);

}  // namespace clview

#include <clview/device.h>

#include "compute/device_selection.h"

namespace clview {
namespace {

Device::Type convert_device_type(detail::DeviceType type) {
    if (type == detail::DeviceType::cpu) return Device::Type::cpu;
    return type == detail::DeviceType::gpu ? Device::Type::gpu : Device::Type::other;
}

std::vector<Device> convert_devices(const std::vector<detail::DeviceInfo>& infos) {
    std::vector<Device> devices;
    devices.reserve(infos.size());
    for (const detail::DeviceInfo& info : infos)
        devices.push_back({.index = info.index,
                           .type = convert_device_type(info.type),
                           .name = info.name,
                           .vendor = info.vendor,
                           .platform = info.platform,
                           .driver_version = info.driver_version,
                           .compute_unit_count = info.compute_units,
                           .memory_bytes = info.memory_bytes});
    return devices;
}

}  // namespace

std::vector<Device> list_devices() { return convert_devices(detail::list_devices()); }

std::vector<Device> choose_devices(std::string_view choice) { return convert_devices(detail::select_devices(choice)); }

}  // namespace clview

#pragma once

#include <span>
#include <string>
#include <vector>

#include "compute/device.h"

namespace clview::detail {

struct DeviceCheck {
    std::string failure;  // empty if every result was correct
    bool checked_double = false;
    double items_per_second = 0;  // of the trial kernel
};

// Builds and runs a trial kernel in a helper process, and compares its results with the host's. A driver crash or a
// timeout is a failure.
DeviceCheck check_device(const DeviceInfo& device);

using DeviceChecker = DeviceCheck (*)(const DeviceInfo&);

// `selector` is auto, cpu, gpu, all or an index. The result is sorted fastest first, and only `all` returns more than
// one device. Several candidates are ranked by a short trial, whose result is cached; those that fail it are dropped.
std::vector<DeviceInfo> select_devices(std::string_view selector, std::span<const DeviceInfo> devices = list_devices(),
                                       DeviceChecker check = check_device);

inline DeviceInfo select_device(std::string_view selector) { return select_devices(selector).front(); }

// One message, with the driver to install, for each PCI GPU vendor that has no OpenCL GPU in `devices`.
std::vector<std::string> describe_missing_gpu_drivers(std::span<const DeviceInfo> devices,
                                                      const fs::path& pci_directory = "/sys/bus/pci/devices");

}  // namespace clview::detail

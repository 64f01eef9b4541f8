#pragma once

#include "compute/device.h"
#include "core/error.h"

namespace clview::detail {

// A failure of the device or its driver. The same work may succeed on another device.
class DeviceError : public Error {
public:
    using Error::Error;
};

// CL_MEM_OBJECT_ALLOCATION_FAILURE or CL_OUT_OF_RESOURCES, from any call: a driver may allocate a buffer only at its
// first use. The second code can also mean that the device is lost.
class DeviceMemoryError : public DeviceError {
public:
    using DeviceError::DeviceError;
};

// An OpenCL 1.1 driver, such as Mesa's Clover, may have null entry points for later functions.
inline bool is_before_opencl_1_2(const DeviceInfo& device) {
    return device.version.starts_with("OpenCL 1.0") || device.version.starts_with("OpenCL 1.1");
}

inline std::string describe_dropped_device(const DeviceInfo& device, const std::exception& cause) {
    return "Device " + std::to_string(device.index) + " (" + device.name + ") failed, and the others take over. " +
           cause.what();
}

}  // namespace clview::detail

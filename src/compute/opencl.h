#pragma once

#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <string>
#include <string_view>

namespace clview::detail {

// "CL_OUT_OF_RESOURCES (-5)".
std::string get_status_name(cl_int status);

// Throws DeviceError, "OpenCL could not `action` `subject`", unless `status` is CL_SUCCESS.
void check_status(cl_int status, std::string_view action, std::string_view subject = {});

}  // namespace clview::detail

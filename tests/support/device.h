#pragma once

#include "compute/context.h"

namespace clview::detail {

// The context shared by all tests of a process, on the device that CLVIEW_TEST_DEVICE selects (default: auto).
Context& get_test_context();

// Builds OpenCL C that may include the embedded kernels.
Program build_test_program(const std::string& text, const std::map<std::string, std::string>& defines = {});

}  // namespace clview::detail

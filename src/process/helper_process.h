// Starts clview-helper (src/helper), which runs the code that may crash, hang or exhaust memory.
#pragma once

#include <string_view>

#include "process/child_process.h"

namespace clview::detail {

// The helper's modes, and the meaning of their one argument.
inline constexpr std::string_view compile_mode = "--compile";            // a device index
inline constexpr std::string_view check_device_mode = "--check-device";  // a device index
inline constexpr std::string_view import_mode = "--import";              // a model's path

// The helper's output is discarded. It is looked for beside the executable or shared library that contains this code,
// and then in the libexec/clview directory of the same installation. Throws Error, naming both paths, if it is missing.
ChildProcess start_helper(std::string_view mode, const std::string& argument);

}  // namespace clview::detail

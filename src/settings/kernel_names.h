#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clview::detail {

// The choices of the `kernel` setting: "auto", the integrator's schedules, then the gallery kernels.
const std::vector<std::string>& get_kernel_names();

// Whether `kernel_name` selects the built-in path tracer.
bool is_integrator_name(std::string_view kernel_name);

}  // namespace clview::detail

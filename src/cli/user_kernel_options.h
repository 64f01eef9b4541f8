// The user kernel options that the window, `render` and `bench` share.
#pragma once

#include <clview/renderer.h>

#include "cli/view_options.h"

namespace clview::detail {

std::vector<Option> make_user_kernel_options(ViewOptions& options);

// --save and --raw-out.
std::vector<Option> make_user_kernel_output_options(FileOptions& outputs);

// Splits "NAME=VALUE" at the first '='. Throws a UsageError that quotes `expected_syntax`.
std::pair<std::string, std::string> split_assignment(const std::string& text, std::string_view expected_syntax);

}  // namespace clview::detail

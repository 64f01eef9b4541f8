#pragma once

#include <fmt/core.h>

#include "core/json.h"

namespace clview::detail {

// Prints to stdout. Names from files and drivers may be invalid UTF-8. The output is ASCII, so DEL and the C1 control
// characters are escaped too.
inline void print_json(const Json& json, int indent = 2) {
    fmt::print("{}\n", format_json(json, {.indent = indent, .ascii_only = true}));
}

}  // namespace clview::detail

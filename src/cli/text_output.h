#pragma once

#include <fmt/core.h>

#include "core/control_characters.h"

namespace clview::detail {

// Prints to stdout with control characters other than line feeds escaped, because names come from files and drivers.
template <typename... Arguments>
void print_text(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::print("{}", escape_control_characters(fmt::format(format, std::forward<Arguments>(arguments)...), "\n"));
}

}  // namespace clview::detail

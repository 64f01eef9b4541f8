#pragma once

#include <string>
#include <string_view>

namespace clview::detail {

// Replaces each byte of a C0 or C1 control character, of DEL and of an invalid UTF-8 sequence by \xNN, so that a
// terminal displays the text instead of interpreting it. The ASCII characters in `preserved` are left as they are.
std::string escape_control_characters(std::string_view text, std::string_view preserved = {});

}  // namespace clview::detail

// Length-prefixed lists of byte strings: the format of messages between processes, and of program cache files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clview::detail {

using Fields = std::vector<std::string>;

std::string pack_fields(const Fields& fields);

// Empty if `bytes` is truncated.
Fields unpack_fields(std::string_view bytes);

}  // namespace clview::detail

#pragma once

#include <string>
#include <string_view>

namespace clview::detail {

// XXH3-128 of the bytes, as 32 hexadecimal digits.
std::string compute_content_hash(std::string_view bytes);

}  // namespace clview::detail

#pragma once

#include <map>
#include <string_view>

namespace clview::detail {

// The files under kernels/, shaders/ and assets/, keyed by their path in the source tree, and the fonts.
const std::map<std::string_view, std::string_view>& get_embedded_files();

}  // namespace clview::detail

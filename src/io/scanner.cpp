#include "io/scanner.h"

#include <fmt/core.h>

namespace clview::detail {

std::string quote_input(std::string_view text) {
    constexpr size_t max_size = 80;
    return fmt::format("{:?}{}", text.substr(0, max_size), text.size() > max_size ? "..." : "");
}

}  // namespace clview::detail

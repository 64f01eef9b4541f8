#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

namespace clview::detail {

// Parses all of `text` as a finite number, independently of the locale. A leading plus sign is allowed.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool is_fully_parsed = error == std::errc{} && end == text.data() + text.size();
    return is_fully_parsed && std::isfinite(static_cast<double>(value)) ? std::optional{value} : std::nullopt;
}

}  // namespace clview::detail

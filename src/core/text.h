#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "core/types.h"

namespace clview::detail {

// Converts ASCII letters only, independently of the locale.
std::string to_lower_case(std::string_view text);

std::string_view trim_whitespace(std::string_view text);

// The non-empty tokens between any of the characters in `separators`.
std::vector<std::string_view> split_text(std::string_view text, std::string_view separators);

// Formats each item with `item_format`. Unlike fmt::join, it instantiates none of fmt's formatters in the caller.
template <typename Range>
std::string join_text(const Range& items, std::string_view separator, const char* item_format = "{}") {
    std::string text;
    std::string_view prefix;
    for (const auto& item : items) {
        text.append(prefix).append(fmt::format(fmt::runtime(item_format), item));
        prefix = separator;
    }
    return text;
}

// The candidate with the smallest edit distance to `text`; empty if there are none.
std::string find_nearest_match(std::string_view text, const std::vector<std::string>& candidates);

// "1,234,567".
std::string format_thousands(u64 count);

std::string format_mebibytes(u64 bytes);
std::string to_string(Size size);

}  // namespace clview::detail

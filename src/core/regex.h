// std::regex takes long to compile, so only regex.cpp instantiates it. Patterns are ECMAScript. The matcher recurses
// once per character: callers limit the length of `text`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clview::detail {

// Group 0 is the whole match. A group that did not participate is empty.
using RegexGroups = std::vector<std::string>;

// Matches all of `text`.
std::optional<RegexGroups> match_regex(std::string_view text, const char* pattern);

// Finds the first match in `text`.
std::optional<RegexGroups> search_regex(std::string_view text, const char* pattern);

}  // namespace clview::detail

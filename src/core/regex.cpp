#include "core/regex.h"

#include <regex>

namespace clview::detail {

std::optional<RegexGroups> match_regex(std::string_view text, const char* pattern) {
    std::cmatch match;
    if (!std::regex_match(text.data(), text.data() + text.size(), match, std::regex{pattern})) return std::nullopt;
    return RegexGroups(match.begin(), match.end());
}

std::optional<RegexGroups> search_regex(std::string_view text, const char* pattern) {
    std::cmatch match;
    if (!std::regex_search(text.data(), text.data() + text.size(), match, std::regex{pattern})) return std::nullopt;
    return RegexGroups(match.begin(), match.end());
}

}  // namespace clview::detail

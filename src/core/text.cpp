#include "core/text.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

namespace clview::detail {
namespace {

size_t compute_edit_distance(std::string_view a, std::string_view b) {
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char character : a) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j < row.size(); ++j) {
            const size_t replaced = diagonal + (character == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

std::string to_lower_case(std::string_view text) {
    std::string lower{text};
    for (char& character : lower)
        if (character >= 'A' && character <= 'Z') character = static_cast<char>(character - 'A' + 'a');
    return lower;
}

std::string_view trim_whitespace(std::string_view text) {
    constexpr std::string_view whitespace = " \t\r\n";
    const size_t first = text.find_first_not_of(whitespace);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(whitespace) - first + 1);
}

std::vector<std::string_view> split_text(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> parts;
    for (size_t begin = text.find_first_not_of(separators); begin != std::string_view::npos;) {
        const size_t end = text.find_first_of(separators, begin);
        parts.push_back(text.substr(begin, end - begin));
        begin = text.find_first_not_of(separators, end);
    }
    return parts;
}

std::string find_nearest_match(std::string_view text, const std::vector<std::string>& candidates) {
    const auto nearest = std::ranges::min_element(
        candidates, {}, [&](const std::string& other) { return compute_edit_distance(text, other); });
    return nearest == candidates.end() ? std::string{} : *nearest;
}

std::string format_thousands(u64 count) {
    return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", format_thousands(count / 1000), count % 1000);
}

std::string format_mebibytes(u64 bytes) { return fmt::format("{:.1f} MiB", static_cast<double>(bytes) / (1 << 20)); }

std::string to_string(Size size) { return fmt::format("{}x{}", size.width, size.height); }

}  // namespace clview::detail

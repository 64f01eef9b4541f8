#include "core/numbered_files.h"

#include <fmt/core.h>
#include <algorithm>
#include <set>

#include "core/number.h"
#include "core/types.h"

namespace clview::detail {
namespace {

// A larger width is a URL escape, as in my%20desk.png.
constexpr int max_number_digits = 19;

struct NamePattern {
    std::string prefix;
    int digit_count = 1;
    std::string suffix;
};

std::optional<NamePattern> parse_name_pattern(const fs::path& path) {
    const std::string name = path.filename().string();
    for (size_t percent = name.find('%'); percent != std::string::npos; percent = name.find('%', percent + 1)) {
        const size_t conversion = name.find_first_not_of("0123456789", percent + 1);
        if (conversion > percent + 3 || name[conversion] != 'd') continue;
        const int digit_count = parse_number<int>(name.substr(percent + 1, conversion - percent - 1)).value_or(1);
        if (digit_count > max_number_digits) continue;
        return NamePattern{name.substr(0, percent), digit_count, name.substr(conversion + 1)};
    }
    return std::nullopt;
}

template <typename Number>
std::optional<Number> match_number(const NamePattern& pattern, const std::string& file_name) {
    const size_t affix_length = pattern.prefix.size() + pattern.suffix.size();
    if (file_name.size() <= affix_length || !file_name.starts_with(pattern.prefix) ||
        !file_name.ends_with(pattern.suffix))
        return std::nullopt;
    return parse_number<Number>(file_name.substr(pattern.prefix.size(), file_name.size() - affix_length));
}

}  // namespace

fs::path make_numbered_path(const fs::path& pattern, int number) {
    static const std::set<std::string> single_frame_extensions{".png", ".jpg", ".jpeg", ".exr", ".film"};
    const std::optional<NamePattern> name = parse_name_pattern(pattern);
    if (!name || !single_frame_extensions.contains(get_lower_extension(pattern))) return {};
    return pattern.parent_path() / fmt::format("{}{:0{}}{}", name->prefix, number, name->digit_count, name->suffix);
}

std::optional<int> parse_frame_number(const fs::path& pattern, const std::string& file_name) {
    const std::optional<NamePattern> name = parse_name_pattern(pattern);
    const std::optional<int> number = name ? match_number<int>(*name, file_name) : std::nullopt;
    return number && make_numbered_path(pattern, *number).filename() == file_name ? number : std::nullopt;
}

std::vector<fs::path> list_numbered_files(const fs::path& pattern) {
    const std::optional<NamePattern> name = parse_name_pattern(pattern);
    if (!name) return {};
    std::set<std::pair<u64, fs::path>> found;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator{pattern.has_parent_path() ? pattern.parent_path() : ".", ignored}) {
        const std::string file_name = entry.path().filename().string();
        if (const auto number = match_number<u64>(*name, file_name))
            found.emplace(*number, pattern.parent_path() / file_name);
    }
    std::vector<fs::path> files;
    files.reserve(found.size());
    for (const auto& [number, file] : found) files.push_back(file);
    return files;
}

}  // namespace clview::detail

#include "manual/page.h"

#include <algorithm>
#include <regex>
#include <sstream>

#include "core/text.h"
#include "support/directories.h"

namespace clview::detail {
namespace {

// Follows GitHub's rules for heading anchors.
std::string make_anchor(const std::string& heading) {
    std::string anchor = std::regex_replace(to_lower_case(heading), std::regex{"^#+ |[^-a-z0-9_ ]"}, "");
    std::ranges::replace(anchor, ' ', '-');
    return anchor;
}

// True for a program name followed by arguments. A bare "clview render" only names a subcommand.
bool is_command_line(const std::string& span) {
    static const std::regex program{
        R"((\(|[A-Z_]+=\S+ )*(clview|python3|blender|sudo|apt|cmake|ninja|cd|pip|(\.|\.ci|benchmarks|build|scripts|tests)/\S+) .+)"};
    static const std::regex name{R"(clview (render|bake|merge|info|film \d+))"};
    return std::regex_match(span, program) && !std::regex_match(span, name);
}

void add_block(Section& section, const std::string& language, const std::string& text) {
    if (!language.empty() && language != "sh") return section.listings.push_back({language, text});
    const std::string joined = std::regex_replace(text, std::regex{R"(\\\n *| +# .*)"}, "");
    for (const std::string_view line : split_text(joined, "\n")) section.commands.emplace_back(line);
}

void add_prose(Section& section, const std::string& line) {
    for (const std::string& span : find_all_matches(line, "`([^`]+)`")) {
        section.spans.push_back(span);
        if (is_command_line(span)) section.commands.push_back(span);
    }
    section.links.append_range(find_all_matches(line, R"(\]\(([^)]+)\))"));
}

}  // namespace

std::vector<std::string> list_manual_pages() {
    std::vector<std::string> pages{"README.md"};
    for (const fs::path& path : fs::directory_iterator{get_source_directory() / "docs"})
        if (path.extension() == ".md") pages.push_back("docs" / path.filename());
    std::ranges::sort(pages);
    return pages;
}

std::vector<Section> read_page(const fs::path& path) {
    std::vector<Section> sections(1);
    std::istringstream lines{read_file(path)};
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with('#')) {
            sections.push_back({make_anchor(line)});
        } else if (line.starts_with("```")) {
            const std::string language = line.substr(3);
            std::string text;
            while (std::getline(lines, line) && line != "```") text.append(line).append("\n");
            add_block(sections.back(), language, text);
        } else {
            add_prose(sections.back(), line);
        }
    }
    return sections;
}

std::vector<std::string> find_all_matches(const std::string& text, const std::string& pattern) {
    const std::regex expression{pattern};
    return {std::sregex_token_iterator{text.begin(), text.end(), expression, 1}, {}};
}

}  // namespace clview::detail

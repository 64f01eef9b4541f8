#include "compute/diagnostics.h"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "core/regex.h"
#include "core/text.h"

namespace clview::detail {
namespace {

constexpr size_t max_log_line_length = 1000;  // std::regex recurses once for each character

std::optional<Diagnostic> parse_log_line(const std::string& line, const ExpandedSource& source) {
    // PoCL writes "error: FILE:3:5 <Spelling=FILE:1:9>: text", the others "FILE:3:5: error: text".
    std::optional<RegexGroups> groups =
        match_regex(line, R"((error|warning|note): (.*?):(\d{1,9}):(\d{1,9})(?: <Spelling=.*?>)?: (.*))");
    const bool is_severity_first = groups.has_value();
    if (!groups) groups = match_regex(line, R"((.*?):(\d{1,9}):(\d{1,9}): (?:fatal )?(error|warning|note): (.*))");
    if (!groups) return std::nullopt;
    const RegexGroups& match = *groups;
    const size_t location_group = is_severity_first ? 2 : 1;
    const std::string& severity = match[is_severity_first ? 1 : 4];
    const std::string& file = match[location_group];
    const bool in_driver_header = file.ends_with(".h") || file.contains("built-in");
    if (!in_driver_header)
        return make_diagnostic(source, std::stoul(match[location_group + 1]), std::stoi(match[location_group + 2]),
                               severity, match[5]);
    if (severity == "note") return std::nullopt;
    return Diagnostic{.severity = severity, .message = match[5]};
}

}  // namespace

Diagnostic make_diagnostic(const ExpandedSource& source, size_t line, int column, std::string severity,
                           std::string message) {
    Diagnostic diagnostic{.severity = std::move(severity), .column = column, .message = std::move(message)};
    if (source.lines.empty()) return diagnostic;
    line = std::clamp<size_t>(line, 1, source.lines.size());
    size_t begin = 0;
    for (size_t i = 1; i < line; ++i) begin = source.text.find('\n', begin) + 1;
    diagnostic.file = source.names[source.lines[line - 1].file];
    diagnostic.line = source.lines[line - 1].line;
    diagnostic.source_line = source.text.substr(begin, source.text.find('\n', begin) - begin);
    return diagnostic;
}

std::vector<Diagnostic> parse_build_log(std::string_view log, const ExpandedSource& source) {
    std::vector<Diagnostic> diagnostics;
    for (const std::string_view line : split_text(log, "\r\n")) {
        // A wrong argument to a built-in function produces one note for each of its dozens of overloads.
        if (line.contains(": candidate function")) continue;
        // PoCL emits this for each built-in call on vectors wider than the CPU's registers. The calls are correct.
        if (line.starts_with("warning") && line.ends_with("enabled changes the ABI")) continue;
        auto diagnostic = parse_log_line(std::string{line.substr(0, max_log_line_length)}, source);
        if (diagnostic && (diagnostics.empty() || to_string({*diagnostic}) != to_string({diagnostics.back()})))
            diagnostics.push_back(std::move(*diagnostic));
    }
    return diagnostics;
}

std::string to_string(const std::vector<Diagnostic>& diagnostics) {
    std::string text;
    for (const Diagnostic& diagnostic : diagnostics) {
        if (!text.empty()) text += '\n';
        if (!diagnostic.file.empty())
            text += fmt::format("{}:{}:{}: ", diagnostic.file, diagnostic.line, diagnostic.column);
        text += fmt::format("{}: {}", diagnostic.severity, diagnostic.message);
        if (!trim_whitespace(diagnostic.source_line).empty())
            text += fmt::format("\n    {}", trim_whitespace(diagnostic.source_line));
    }
    return text;
}

}  // namespace clview::detail

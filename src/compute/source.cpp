#include "compute/source.h"

#include <algorithm>
#include <iomanip>
#include <optional>
#include <set>
#include <sstream>

#include <fmt/core.h>

#include "core/embedded.h"
#include "core/error.h"
#include "core/hash.h"
#include "core/text.h"

namespace clview::detail {
namespace {

constexpr size_t max_source_bytes = 16U << 20U;
constexpr size_t max_includes = 4000;
constexpr size_t max_include_depth = 200;

// Removes a byte-order mark, replaces no-break spaces (common in code pasted from web pages), and ends every line with
// one LF.
std::string normalize_line_endings(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    std::string normalized;
    normalized.reserve(text.size() + 1);
    for (size_t i = 0; i < text.size(); ++i) {
        if (text.substr(i, 2) == "\xC2\xA0") {
            normalized += ' ';
            ++i;
        } else if (text[i] != '\r') {
            normalized += text[i];
        } else if (text.substr(i, 2) != "\r\n") {
            normalized += '\n';
        }
    }
    if (!normalized.ends_with('\n')) normalized += '\n';
    return normalized;
}

struct Directive {
    std::string_view name;  // empty if the line is not a directive
    std::string_view argument;
};

Directive parse_directive(std::string_view line) {
    line = trim_whitespace(line);
    if (!line.starts_with('#')) return {};
    line = trim_whitespace(line.substr(1));
    const size_t end = std::min(line.find_first_not_of("abcdefghijklmnopqrstuvwxyz"), line.size());
    return {line.substr(0, end), trim_whitespace(line.substr(end))};
}

int get_nesting_delta(const Directive& directive) {
    if (directive.name == "endif") return -1;
    return directive.name.starts_with("if") ? 1 : 0;
}

bool is_pragma_once(const Directive& directive) { return directive.name == "pragma" && directive.argument == "once"; }

enum class IncludeGuard { none, macro, pragma };

IncludeGuard detect_include_guard(std::string_view code) {
    std::vector<Directive> lines;
    for (const std::string_view line : split_text(code, "\n"))
        if (!trim_whitespace(line).empty()) lines.push_back(parse_directive(line));
    if (std::ranges::any_of(lines, is_pragma_once)) return IncludeGuard::pragma;
    if (lines.size() < 3 || lines[0].name != "ifndef" || lines[1].name != "define" ||
        lines[0].argument != lines[1].argument)
        return IncludeGuard::none;
    int depth = 0;
    for (size_t i = 0; i + 1 < lines.size(); ++i) {
        depth += get_nesting_delta(lines[i]);
        if (depth == 0 || (depth == 1 && lines[i].name.starts_with("el"))) return IncludeGuard::none;
    }
    return IncludeGuard::macro;
}

class IncludeExpander {
public:
    explicit IncludeExpander(const ProgramRequest& request)
        : request_{request}, directories_{request.include_directories} {
        std::istringstream options{request.options};
        for (std::string token; options >> std::quoted(token);) {
            if (!token.starts_with("-I")) continue;
            if (token == "-I")
                options >> std::quoted(token);
            else
                token.erase(0, 2);
            directories_.emplace_back(token);
        }
    }

    ExpandedSource expand_all() {
        result_.names.emplace_back("<defines>");
        for (const auto& [name, value] : request_.defines) {
            std::string line = fmt::format("#define {} {}", name, value);
            std::ranges::replace(line, '\n', ' ');
            emit_line(line, {0, static_cast<int>(result_.lines.size()) + 1});
        }
        expand_file(request_.source, true);
        return std::move(result_);
    }

private:
    void emit_line(std::string_view line, SourceLine origin) {
        result_.text.append(line) += '\n';
        result_.lines.push_back(origin);
        if (result_.text.size() > max_source_bytes)
            throw Error{fmt::format("{} is larger than {} with its includes.", request_.source.name,
                                    format_mebibytes(max_source_bytes))};
    }

    void add_dependency(const fs::path& path) {
        if (!std::ranges::contains(result_.dependencies, path)) result_.dependencies.push_back(path);
    }

    std::optional<SourceFile> try_load_file(const fs::path& path) {
        add_dependency(fs::absolute(path).lexically_normal());
        std::error_code ignored;
        if (!fs::is_regular_file(path, ignored)) return std::nullopt;
        return load_source_file(path);
    }

    std::optional<SourceFile> find_include(const std::string& name, const SourceFile& includer) {
        if (!includer.path.empty())
            if (auto file = try_load_file(includer.path.parent_path() / name)) return file;
        if (request_.includes.contains(name)) return request_.includes.at(name);
        for (const fs::path& directory : directories_)
            if (auto file = try_load_file(directory / name)) return file;
        for (const std::string& candidate : {"include/" + name, name})
            if (get_embedded_files().contains("kernels/" + candidate)) return load_embedded_source(candidate);
        return std::nullopt;
    }

    // NOLINTNEXTLINE(misc-no-recursion): bounded by max_include_depth
    void expand_include(std::string_view target, const SourceFile& includer, SourceLine origin, bool is_unconditional) {
        if (++include_count_ > max_includes || include_stack_.size() > max_include_depth)
            throw Error{fmt::format("{} has more than {} includes, or nests them more than {} deep.",
                                    request_.source.name, max_includes, max_include_depth)};
        if (target.size() < 2 || (target[0] != '"' && target[0] != '<'))
            return emit_line("#error \"#include expects a file name in quotes or angle brackets\"", origin);
        std::string name{target.substr(1, target.find_first_of("\">", 1) - 1)};
        std::ranges::replace(name, '\\', '/');
        if (const auto file = find_include(name, includer))
            expand_file(*file, is_unconditional);
        else
            emit_line(fmt::format("#error \"cannot find the included file {}\"", name), origin);
    }

    // `is_unconditional`: no #if other than include guards encloses this file.
    // NOLINTNEXTLINE(misc-no-recursion)
    void expand_file(const SourceFile& file, bool is_unconditional) {
        const std::string identity = file.path.empty() ? file.name : fs::weakly_canonical(file.path).string();
        if (included_files_.contains(identity)) return;
        if (!file.path.empty()) add_dependency(fs::absolute(file.path).lexically_normal());
        const int index = static_cast<int>(result_.names.size());
        result_.names.push_back(file.name);

        const std::string text = normalize_line_endings(file.text);
        const std::string code = blank_comments(text);
        const IncludeGuard guard = detect_include_guard(code);
        // Conditions are not evaluated here and one may end a cycle, so a file may include itself once before the
        // #error.
        if (include_stack_.contains(identity) && guard != IncludeGuard::none) return;
        if (include_stack_.count(identity) > 1)
            return emit_line("#error \"infinitely recursive #include\"", {index, 1});
        const auto stack_entry = include_stack_.insert(identity);
        if (guard == IncludeGuard::pragma) {
            emit_line("#ifndef ONCE_" + compute_content_hash(text), {index, 1});
            emit_line("#define ONCE_" + compute_content_hash(text), {index, 1});
        }
        int depth = guard == IncludeGuard::macro ? -1 : 0;
        int line_number = 1;
        for (size_t begin = 0; begin < text.size(); ++line_number) {
            const size_t length = text.find('\n', begin) - begin;
            const std::string_view line = std::string_view{text}.substr(begin, length);
            const Directive directive = parse_directive(std::string_view{code}.substr(begin, length));
            depth += get_nesting_delta(directive);
            if (directive.name == "include" || is_pragma_once(directive)) {
                // Comments around the directive are kept, as they may span other lines.
                const auto hash = code.find('#', begin) - begin;
                const auto end =
                    static_cast<size_t>(directive.argument.data() - code.data()) + directive.argument.size() - begin;
                if (hash > 0) emit_line(line.substr(0, hash), {index, line_number});
                if (directive.name == "include")
                    expand_include(directive.argument, file, {index, line_number}, is_unconditional && depth == 0);
                emit_line(line.substr(std::min(end, length)), {index, line_number});
            } else {
                emit_line(line, {index, line_number});
            }
            begin += length + 1;
        }
        if (guard == IncludeGuard::pragma) emit_line("#endif", {index, line_number - 1});
        include_stack_.erase(stack_entry);
        if (is_unconditional && guard != IncludeGuard::none) included_files_.insert(identity);
    }

    const ProgramRequest& request_;
    std::vector<fs::path> directories_;
    size_t include_count_ = 0;
    std::multiset<std::string> include_stack_;
    std::set<std::string> included_files_;  // guarded files that were included unconditionally
    ExpandedSource result_;
};

}  // namespace

SourceFile load_embedded_source(const std::string& name) {
    const std::string path = "kernels/" + name;
    const auto found = get_embedded_files().find(path);
    if (found == get_embedded_files().end()) throw Error{fmt::format("There is no built-in file {}.", path)};
    return {.name = path, .text = std::string{found->second}};
}

SourceFile load_source_file(const fs::path& path) {
    if (std::error_code missing; fs::file_size(path, missing) > max_source_bytes && !missing)
        throw Error{fmt::format("{} is larger than {}.", path.string(), format_mebibytes(max_source_bytes))};
    SourceFile file{.name = path.lexically_normal().string(), .text = read_file(path), .path = path};
    if (file.text.contains('\0'))
        throw Error{fmt::format("{} is not UTF-8 text: it contains NUL bytes.", file.name),
                    Hint{"If it was saved as UTF-16, save it again as UTF-8."}};
    return file;
}

ExpandedSource expand_source(const ProgramRequest& request) { return IncludeExpander{request}.expand_all(); }

std::string blank_comments(std::string_view text) {
    std::string code{text};
    for (size_t i = 0; i < code.size();) {
        const std::string_view pair = text.substr(i, 2);
        if (pair == "//" || pair == "/*") {
            const size_t close = pair == "//" ? text.find('\n', i) : text.find("*/", i + 2);
            const size_t end = close == std::string_view::npos ? text.size() : close + (pair == "/*" ? 2 : 0);
            for (; i < end; ++i)
                if (code[i] != '\n') code[i] = ' ';
        } else if (text[i] == '"' || text[i] == '\'') {
            const char quote = text[i++];
            while (i < text.size() && text[i] != quote && text[i] != '\n') i += text[i] == '\\' ? 2 : 1;
            ++i;
        } else {
            ++i;
        }
    }
    return code;
}

}  // namespace clview::detail

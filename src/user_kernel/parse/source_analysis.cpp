#include "user_kernel/parse/source_analysis.h"

#include <algorithm>
#include <set>

#include "core/text.h"
#include "user_kernel/parse/annotations.h"

namespace clview::detail {
namespace {

// The first argument of each call of `function`.
std::vector<std::string_view> find_first_arguments(std::string_view code, std::string_view function) {
    std::vector<std::string_view> arguments;
    for (const size_t position : find_identifier(code, function)) {
        const size_t begin = std::min(skip_whitespace(code, position + function.size()) + 1, code.size());
        arguments.push_back(trim_whitespace(code.substr(begin, code.find_first_of(",)", begin) - begin)));
    }
    return arguments;
}

// Skips subscripts and member accesses, such as `[i].member[j]`.
size_t find_element_end(std::string_view body, size_t position) {
    while ((position = skip_whitespace(body, position)) < body.size()) {
        if (body[position] == '[')
            position = find_closing_bracket(body, position) + 1;
        else if (body[position] == '.')
            position = body.find_first_of(" \n\t[=+-*/%&|^<>,;)?:!", position);
        else
            break;
    }
    return position;
}

// Splits `text` at the `separators` that are outside brackets.
std::vector<std::string_view> split_top_level(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> parts;
    size_t begin = 0;
    for (size_t position = 0; position < text.size(); ++position) {
        if (text[position] == '(' || text[position] == '[') {
            position = find_closing_bracket(text, position);
        } else if (separators.contains(text[position])) {
            parts.push_back(trim_whitespace(text.substr(begin, position - begin)));
            begin = position + 1;
        }
    }
    parts.push_back(trim_whitespace(text.substr(begin)));
    return parts;
}

// If `expression` is a variable, returns the right-hand side of its first assignment; otherwise `expression`.
std::string_view find_initializer(std::string_view body, std::string_view expression) {
    for (const size_t position : find_identifier(body, expression)) {
        const std::string_view after = body.substr(skip_whitespace(body, position + expression.size()));
        if (after.starts_with('=') && !after.starts_with("==")) return split_top_level(after.substr(1), ",;").front();
    }
    return expression;
}

// 3 or 4 if the expression is a product with that factor; otherwise 1.
int find_channel_factor(std::string_view expression) {
    const std::vector<std::string_view> factors = split_top_level(expression, "*");
    if (split_top_level(expression, "+-/%").size() > 1 || factors.size() < 2) return 1;
    return std::ranges::contains(factors, "3") ? 3 : std::ranges::contains(factors, "4") ? 4 : 1;
}

}  // namespace

int detect_interleaved_channels(std::string_view body, std::string_view name) {
    std::set<int> factors;
    bool has_offset = false;
    for (const size_t position : find_identifier(body, name)) {
        const size_t open = skip_whitespace(body, position + name.size());
        if (!body.substr(open).starts_with('[')) return 1;
        const auto terms = split_top_level(body.substr(open + 1, find_closing_bracket(body, open) - open - 1), "+");
        if (terms.size() > 2) return 1;
        has_offset = has_offset || terms.size() == 2;
        factors.insert(find_channel_factor(find_initializer(body, terms.front())));
    }
    return has_offset && factors.size() == 1 ? *factors.begin() : 1;
}

PointerAccess analyze_pointer_access(std::string_view body, std::string_view name) {
    PointerAccess access;
    for (const size_t position : find_identifier(body, name)) {
        const std::string_view before = trim_whitespace(body.substr(0, position));
        const size_t end = find_element_end(body, position + name.size());
        const std::string_view after = body.substr(end, 3);
        const bool indexed = body.substr(skip_whitespace(body, position + name.size())).starts_with('[');
        const bool assigned = indexed && after.starts_with('=') && !after.starts_with("==");
        const bool compound = after == "<<=" || after == ">>=" || after.starts_with("++") || after.starts_with("--") ||
                              (after.find('=') == 1 && std::string_view{"+-*/%&|^"}.contains(after[0]));
        const bool escapes = !indexed || (before.ends_with('&') && !before.ends_with("&&")) || before.ends_with("++") ||
                             before.ends_with("--");
        access.reads = access.reads || !assigned;
        access.writes = access.writes || assigned || compound || escapes;
    }
    return access;
}

bool is_integer_image(std::string_view code, std::string_view name) {
    bool any_integer = false;
    for (const std::string_view function : {"read_imageui", "read_imagei", "write_imageui", "write_imagei"}) {
        const std::vector<std::string_view> images = find_first_arguments(code, function);
        if (std::ranges::contains(images, name)) return true;
        any_integer = any_integer || !images.empty();
    }
    // The image may have another name in a helper function.
    return any_integer && find_identifier(code, "read_imagef").empty() && find_identifier(code, "write_imagef").empty();
}

size_t count_used_dimensions(std::string_view code) {
    size_t dimensions = 0;
    for (const std::string_view function : {"get_global_id", "get_group_id"})
        for (const std::string_view axis : find_first_arguments(code, function))
            dimensions = std::max<size_t>(dimensions, axis.starts_with('0') ? 1 : axis.starts_with('2') ? 3 : 2);
    return dimensions;
}

}  // namespace clview::detail

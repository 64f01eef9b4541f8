#include "user_kernel/parse/kernel_param.h"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "core/text.h"

namespace clview::detail {
namespace {

std::optional<Range> parse_range(const Annotations& annotations) {
    const AnnotationTag* tag = annotations.find_tag("range");
    if (tag == nullptr) return std::nullopt;
    const std::vector<double> bounds = tag->parse_numbers();
    if (bounds.size() != 2 || bounds[0] > bounds[1])
        throw SourceError{tag->offset,
                          fmt::format("@range takes two numbers, LOW <= HIGH, not '{}'", tag->join_arguments())};
    return Range{bounds[0], bounds[1]};
}

ParamInfo parse_param_info(const std::string& key, NumberType type, const Annotations& annotations) {
    ParamInfo info{.key = key,
                   .range = parse_range(annotations),
                   .color = annotations.has_tag("color") || annotations.has_tag("colour"),
                   .help = annotations.help};
    if (const AnnotationTag* group = annotations.find_tag("group")) info.group = group->join_arguments();
    if (const AnnotationTag* log = annotations.find_tag("log")) {
        if (!info.range || info.range->low <= 0) throw SourceError{log->offset, "@log requires a @range with LOW > 0"};
        info.logarithmic = true;
    }
    if (const AnnotationTag* menu = annotations.find_tag("menu")) {
        const std::string text = menu->join_arguments();
        for (const std::string_view choice : split_text(text, " ,|")) info.choices.emplace_back(choice);
        if (info.choices.empty() || type.is_float() || type.lane_count != 1)
            throw SourceError{menu->offset, "@menu requires an integer scalar and the names of its values 0, 1, ..."};
    }
    info.color = info.color && type.is_float() && (type.lane_count == 3 || type.lane_count == 4);
    return info;
}

// An int parameter cannot represent every uint or long.
bool needs_double(NumberType type, const Annotations& annotations) {
    if (type.scalar_bytes == 8 && !annotations.has_tag("menu")) return true;
    return std::ranges::any_of(annotations.tags, [&](const AnnotationTag& tag) {
        return !type.is_float() &&
               std::ranges::any_of(tag.parse_numbers(), [](double n) { return n > std::numeric_limits<int>::max(); });
    });
}

}  // namespace

bool has_widget_annotation(const Annotations& annotations) {
    return annotations.has_tag("range") || annotations.has_tag("default") || annotations.has_tag("menu") ||
           annotations.has_tag("toggle") || annotations.has_tag("color") || annotations.has_tag("bake");
}

OwnedParam make_kernel_param(const std::string& key, NumberType type, const Annotations& annotations, double fallback) {
    OwnedParam result{.info = parse_param_info(key, type, annotations)};
    if (result.info.color) fallback = 1;
    if (result.info.range) fallback = std::clamp(fallback, result.info.range->low, result.info.range->high);
    const auto lanes = static_cast<size_t>(type.lane_count);
    if (annotations.has_tag("toggle") && lanes == 1)
        result.value = fallback != 0;
    else if (needs_double(type, annotations))
        result.value = std::vector<double>(lanes, fallback);
    else if (type.is_float())
        result.value = std::vector<float>(lanes, static_cast<float>(fallback));
    else
        result.value = std::vector<int>(lanes, static_cast<int>(fallback));

    const AnnotationTag* default_tag = annotations.find_tag("default");
    if (default_tag == nullptr) return result;
    std::vector<double> numbers = default_tag->parse_numbers();
    if (result.info.color && lanes == 4 && numbers.size() == 3) numbers.push_back(1);
    std::string text = numbers.empty() && !default_tag->arguments.empty() ? default_tag->arguments[0]
                                                                          : join_text(numbers, ",", "{:.17g}");
    const std::vector<std::string>& choices = result.info.choices;
    if (numbers.size() == 1 && numbers[0] >= 0 && numbers[0] < static_cast<double>(choices.size()) &&
        !std::ranges::contains(choices, text))
        text = choices[static_cast<size_t>(numbers[0])];
    try {
        parse_value(result.get_param(), text);
    } catch (const UsageError& error) {
        throw SourceError{default_tag->offset,
                          fmt::format("@default: {}", join_text(split_text(error.what(), "\n"), " "))};
    }
    return result;
}

std::vector<double> resolve_param_numbers(OwnedParam param, NumberType type, const Values& values) {
    if (const auto entry = values.find(param.info.key); entry != values.end())
        parse_value(param.get_param(), entry->second);
    std::vector<double> numbers = std::visit(
        []<typename T>(const T& value) -> std::vector<double> {
            if constexpr (std::is_same_v<T, bool>)
                return {value ? 1.0 : 0.0};
            else
                return {value.begin(), value.end()};
        },
        param.value);
    for (const double number : numbers)
        if (!is_representable(type, number))
            throw UsageError{
                fmt::format("{} has type {}, which cannot represent {}.", param.info.key, type.get_name(), number)};
    return numbers;
}

std::string format_literal(NumberType type, std::span<const double> numbers) {
    std::vector<std::string> lanes;
    for (const double number : numbers)
        lanes.push_back(type.is_float() ? fmt::format("{:a}{}", number, type.scalar_bytes == 8 ? "" : "f")
                                        : fmt::format("{:.0f}", number));
    // A scalar gets no cast, so that it is valid in #if.
    return fmt::format("({}({}))", type.lane_count > 1 ? fmt::format("({})", type.get_name()) : "",
                       join_text(lanes, ", "));
}

}  // namespace clview::detail

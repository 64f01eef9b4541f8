#include "params/param.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/error.h"
#include "core/number.h"
#include "core/text.h"

namespace clview::detail {
namespace {

UsageError make_value_error(const ParamInfo& info, std::string_view text, const std::string& expected) {
    return UsageError{fmt::format("Invalid value '{}' for {}; expected {}.", text, info.key, expected)};
}

template <typename T>
T parse_component(const ParamInfo& info, std::string_view text) {
    if (!info.choices.empty()) {
        const auto choice = std::ranges::find(info.choices, to_lower_case(text), to_lower_case);
        if (choice == info.choices.end())
            throw make_value_error(info, text, fmt::format("one of {}", join_text(info.choices, ", ")));
        return static_cast<T>(choice - info.choices.begin());
    }
    const std::string kind = std::is_integral_v<T> ? "an integer" : "a number";
    const std::optional<T> number = parse_number<T>(text);
    if (!number) throw make_value_error(info, text, kind);
    const T value = *number;
    if (info.range && (value < static_cast<T>(info.range->low) || value > static_cast<T>(info.range->high)))
        throw make_value_error(info, text, fmt::format("{} from {} to {}", kind, info.range->low, info.range->high));
    return value;
}

template <typename T>
void parse_into(const ParamInfo& info, std::string_view text, std::span<T> target) {
    const auto parts = info.choices.empty() ? split_text(text, ", \t") : std::vector{trim_whitespace(text)};
    if (parts.size() != 1 && parts.size() != target.size())
        throw make_value_error(
            info, text,
            target.size() == 1 ? "one number" : fmt::format("1 or {} comma-separated numbers", target.size()));
    std::vector<T> values;
    values.reserve(target.size());
    for (size_t i = 0; i < target.size(); ++i) values.push_back(parse_component<T>(info, parts[i % parts.size()]));
    std::ranges::copy(values, target.begin());
}

void parse_into(const ParamInfo& info, std::string_view text, bool* target) {
    const std::string keyword = to_lower_case(trim_whitespace(text));
    const bool on = keyword == "true" || keyword == "on" || keyword == "yes" || keyword == "1";
    if (!on && keyword != "false" && keyword != "off" && keyword != "no" && keyword != "0")
        throw make_value_error(info, text, "true or false");
    *target = on;
}

void parse_into(const ParamInfo& /*info*/, std::string_view text, std::string* target) { *target = text; }

}  // namespace

std::string format_value(const Param& param) {
    if (!param.info.choices.empty()) return param.info.choices.at(std::get<std::span<int>>(param.target)[0]);
    return std::visit(
        [](auto target) {
            if constexpr (std::is_pointer_v<decltype(target)>)
                return fmt::format("{}", *target);
            else
                return join_text(target, ",");
        },
        param.target);
}

void parse_value(const Param& param, std::string_view text) {
    std::visit([&](auto target) { parse_into(param.info, text, target); }, param.target);
}

const Param& find_param(std::span<const Param> params, std::string_view key) {
    std::vector<std::string> keys;
    for (const Param& candidate : params) {
        if (candidate.info.key == key) return candidate;
        keys.push_back(candidate.info.key);
    }
    throw UsageError{fmt::format("There is no setting '{}'.", key),
                     Hint{keys.empty() ? "" : fmt::format("The nearest is '{}'.", find_nearest_match(key, keys))}};
}

Change classify_change(std::span<const Param> before, std::span<const Param> after) {
    Change largest = Change::nothing;
    for (size_t i = 0; i < before.size(); ++i)
        if (format_value(before[i]) != format_value(after[i])) largest = std::max(largest, after[i].info.on_change);
    return largest;
}

}  // namespace clview::detail

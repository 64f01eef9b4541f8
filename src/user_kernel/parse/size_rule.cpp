#include "user_kernel/parse/size_rule.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/text.h"

namespace clview::detail {
namespace {

// "64x64", "64,64" and "64 64" are equivalent.
SizeRule parse_size_rule(std::string_view text) {
    SizeRule rule;
    for (const std::string_view token : split_text(text, " ,"))
        for (const std::string_view part :
             split_text(token, token.find_first_not_of("0123456789xX") == std::string_view::npos ? "xX" : " "))
            rule.emplace_back(part);
    return rule;
}

}  // namespace

bool is_positive_integer(std::string_view token) {
    return !token.empty() && token.size() <= 10 && token.find_first_not_of("0123456789") == std::string_view::npos &&
           token.find_first_not_of('0') != std::string_view::npos;
}

SizeRule parse_size_option(const std::string& text, std::string_view option) {
    SizeRule rule = parse_size_rule(text);
    if (rule.empty() || rule.size() > 3 || !std::ranges::all_of(rule, is_positive_integer))
        throw UsageError{fmt::format("Invalid {} size '{}'.", option, text),
                         Hint{"Give N, WxH or WxHxD, each at least 1."}};
    return rule;
}

SizeRule parse_size_tag(const AnnotationTag& tag, const std::vector<KernelParam>& params) {
    SizeRule rule = parse_size_rule(tag.join_arguments());
    const auto is_length = [&](const std::string& token) {
        return is_positive_integer(token) || std::ranges::any_of(params, [&](const KernelParam& existing) {
                   return existing.param.info.key == token;
               });
    };
    const auto is_scale = [](const std::string& token) {
        return token.find_first_of("/*") == 0 && is_positive_integer(token.substr(1));
    };
    const bool is_scale_rule =
        tag.name == "size" && !rule.empty() && rule.size() <= 2 && std::ranges::all_of(rule, is_scale);
    if (!is_scale_rule &&
        (rule.empty() || rule.size() > (tag.name == "repeat" ? 1 : 3) || !std::ranges::all_of(rule, is_length)))
        throw SourceError{tag.offset, fmt::format("@{} takes positive integers or parameter names, not '{}'", tag.name,
                                                  tag.join_arguments())};
    return rule;
}

}  // namespace clview::detail

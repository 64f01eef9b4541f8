#include "params/values.h"

namespace clview::detail {

void apply_values(std::span<const Param> params, const Values& values) {
    for (const Param& param : params)
        if (const auto entry = values.find(param.info.key); entry != values.end()) parse_value(param, entry->second);
}

Values get_values(std::span<const Param> params) {
    Values values;
    for (const Param& param : params) values[param.info.key] = format_value(param);
    return values;
}

Param OwnedParam::get_param() {
    return std::visit(
        [this]<typename T>(T& stored) -> Param {
            if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string>)
                return {info, &stored};
            else
                return {info, std::span{stored}};
        },
        value);
}

OwnedParam make_owned_param(const Param& param) {
    return std::visit(
        [&param](auto target) -> OwnedParam {
            if constexpr (std::is_pointer_v<decltype(target)>)
                return {param.info, *target};
            else
                return {param.info, std::vector(target.begin(), target.end())};
        },
        param.target);
}

}  // namespace clview::detail

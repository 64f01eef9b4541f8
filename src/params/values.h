// Setting values detached from their structs, as the command line, saved views and messages carry them.
#pragma once

#include <map>

#include "params/param.h"

namespace clview::detail {

// Maps each key to text in the format of parse_value.
using Values = std::map<std::string, std::string>;

// Sets each param that has an entry in `values`, and ignores other entries. Throws UsageError.
void apply_values(std::span<const Param> params, const Values& values);

Values get_values(std::span<const Param> params);

// A param that owns its value: a user kernel's argument, or a setting that is sent to the UI.
struct OwnedParam {
    ParamInfo info;
    std::variant<bool, std::vector<int>, std::vector<float>, std::vector<double>, std::string> value;

    [[nodiscard]] Param get_param();
};

// Copies `param` and its current value.
OwnedParam make_owned_param(const Param& param);

}  // namespace clview::detail

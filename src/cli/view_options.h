// The options that the window, `render`, `bake`, `merge` and `bench` share.
#pragma once

#include "cli/command.h"
#include "job/view_loading.h"

namespace clview::detail {

std::vector<Option> make_options(ViewOptions& options);

// Makes an option that is shorthand for `--set KEY=VALUE`.
Option make_setting_option(Values& values, std::string names, std::string value_name, const std::string& key,
                           std::string help);

// Rejects 0, which the underlying setting interprets as its default.
Option require_positive(Option option);

}  // namespace clview::detail

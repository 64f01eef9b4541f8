// Widgets generated from a Param's type and range.
#pragma once

#include <string>
#include <string_view>

#include "params/values.h"

namespace clview::detail {

// Draws the editor for a param's type. `values` overrides `default_param`'s value and receives the user's input.
// Returns whether `values` changed.
bool draw_param_row(OwnedParam default_param, Values& values);

// Returns "Filter radius" for "film.filter_radius".
std::string make_label(std::string_view key);

// Returns "film" for "film.gamma", and "" for a key without a dot, such as a user kernel's parameter.
std::string_view get_key_group(std::string_view key);

}  // namespace clview::detail

// The positions of named widgets, for ui/state_dump.h.
#pragma once

#include <map>
#include <string>

#include <glm/vec2.hpp>

namespace clview::detail {

// Records the last widget's centre under `name`, by which tests find it.
void register_widget(const std::string& name);

// Returns and clears the widgets registered since the last call.
std::map<std::string, glm::vec2> take_registered_widgets();

}  // namespace clview::detail

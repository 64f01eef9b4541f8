#pragma once

#include <string>
#include <vector>

#include <glm/vec2.hpp>

#include "params/values.h"

namespace clview::detail {

// Window state that persists between runs. None of it affects the rendered image.
struct Preferences {
    glm::ivec2 window_size{1280, 800};  // before the content scale is applied
    float interface_scale = 1;
    bool is_panel_visible = true;
    float panel_width = 23;  // in em
    int tab_index = 0;
    std::string closed_sections;  // section titles, each followed by a semicolon
    std::string directory;        // of the file dialog
};

std::vector<Param> describe_params(Preferences& preferences);

// Missing or invalid values take their defaults.
Preferences load_preferences();
void save_preferences(Preferences preferences);

}  // namespace clview::detail

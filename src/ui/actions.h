// Actions that are bound to both a key and a widget.
#pragma once

#include <array>

#include "ui/ui_context.h"

namespace clview::detail {

inline constexpr std::array capture_extensions{".png", ".jpg", ".exr"};

void show_open_dialog(UiContext& ui, bool add);
void show_save_view_dialog(UiContext& ui);
void copy_command_line(UiContext& ui);
void render_final_image(UiContext& ui);
void reset_camera(Workspace& workspace);
void frame_scene(Workspace& workspace);
void look_along_axis(Workspace& workspace, glm::dvec3 from);

}  // namespace clview::detail

#include "ui/actions.h"

#include <functional>

#include <imgui.h>

#include "job/saved_view.h"
#include "session/viewport_framing.h"
#include "ui/input/camera_navigation.h"
#include "ui/widgets/param_editor.h"

namespace clview::detail {

void show_open_dialog(UiContext& ui, bool add) {
    Workspace& workspace = ui.workspace;
    ui.file_dialog.open_dialog({add ? "Add a file to the scene" : "Open a file", "",
                                [&workspace, add](const fs::path& path) { workspace.open_paths({path}, add); }});
}

void show_save_view_dialog(UiContext& ui) {
    Workspace& workspace = ui.workspace;
    ui.file_dialog.open_dialog(
        {"Save the view", "view.json", [&workspace](const fs::path& path) { workspace.save_view_as(path); }, ".json"});
}

void copy_command_line(UiContext& ui) {
    const std::string line = format_render_command(ui.workspace.make_render_view(),
                                                   std::string{"image"} + capture_extensions[ui.capture_format]);
    ImGui::SetClipboardText(line.c_str());
    ui.workspace.log_message("Copied: " + line);
}

void render_final_image(UiContext& ui) {
    ui.workspace.save_image(ui.workspace.reserve_image_path(capture_extensions[ui.capture_format]), true);
}

void reset_camera(Workspace& workspace) {
    std::erase_if(workspace.view.values, [](const auto& entry) { return get_key_group(entry.first) == "camera"; });
}

void frame_scene(Workspace& workspace) {
    if (!workspace.scene_info.has_scene) return reset_camera(workspace);
    const FramedCamera framed =
        frame_in_viewport(workspace.scene_info.framing_bounds, workspace.get_settings().camera, workspace.viewport);
    workspace.set_camera(framed.camera, framed.pivot_offset);
}

void look_along_axis(Workspace& workspace, glm::dvec3 from) {
    const double pivot_offset = workspace.get_pivot_offset();
    workspace.set_camera(
        move_about_pivot(workspace.get_settings().camera, pivot_offset, std::bind_back(align_camera, from)),
        pivot_offset);
}

}  // namespace clview::detail

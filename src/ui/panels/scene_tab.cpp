#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "core/text.h"
#include "device_scene/camera_view.h"
#include "settings/edits.h"
#include "ui/actions.h"
#include "ui/panels/panel.h"
#include "ui/widgets/widgets.h"

namespace clview::detail {
namespace {

void draw_model_section(UiContext& ui) {
    Workspace& workspace = ui.workspace;
    const SceneInfo& scene_info = workspace.scene_info;
    const glm::dvec3 extent = scene_info.bounds.high - scene_info.bounds.low;
    draw_value_row("Triangles", format_thousands(scene_info.triangle_count));
    draw_value_row("Size", fmt::format("{:.4g} × {:.4g} × {:.4g}", extent.x, extent.y, extent.z));
    ImGui::PushTextWrapPos(0);
    for (const std::string& skipped : scene_info.skipped) draw_text(skipped, accent_color);
    ImGui::PopTextWrapPos();
    draw_setting_group(workspace, "scene");

    const float width = compute_item_width(2);
    if (draw_button("Add a file…", "Merges another file into the scene.", width)) show_open_dialog(ui, true);
    ImGui::SameLine();
    const auto is_edit = [](const auto& entry) { return is_edit_key(entry.first); };
    ImGui::BeginDisabled(std::ranges::none_of(workspace.view.values, is_edit));
    if (draw_button("Undo all edits", "Resets the material, scale and visibility of every object.", width))
        std::erase_if(workspace.view.values, is_edit);
    ImGui::EndDisabled();
}

void draw_camera_section(Workspace& workspace) {
    struct AxisView {
        const char* name;
        glm::dvec3 from;
        const char* help;
    };
    static const std::array<AxisView, 3> axis_views{{{"Front", {0, 0, 1}, "1; with Ctrl, from the back"},
                                                     {"Right", {1, 0, 0}, "3; with Ctrl, from the left"},
                                                     {"Top", {0, 1, 0}, "7; with Ctrl, from below"}}};
    const float width = compute_item_width(4);
    if (draw_button("Frame", "Fits the whole scene into the part of the window beside the panel (F).", width))
        frame_scene(workspace);
    for (const AxisView& axis_view : axis_views) {
        ImGui::SameLine();
        if (draw_button(axis_view.name, axis_view.help, width))
            look_along_axis(workspace, axis_view.from * (ImGui::GetIO().KeyCtrl ? -1.0 : 1.0));
    }
    if (const std::vector<NamedCamera>& cameras = workspace.scene_info.cameras; !cameras.empty()) {
        const Camera camera = workspace.get_settings().camera;
        std::string current = "Free";
        std::vector<std::string> names;
        for (const NamedCamera& named : cameras) {
            names.push_back(named.name.empty() ? fmt::format("Camera {}", names.size() + 1) : named.name);
            if (named.camera == camera) current = names.back();
        }
        if (const int selected_index = draw_combo_row("From the file", current, names); selected_index >= 0)
            workspace.set_camera(cameras[selected_index].camera);
    }
    draw_setting_group(workspace, "camera");
    draw_setting_row(workspace, "window.spin");
}

void draw_environment_section(UiContext& ui) {
    Workspace& workspace = ui.workspace;
    static const std::vector<std::string> labels{"Scene default", "Studio", "Sun and sky",
                                                 "White",         "None",   "From a file…"};
    static const std::vector<std::string> sources{"", "studio", "sky", "1,1,1", "none"};
    const std::string& source = workspace.view.inputs.environment;
    const auto preset = std::ranges::find(sources, source);
    const std::string current =
        preset != sources.end() ? labels[preset - sources.begin()] : fs::path{source}.filename().string();
    const int selected_index = draw_combo_row(
        "Source", current, labels, "The environment light. Drop an environment map on the window to use it.\n\n--env");
    if (selected_index == std::ssize(sources))
        ui.file_dialog.open_dialog(
            {"Open an environment map", "", [&workspace](const fs::path& path) { workspace.set_environment(path); }});
    else if (selected_index >= 0)
        workspace.set_environment(sources[selected_index]);
    if (workspace.get_settings().trace.backdrop == Backdrop::color)
        draw_setting_group(workspace, "env");
    else
        draw_setting_group(workspace, "env", {"env.backdrop_color"});
}

}  // namespace

void draw_scene_tab(UiContext& ui) {
    const bool has_scene = ui.workspace.scene_info.has_scene;
    if (has_scene && draw_section_header(ui, "Model")) draw_model_section(ui);
    if (draw_section_header(ui, "Camera")) draw_camera_section(ui.workspace);
    if (has_scene && draw_section_header(ui, "Environment")) draw_environment_section(ui);
}

}  // namespace clview::detail

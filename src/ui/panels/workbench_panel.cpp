#include "ui/panels/workbench_panel.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "ui/actions.h"
#include "ui/panels/panel.h"
#include "ui/widgets/param_editor.h"
#include "ui/widgets/widgets.h"
#include "user_kernel/workbench/gallery.h"

namespace clview::detail {
namespace {

void reset_kernel_values(Workspace& workspace) {
    for (const OwnedParam& setting : workspace.scene_info.params)
        if (is_user_kernel_setting(setting)) workspace.view.values.erase(setting.info.key);
}

void select_example(Workspace& workspace, const std::string& name) {
    reset_kernel_values(workspace);
    reset_camera(workspace);
    if (name.empty())
        workspace.view.values.erase("kernel");
    else
        workspace.view.values["kernel"] = name;
}

void copy_and_open_example(Workspace& workspace, const std::string& name) {
    try {
        const fs::path copy = copy_from_gallery(name, fs::current_path());
        Values values = workspace.view.values;
        values.erase("kernel");
        workspace.open_with_values({copy}, values);
        workspace.log_message(fmt::format("Watching {}. Save it in any editor to see the change.", copy.string()));
    } catch (const std::exception& error) {
        workspace.log_message(error.what(), true);
    }
}

}  // namespace

bool is_user_kernel_active(const Workspace& workspace) { return workspace.find_setting("view.zoom").has_value(); }

bool is_user_kernel_setting(const OwnedParam& setting) {
    const std::string_view group = get_key_group(setting.info.key);
    return setting.info.key != "kernel" &&
           (!setting.info.group.empty() || group.empty() || group == "effect" || group == "buffer" || group == "view" ||
            group == "debug" || group == "compare");
}

std::string get_selected_example(const Workspace& workspace) {
    const auto kernel_value = workspace.view.values.find("kernel");
    return kernel_value != workspace.view.values.end() &&
                   std::ranges::contains(get_gallery_names(), kernel_value->second)
               ? kernel_value->second
               : "";
}

void draw_gallery_section(UiContext& ui) {
    Workspace& workspace = ui.workspace;
    if (!draw_section_header(ui, "Gallery")) return;
    const std::string example = get_selected_example(workspace);
    const float width = compute_item_width(3);
    for (size_t i = 0; i < get_gallery_names().size(); ++i) {
        const std::string& name = get_gallery_names()[i];
        if (i % 3 != 0) ImGui::SameLine();
        const std::string label = name.substr(0, name.find('-')) + "##example";
        if (name == example ? draw_primary_button(label, "Click again to deselect it", width)
                            : draw_button(label, name, width))
            select_example(workspace, name == example ? "" : name);
    }
    if (!example.empty() &&
        draw_button("Edit a copy", "Writes the example to the current directory, and reloads it whenever you save it",
                    compute_item_width(1)))
        copy_and_open_example(workspace, example);
}

void draw_readouts(const UiContext& ui) {
    const std::vector<std::string>& lines = ui.workspace.report.status.readouts;
    if (lines.empty() || !ui.preferences.is_panel_visible) return;
    ImGui::SetNextWindowPos({ImGui::GetIO().DisplaySize.x - em(0.7F), em(0.7F)}, ImGuiCond_Always, {1, 0});
    ImGui::Begin("readouts", nullptr, card_flags | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoInputs);
    for (const std::string& line : lines) draw_text(line);
    ImGui::End();
}

void reset_pan_and_zoom(Workspace& workspace) {
    workspace.view.values.erase("view.pan");
    workspace.view.values.erase("view.zoom");
}

bool KernelPointerInput::handle_mouse(Workspace& workspace, glm::vec2 position, glm::dvec2 motion, Size image_size) {
    if (!is_user_kernel_active(workspace)) return false;
    const ImGuiIO& io = ImGui::GetIO();
    is_captured_ = ImGui::IsAnyMouseDown() && (is_captured_ || !io.WantCaptureMouse);
    const bool over_image = ImGui::IsMousePosValid() && (is_captured_ || !io.WantCaptureMouse);
    const bool is_panning =
        is_captured_ &&
        (io.MouseDown[ImGuiMouseButton_Middle] ||
         (io.MouseDown[ImGuiMouseButton_Left] && (io.KeyShift || !workspace.report.status.takes_mouse)));
    const bool forwards_buttons = is_captured_ && !is_panning && !io.KeyCtrl;
    const PointerState pointer{over_image ? std::optional{position} : std::nullopt,
                               forwards_buttons && io.MouseDown[ImGuiMouseButton_Left],
                               forwards_buttons && io.MouseDown[ImGuiMouseButton_Right],
                               is_captured_ && io.KeyCtrl && io.MouseDown[ImGuiMouseButton_Left]};
    if (std::exchange(last_state_, pointer) != pointer) workspace.send_request(pointer);
    if (io.KeyCtrl) return true;
    if (workspace.find_setting("camera.eye")) return false;

    const double wheel_steps = over_image ? io.MouseWheel : 0;
    if (wheel_steps == 0 && (!is_panning || motion == glm::dvec2{0})) return true;
    OwnedParam pan_setting = workspace.find_setting("view.pan").value_or(OwnedParam{});
    OwnedParam zoom_setting = workspace.find_setting("view.zoom").value_or(OwnedParam{});
    auto& pan = std::get<std::vector<double>>(pan_setting.value);
    double& zoom = std::get<std::vector<double>>(zoom_setting.value).front();
    const Range limits = zoom_setting.info.range.value_or(Range{});
    const double new_zoom = std::clamp(zoom * std::pow(1.25, wheel_steps), limits.low, limits.high);
    // The point under the cursor stays fixed.
    const glm::dvec2 center_offset =
        (glm::dvec2{position} - 0.5) * glm::dvec2{1.0 * image_size.width / image_size.height, 1};
    const glm::dvec2 shift = center_offset * (1 / zoom - 1 / new_zoom) - (is_panning ? motion / zoom : glm::dvec2{0});
    pan = {pan[0] + shift.x, pan[1] + shift.y};
    zoom = new_zoom;
    for (OwnedParam* setting : {&pan_setting, &zoom_setting})
        workspace.view.values[setting->info.key] = format_value(setting->get_param());
    return true;
}

}  // namespace clview::detail

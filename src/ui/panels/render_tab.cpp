#include <algorithm>
#include <array>

#include "ui/panels/panel.h"
#include "ui/panels/timeline.h"
#include "ui/panels/workbench_panel.h"
#include "ui/widgets/param_editor.h"
#include "ui/widgets/widgets.h"
#include "user_kernel/parse/user_kernel.h"

namespace clview::detail {
namespace {

// Returns an empty string for a setting that belongs to another tab.
std::string get_section_title(const Workspace& workspace, const ParamInfo& info) {
    static constexpr std::array other_tab_groups{"scene",    "animation", "camera", "env",
                                                 "lighting", "render",    "window", "input"};
    if (!info.group.empty()) return make_label(info.group);
    const std::string_view group = get_key_group(info.key);
    if (std::ranges::contains(other_tab_groups, group)) return "";
    const bool is_kernel_setting = group.empty() || info.key == "effect.entry" || info.key == "effect.preset" ||
                                   (group == "trace" && is_user_kernel_active(workspace));
    return is_kernel_setting ? "Kernel" : make_label(group);
}

// Choosing a preset resets the user kernel's parameters.
void draw_section_settings(Workspace& workspace, const std::string& title) {
    for (const OwnedParam& setting : workspace.scene_info.params) {
        const std::string& key = setting.info.key;
        const bool has_no_choice = (key == "effect.entry" || key == "effect.preset") && setting.info.choices.size() < 2;
        if (get_section_title(workspace, setting.info) != title || has_no_choice) continue;
        if (!draw_param_row(setting, workspace.view.values) || key != "effect.preset") continue;
        for (const OwnedParam& other : workspace.scene_info.params)
            if (is_user_kernel_setting(other) && !other.info.key.starts_with("effect.") &&
                !other.info.key.starts_with(buffer_key_prefix))
                workspace.view.values.erase(other.info.key);
    }
    if (title == "Debug" && draw_button("Step", "Pauses, and renders the next frame (.)", compute_item_width(1)))
        step_one_frame(workspace);
}

}  // namespace

// Every settings group that belongs to no other tab gets a section here, so a new setting needs no UI code.
void draw_render_tab(UiContext& ui) {
    Workspace& workspace = ui.workspace;
    // The kernel section and the user kernel's groups come first.
    std::vector<std::string> titles;
    for (const bool kernel_sections : {true, false}) {
        for (const OwnedParam& setting : workspace.scene_info.params) {
            const std::string title = get_section_title(workspace, setting.info);
            const bool is_included =
                kernel_sections ? title == "Kernel" || !setting.info.group.empty() : !title.empty();
            if (is_included && !std::ranges::contains(titles, title)) titles.push_back(title);
        }
    }
    // While an example is selected the gallery is first, so that its buttons do not move when the sections change.
    const bool is_example_selected = !get_selected_example(workspace).empty();
    if (is_example_selected) draw_gallery_section(ui);
    for (const std::string& title : titles)
        if (draw_section_header(ui, title)) draw_section_settings(workspace, title);
    if (!is_example_selected) draw_gallery_section(ui);
}

}  // namespace clview::detail

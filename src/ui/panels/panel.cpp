#include "ui/panels/panel.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "job/recent_files.h"
#include "ui/actions.h"
#include "ui/panels/workbench_panel.h"
#include "ui/widgets/param_editor.h"
#include "ui/widgets/widget_registry.h"
#include "ui/widgets/widgets.h"

namespace clview::detail {
namespace {

constexpr float panel_margin_em = 0.7f;

struct Tab {
    const char* name;
    void (*draw)(UiContext&);
};

constexpr std::array<Tab, 4> tabs{{{"Scene", draw_scene_tab},
                                   {"Render", draw_render_tab},
                                   {"Capture", draw_capture_tab},
                                   {"Device", draw_device_tab}}};

void draw_recent_menu(Workspace& workspace, float width) {
    constexpr size_t max_path_count = 15;
    static std::vector<std::string> recent_paths;
    if (draw_button("Recent", {}, width)) {
        recent_paths = load_recent_files();
        recent_paths.resize(std::min(recent_paths.size(), max_path_count));
        ImGui::OpenPopup("recent");
    }
    ImGui::SetNextWindowPos({ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y + em(0.2f)});
    if (!ImGui::BeginPopup("recent")) return;
    for (const std::string& path : recent_paths) {
        ImGui::PushID(path.c_str());
        if (draw_list_item(fs::path{path}.filename(), false, path)) workspace.open_paths({path});
        ImGui::PopID();
    }
    if (!recent_paths.empty()) ImGui::Separator();
    if (draw_list_item("Demo scene")) workspace.open_paths({});
    close_on_escape();
    ImGui::EndPopup();
}

void draw_header(UiContext& ui) {
    draw_heading("clview", accent_color);
    ImGui::SameLine();
    const std::string example = get_selected_example(ui.workspace);
    draw_text(ui.workspace.view.inputs.files.empty() && !example.empty() ? example
                                                                         : make_title(ui.workspace.view.inputs));
    ImGui::Spacing();
    const float width = compute_item_width(4);
    if (draw_button("Open…",
                    "A model, kernel, environment or saved view (Ctrl+O). You can also drop files on the window.",
                    width))
        show_open_dialog(ui, false);
    ImGui::SameLine();
    draw_recent_menu(ui.workspace, width);
    ImGui::SameLine();
    if (draw_button(ui.workspace.is_paused ? "Resume" : "Pause", "Space", width))
        ui.workspace.is_paused = !ui.workspace.is_paused;
    ImGui::SameLine();
    if (draw_button("Help", "Mouse and keys (H)", width)) ui.is_help_visible = true;
}

void draw_tab_bar(int& selected_index) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float width = ImGui::GetContentRegionAvail().x / tabs.size();
    for (int i = 0; i < std::ssize(tabs); ++i) {
        if (i > 0) ImGui::SameLine(0, 0);
        ImGui::PushStyleColor(ImGuiCol_Button, ImVec4{});
        ImGui::PushStyleColor(ImGuiCol_Text,
                              i == selected_index ? ImGui::GetStyleColorVec4(ImGuiCol_Text) : label_color);
        if (draw_button(tabs[i].name, {}, width)) selected_index = i;
        ImGui::PopStyleColor(2);
        const ImVec2 end = ImGui::GetItemRectMax();
        list.AddRectFilled(
            {ImGui::GetItemRectMin().x, end.y}, {end.x, end.y + std::ceil(em(i == selected_index ? 0.12f : 0.05f))},
            i == selected_index ? ImGui::GetColorU32(accent_color) : ImGui::GetColorU32(ImGuiCol_Separator));
    }
}

// An invisible handle at the panel's right edge, which resizes it.
void draw_width_handle(float& width_in_em) {
    const ImVec2 origin = ImGui::GetWindowPos();
    const ImVec2 size = ImGui::GetWindowSize();
    ImGui::PushClipRect(origin, {origin.x + size.x, origin.y + size.y}, false);
    const ImVec2 cursor = ImGui::GetCursorScreenPos();
    ImGui::SetCursorScreenPos({origin.x + size.x - em(0.35f), cursor.y});
    ImGui::InvisibleButton("width", {em(0.35f), std::max(size.y - 2 * (cursor.y - origin.y), 1.0f)});
    register_widget("panel edge");
    if (ImGui::IsItemHovered() || ImGui::IsItemActive()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    if (ImGui::IsItemActive()) width_in_em = std::clamp((ImGui::GetIO().MousePos.x - origin.x) / em(1), 18.0f, 50.0f);
    ImGui::SetCursorScreenPos(cursor);
    ImGui::PopClipRect();
}

}  // namespace

void draw_panel(UiContext& ui) {
    static float height = 0;  // content height of the previous UI frame
    const float margin = em(panel_margin_em);
    ImGui::SetNextWindowPos({margin, margin});
    ImGui::SetNextWindowSize(
        {em(ui.preferences.panel_width), std::min(height, ImGui::GetIO().DisplaySize.y - 2 * margin)});
    ImGui::Begin("panel", nullptr, card_flags | ImGuiWindowFlags_NoScrollWithMouse);
    draw_width_handle(ui.preferences.panel_width);
    draw_header(ui);
    ImGui::Spacing();
    draw_tab_bar(ui.preferences.tab_index);
    ImGui::Spacing();

    const Tab& tab = tabs.at(ui.preferences.tab_index);
    height = ImGui::GetCursorPosY() + ImGui::GetStyle().WindowPadding.y;
    ImGui::BeginChild(tab.name);
    tab.draw(ui);
    height = std::ceil(height + ImGui::GetCursorPosY());
    ImGui::EndChild();
    ImGui::End();
}

int compute_panel_edge(const Preferences& preferences, float desktop_scale) {
    if (!preferences.is_panel_visible) return 0;
    const float font_pixels = compute_font_pixels(desktop_scale * preferences.interface_scale);
    return static_cast<int>(std::ceil((panel_margin_em + preferences.panel_width) * font_pixels));
}

bool draw_section_header(UiContext& ui, const std::string& title) {
    std::string& closed = ui.preferences.closed_sections;
    const size_t found = (";" + closed).find(";" + title + ";");
    const bool open = found == std::string::npos;
    ImGui::Spacing();
    const ImVec2 origin = ImGui::GetCursorScreenPos();
    const float width = ImGui::GetContentRegionAvail().x;
    const bool pressed = ImGui::InvisibleButton(title.c_str(), {std::max(width, 1.0f), em(1.25f)});
    register_widget("section " + title);

    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImU32 color = ImGui::IsItemHovered() ? ImGui::GetColorU32(accent_color) : ImGui::GetColorU32(ImGuiCol_Text);
    list.AddText(get_heading_font(), em(1), {origin.x, origin.y + std::round(em(0.1f))}, color, title.c_str());
    const ImVec2 center{origin.x + width - em(0.55f), origin.y + em(0.62f)};
    const float half = em(0.25f);
    list.PathLineTo(open ? ImVec2{center.x - half, center.y - half / 2} : ImVec2{center.x - half / 2, center.y - half});
    list.PathLineTo(open ? ImVec2{center.x, center.y + half / 2} : ImVec2{center.x + half / 2, center.y});
    list.PathLineTo(open ? ImVec2{center.x + half, center.y - half / 2} : ImVec2{center.x - half / 2, center.y + half});
    list.PathStroke(ImGui::GetColorU32(ImGuiCol_TextDisabled), 0, em(0.09f));
    list.AddLine({origin.x + ImGui::CalcTextSize(title.c_str()).x + em(0.7f), center.y},
                 {center.x - em(0.8f), center.y}, ImGui::GetColorU32(ImGuiCol_Separator));

    if (pressed && open) closed += title + ";";
    if (pressed && !open) closed.erase(found, title.size() + 1);
    return open;
}

void draw_setting_group(Workspace& workspace, std::string_view group,
                        std::initializer_list<std::string_view> hidden_unless_set) {
    for (const OwnedParam& setting : workspace.scene_info.params) {
        const std::string& key = setting.info.key;
        if (get_key_group(key) == group &&
            (!std::ranges::contains(hidden_unless_set, key) || workspace.view.values.contains(key)))
            draw_param_row(setting, workspace.view.values);
    }
}

void draw_setting_row(Workspace& workspace, std::string_view key) {
    for (const OwnedParam& setting : workspace.scene_info.params)
        if (setting.info.key == key) draw_param_row(setting, workspace.view.values);
}

}  // namespace clview::detail

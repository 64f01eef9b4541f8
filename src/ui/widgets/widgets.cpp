#include "ui/widgets/widgets.h"

#include <cmath>

#include <imgui.h>

#include "ui/widgets/widget_registry.h"

namespace clview::detail {
namespace {

constexpr float label_width_fraction = 0.36f;

std::string truncate_to_width(std::string content, float width) {
    if (ImGui::CalcTextSize(content.c_str()).x <= width) return content;
    const auto ends_with_continuation_byte = [&] { return (content.back() & 0xc0) == 0x80; };
    while (!content.empty() && ImGui::CalcTextSize((content + "…").c_str()).x > width) {
        while (content.size() > 1 && ends_with_continuation_byte()) content.pop_back();
        content.pop_back();
    }
    return content + "…";
}

}  // namespace

void draw_text(std::string_view content, const ImVec4& color) {
    ImGui::PushStyleColor(ImGuiCol_Text, color);
    ImGui::TextUnformatted(content.empty() ? "" : content.data(),
                           content.empty() ? nullptr : content.data() + content.size());
    ImGui::PopStyleColor();
}

void draw_heading(std::string_view content, const ImVec4& color) {
    ImGui::PushFont(get_heading_font());
    draw_text(content, color);
    ImGui::PopFont();
}

void draw_tooltip(std::string_view content) {
    if (content.empty() || !ImGui::IsItemHovered() || ImGui::IsAnyItemActive()) return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(em(24));
    draw_text(content);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

bool draw_button(const std::string& label, std::string_view help, float width) {
    const bool pressed = ImGui::Button(label.c_str(), {width, 0});
    register_widget(label);
    draw_tooltip(help);
    return pressed;
}

bool draw_primary_button(const std::string& label, std::string_view help, float width) {
    ImGui::PushStyleColor(ImGuiCol_Button, accent_color);
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, ImVec4{1, 0.76f, 0.42f, 1});
    ImGui::PushStyleColor(ImGuiCol_Text, ImVec4{0.1f, 0.07f, 0.02f, 1});
    ImGui::PushFont(get_heading_font());
    const bool pressed = draw_button(label, {}, width);
    ImGui::PopFont();
    ImGui::PopStyleColor(3);
    draw_tooltip(help);
    return pressed;
}

bool begin_dialog(const char* id, std::string_view title) {
    ImGui::SetNextWindowPos(ImGui::GetMainViewport()->GetCenter(), ImGuiCond_Always, {0.5f, 0.5f});
    if (!ImGui::BeginPopupModal(id, nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize))
        return false;
    draw_heading(title);
    ImGui::Spacing();
    return true;
}

bool close_on_escape(bool force_close) {
    const bool close = force_close || ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Escape));
    if (close) ImGui::CloseCurrentPopup();
    return close;
}

bool end_dialog(bool close) {
    close = close_on_escape(close);
    ImGui::EndPopup();
    return close;
}

float compute_item_width(int count) {
    const auto parts = static_cast<float>(count);
    return std::floor((ImGui::GetContentRegionAvail().x - (parts - 1) * ImGui::GetStyle().ItemSpacing.x) / parts);
}

bool draw_list_item(const std::string& label, bool selected, std::string_view help) {
    // The label is drawn separately, because ImGui would truncate it at "##".
    const ImVec2 start = ImGui::GetCursorPos();
    ImGui::PushID(label.c_str());
    const bool pressed = ImGui::Selectable("", selected);
    ImGui::PopID();
    register_widget(label);
    draw_tooltip(help);
    ImGui::SetCursorPos(start);
    ImGui::PushTextWrapPos(-1);
    draw_text(label);
    ImGui::PopTextWrapPos();
    return pressed;
}

float get_reset_button_width() { return em(1.1f); }

void draw_row_label(std::string_view label, std::string_view help) {
    const float start = ImGui::GetCursorPosX();
    const float width = std::floor(ImGui::GetContentRegionAvail().x * label_width_fraction);
    const ImVec2 origin = ImGui::GetCursorScreenPos();
    ImGui::AlignTextToFramePadding();
    ImGui::PushClipRect(origin, {origin.x + width - em(0.2f), origin.y + ImGui::GetFrameHeight()}, true);
    draw_text(label, label_color);
    draw_tooltip(help);
    ImGui::PopClipRect();
    ImGui::SameLine(start + width);
    ImGui::SetNextItemWidth(-get_reset_button_width() - ImGui::GetStyle().ItemInnerSpacing.x);
}

void draw_value_row(std::string_view label, std::string_view value, std::string_view help) {
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, ImVec2{0, 0});
    draw_row_label(label, help);
    ImGui::PushTextWrapPos(0);
    draw_text(value);
    ImGui::PopTextWrapPos();
    ImGui::PopStyleVar();
    draw_tooltip(help);
}

int draw_combo(const std::string& name, const std::string& current, const std::vector<std::string>& choices) {
    const ImVec2 origin = ImGui::GetCursorScreenPos();
    const ImVec2 arrow{origin.x + ImGui::CalcItemWidth() - em(0.8f), origin.y + ImGui::GetFrameHeight() / 2};
    ImDrawList& list = *ImGui::GetWindowDrawList();
    int selected_index = -1;
    if (ImGui::BeginCombo("##menu", truncate_to_width(current, ImGui::CalcItemWidth() - em(2)).c_str(),
                          ImGuiComboFlags_NoArrowButton | ImGuiComboFlags_HeightLarge)) {
        for (int i = 0; i < std::ssize(choices); ++i) {
            ImGui::PushID(i);
            if (draw_list_item(choices[i], choices[i] == current)) selected_index = i;
            ImGui::PopID();
        }
        close_on_escape();
        ImGui::EndCombo();
    } else {
        register_widget(name);
    }
    const float half = em(0.24f);
    list.AddTriangleFilled({arrow.x - half, arrow.y - half / 2}, {arrow.x + half, arrow.y - half / 2},
                           {arrow.x, arrow.y + half * 0.7f}, ImGui::GetColorU32(label_color));
    return selected_index;
}

int draw_combo_row(const std::string& label, const std::string& current, const std::vector<std::string>& choices,
                   std::string_view help) {
    ImGui::PushID(label.c_str());
    draw_row_label(label, help);
    const int selected_index = draw_combo(label, current, choices);
    ImGui::PopID();
    return selected_index;
}

}  // namespace clview::detail

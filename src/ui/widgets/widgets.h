// Basic widgets. No string argument is interpreted as a format string.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ui/widgets/theme.h"

namespace clview::detail {

// Flags of an undecorated window at a fixed position.
inline constexpr ImGuiWindowFlags card_flags = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                                               ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoNav;

void draw_text(std::string_view content, const ImVec4& color = ImGui::GetStyleColorVec4(ImGuiCol_Text));
void draw_heading(std::string_view content, const ImVec4& color = ImGui::GetStyleColorVec4(ImGuiCol_Text));

// Attaches a tooltip to the last widget.
void draw_tooltip(std::string_view content);

// A `width` of 0 fits the label.
bool draw_button(const std::string& label, std::string_view help = {}, float width = 0);
bool draw_primary_button(const std::string& label, std::string_view help = {}, float width = 0);

// Call inside a popup or combo box. Returns whether it was closed.
bool close_on_escape(bool force_close = false);

// Begins a centred modal popup, after ImGui::OpenPopup(id) has been called. Escape closes it.
bool begin_dialog(const char* id, std::string_view title);
bool end_dialog(bool close);  // returns whether it was closed

// Returns the width of each of `count` widgets that fill a line.
float compute_item_width(int count);

// Draws one selectable item of a list or combo box. Returns whether it was clicked.
bool draw_list_item(const std::string& label, bool selected = false, std::string_view help = {});

// The space that each row reserves at its right edge.
float get_reset_button_width();

// Starts a row with `label`, and sets the next widget's width to the rest of the row.
void draw_row_label(std::string_view label, std::string_view help = {});

void draw_value_row(std::string_view label, std::string_view value, std::string_view help = {});

// Draws a combo box that is registered as `name`. Returns the index of the clicked choice, or -1.
int draw_combo(const std::string& name, const std::string& current, const std::vector<std::string>& choices);

// The same in a row with a label.
int draw_combo_row(const std::string& label, const std::string& current, const std::vector<std::string>& choices,
                   std::string_view help = {});

}  // namespace clview::detail

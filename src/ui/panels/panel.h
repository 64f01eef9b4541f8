// The panel: a header, four tabs, and a card for the picked object. Each tab has its own source file.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "ui/ui_context.h"

namespace clview::detail {

void draw_panel(UiContext& ui);

// The x coordinate in pixels of the panel's right edge; 0 while it is hidden.
int compute_panel_edge(const Preferences& preferences, float desktop_scale);

void draw_scene_tab(UiContext& ui);
void draw_render_tab(UiContext& ui);
void draw_capture_tab(UiContext& ui);
void draw_device_tab(UiContext& ui);
void draw_selection_card(UiContext& ui);

// Draws a collapsible section header. Returns whether the section is expanded.
bool draw_section_header(UiContext& ui, const std::string& title);

// Draws a row for each setting with the key `group`.NAME. Keys in `hidden_unless_set` are drawn only while they have a
// value.
void draw_setting_group(Workspace& workspace, std::string_view group,
                        std::initializer_list<std::string_view> hidden_unless_set = {});

// Draws the row of the setting `key`, if the current inputs have it.
void draw_setting_row(Workspace& workspace, std::string_view key);

}  // namespace clview::detail

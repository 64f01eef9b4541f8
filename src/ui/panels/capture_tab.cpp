#include <fmt/core.h>

#include "ui/actions.h"
#include "ui/panels/panel.h"
#include "ui/widgets/widget_registry.h"
#include "ui/widgets/widgets.h"

namespace clview::detail {
namespace {

const std::vector<std::string> capture_formats{"PNG", "JPEG", "EXR"};  // in the order of capture_extensions

void draw_screenshot_section(UiContext& ui) {
    Workspace& workspace = ui.workspace;
    const float width = compute_item_width(2);
    if (draw_button("Save image", "Saves the samples so far to the current directory. F12 saves a PNG.", width))
        workspace.save_image(workspace.reserve_image_path(capture_extensions[ui.capture_format]), false);
    ImGui::SameLine();
    if (draw_button("Save window", "Saves the whole window with its panel, as a PNG (Shift+F12).", width))
        ui.is_screenshot_requested = true;
}

void draw_final_render_section(UiContext& ui) {
    Workspace& workspace = ui.workspace;
    const glm::ivec2 previous_size = workspace.get_settings().render.size;
    draw_setting_group(workspace, "render", {"render.turntable", "render.frames", "render.fps", "render.checkpoint"});
    const glm::ivec2 size = workspace.get_settings().render.size;
    if (size != previous_size) workspace.preview_capture = true;
    draw_row_label("Show framing", "Letterboxes the viewport to the aspect ratio of render.size.");
    ImGui::Checkbox("##framing", &workspace.preview_capture);
    register_widget("Show framing");

    ImGui::BeginDisabled(workspace.report.capture_progress.has_value());
    if (draw_primary_button(
            fmt::format("Render {} × {}", size.x, size.y),
            "Renders to final quality in the background, and saves to the current directory (Ctrl+F12).",
            compute_item_width(1)))
        render_final_image(ui);
    ImGui::EndDisabled();
}

}  // namespace

void draw_capture_tab(UiContext& ui) {
    ImGui::Spacing();
    const int format =
        draw_combo_row("Format", capture_formats[ui.capture_format], capture_formats,
                       "PNG and JPEG are as displayed, and a PNG also embeds the view. EXR is linear radiance.");
    if (format >= 0) ui.capture_format = format;
    draw_setting_row(ui.workspace, "env.backdrop");
    if (draw_section_header(ui, "Screenshot")) draw_screenshot_section(ui);
    if (draw_section_header(ui, "Final image")) draw_final_render_section(ui);
    if (!draw_section_header(ui, "View")) return;
    const float width = compute_item_width(2);
    if (draw_button("Save the view…", "Files, camera, settings and edits, as JSON (Ctrl+S).", width))
        show_save_view_dialog(ui);
    ImGui::SameLine();
    if (draw_button("Copy as command line", "The `clview render` command that reproduces this image (Ctrl+C).", width))
        copy_command_line(ui);
}

}  // namespace clview::detail

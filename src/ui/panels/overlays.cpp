#include "ui/panels/overlays.h"

#include <array>

#include <fmt/core.h>

#include "ui/panels/timeline.h"
#include "ui/panels/unsaved_edits_card.h"
#include "ui/panels/workbench_panel.h"
#include "ui/widgets/widget_registry.h"
#include "ui/widgets/widgets.h"

namespace clview::detail {
namespace {

constexpr ImGuiWindowFlags overlay_flags = card_flags | ImGuiWindowFlags_AlwaysAutoResize;

// The centre of the region that the panel does not cover, and the maximum width of a message in it.
struct OverlayRegion {
    float center_x;
    float width;
};

OverlayRegion compute_overlay_region(const UiContext& ui) {
    const float screen = ImGui::GetIO().DisplaySize.x;
    const float left = ui.preferences.is_panel_visible ? std::min(em(ui.preferences.panel_width + 1), screen / 2) : 0;
    return {(left + screen) / 2, std::min(em(52), screen - left - em(3))};
}

void draw_progress_bar(float fraction, float width) { ImGui::ProgressBar(fraction, {width, std::ceil(em(0.2f))}, ""); }

// The height is constant, since the timeline may be stacked on top.
void draw_sample_count(const UiContext& ui, float width) {
    const Workspace& workspace = ui.workspace;
    const Status& status = workspace.report.status;
    const bool playing = is_playing_animation(workspace);
    // After a restart, the previous frame stays on screen until the first sample is done.
    const bool is_restarting = status.samples == 0 && status.sample_limit > 0;
    const int samples = playing         ? 0
                        : is_restarting ? ui.frame_statistics.get_presented_samples()
                                        : status.samples;  // each pose restarts accumulation
    if (samples > 0) {
        draw_text(
            fmt::format("{}{} sample{}", workspace.is_paused ? "Paused at " : "", samples, samples == 1 ? "" : "s"));
    } else if (playing) {
        draw_text("Playing");
        register_widget("playing");
    } else {
        draw_text(workspace.is_paused ? "Paused" : "No samples yet", label_color);
    }
    if (samples > 0 || playing) {
        const std::string time = !playing && status.samples >= status.sample_limit
                                     ? fmt::format("in {:.1f} s", status.render_seconds)
                                     : fmt::format("{:.1f} ms", ui.frame_statistics.get_frame_milliseconds());
        ImGui::SameLine(width + em(0.8f) - ImGui::CalcTextSize(time.c_str()).x);
        draw_text(time, label_color);
    }
    // Noise falls with the square root of the sample count.
    draw_progress_bar(std::sqrt(static_cast<float>(samples) / static_cast<float>(std::max(status.sample_limit, 1))),
                      width);
}

// Returns the occupied height.
float draw_progress(UiContext& ui) {
    Workspace& workspace = ui.workspace;
    const Status& status = workspace.report.status;
    const bool starting = workspace.scene_info.params.empty() && status.activity.empty();
    if (!ui.preferences.is_panel_visible && !status.loading && !workspace.report.capture_progress &&
        !workspace.is_paused)
        return 0;

    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({screen.x - em(0.7f), screen.y - em(0.7f)}, ImGuiCond_Always, {1, 1});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2{em(0.8f), em(0.55f)});
    ImGui::Begin("progress", nullptr, overlay_flags);
    ImGui::PopStyleVar();
    const float width = em(14);
    if (workspace.report.capture_progress) {
        ImGui::AlignTextToFramePadding();
        draw_text(fmt::format("Rendering, {:.0f}%", 100 * *workspace.report.capture_progress));
        ImGui::SameLine(width - em(3.4f));
        if (draw_button("Cancel##capture", {}, em(4.2f))) workspace.send_request(SessionCommand::cancel_capture);
        draw_progress_bar(*workspace.report.capture_progress, width);
    }
    if (starting || !status.activity.empty()) {
        if (status.loading) ImGui::AlignTextToFramePadding();
        draw_text(starting ? "Starting" : status.activity, accent_color);
        if (status.loading && !workspace.scene_info.params.empty()) {
            ImGui::SameLine();
            if (draw_button("Cancel##load")) workspace.send_request(SessionCommand::cancel_load);
        }
    }
    if (status.samples > 0 || (!starting && (status.activity.empty() || is_playing_animation(workspace))))
        draw_sample_count(ui, width);
    const float height = ImGui::GetWindowHeight() + em(0.5f);
    ImGui::End();
    return height;
}

// Returns the card's height, negated if it was clicked.
float draw_message_card(const std::string& id, const std::string& message, bool is_error, ImVec2 anchor, ImVec2 pivot,
                        float width) {
    ImGui::SetNextWindowPos(anchor, ImGuiCond_Always, pivot);
    ImGui::SetNextWindowSizeConstraints({0, 0}, {width + em(3), ImGui::GetIO().DisplaySize.y * 0.6f});
    // Without an explicit size, ImGui would fit the card to the previous UI frame's message.
    ImGui::SetNextWindowContentSize(
        ImGui::CalcTextSize(message.c_str(), nullptr, false, width - ImGui::GetStyle().WindowPadding.x));
    ImGui::PushStyleColor(ImGuiCol_Border, is_error ? error_color : ImGui::GetStyleColorVec4(ImGuiCol_Border));
    ImGui::Begin(id.c_str(), nullptr, overlay_flags & ~ImGuiWindowFlags_NoScrollbar);
    ImGui::PushTextWrapPos(width);
    draw_text(message);
    ImGui::PopTextWrapPos();
    const bool clicked = ImGui::IsWindowHovered() && ImGui::IsMouseClicked(ImGuiMouseButton_Left);
    const float height = ImGui::GetWindowHeight();
    ImGui::End();
    ImGui::PopStyleColor();
    return clicked ? -height : height;
}

void draw_messages(UiContext& ui, float bottom_margin) {
    if (ui.is_screenshot_requested) return;  // messages contain paths, which must not appear in screenshots
    const OverlayRegion region = compute_overlay_region(ui);
    ImVec2 top{region.center_x, em(0.7f)};
    if (const std::string fault = ui.workspace.get_error_message(); !fault.empty())
        top.y += std::abs(draw_message_card("fault", fault, true, top, {0.5f, 0}, region.width)) + em(0.4f);
    draw_unsaved_edits_card(ui.workspace, top);

    std::vector<Toast>& toasts = ui.workspace.toasts;
    std::erase_if(toasts,
                  [](const Toast& toast) { return toast.age.get_elapsed_seconds() > (toast.is_error ? 20 : 6); });
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    float bottom = screen.y - em(0.7f) - bottom_margin;
    for (size_t i = toasts.size(); i-- > 0;) {
        const float height = draw_message_card(fmt::format("toast {}", i), toasts[i].text, toasts[i].is_error,
                                               {screen.x - em(0.7f), bottom}, {1, 1}, std::min(region.width, em(36)));
        bottom -= std::abs(height) + em(0.4f);
        if (height < 0) toasts.erase(toasts.begin() + static_cast<std::ptrdiff_t>(i));
    }
}

void draw_help_column(const char* title, std::initializer_list<std::array<const char*, 2>> lines) {
    ImGui::BeginGroup();
    draw_heading(title);
    ImGui::Spacing();
    for (const auto& [input, action] : lines) {
        draw_text(input, accent_color);
        ImGui::SameLine(em(9.5f));
        draw_text(action);
    }
    ImGui::EndGroup();
}

void draw_help(UiContext& ui) {
    if (!ui.is_help_visible) return;
    const OverlayRegion region = compute_overlay_region(ui);
    const ImVec2 center = ImGui::GetMainViewport()->GetCenter();
    ImGui::SetNextWindowPos({region.width > em(46) ? region.center_x : center.x, center.y}, ImGuiCond_Always,
                            {0.5f, 0.5f});
    ImGui::SetNextWindowBgAlpha(1);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2{em(1.6f), em(1.3f)});
    ImGui::Begin("help", nullptr, overlay_flags);
    if (ImGui::IsWindowAppearing()) ImGui::SetWindowFocus();
    ImGui::PopStyleVar();
    draw_help_column("Mouse", {{"Drag", "Orbit"},
                               {"Middle or Shift+drag", "Pan"},
                               {"Wheel", "Zoom"},
                               {"Click", "Pick an object"},
                               {"Shift+click", "Set the focus distance"},
                               {"Double click", "Set the orbit pivot"},
                               {"Right drag", "Look around"},
                               {"Right + W A S D Q E", "Fly; Shift is faster"},
                               {"Right + wheel", "Fly speed"},
                               {"Ctrl+drag", "Move the sun"},
                               {"Ctrl+click a slider", "Type a number"},
                               {"Drop a file", "Open it"}});
    ImGui::SameLine(0, em(2.5f));
    draw_help_column("Keys", {{"F", "Frame the scene"},
                              {"1, 3, 7", "Front, right, top; Ctrl flips"},
                              {"V, Shift+V", "Albedo, normal and other AOVs"},
                              {"Space", "Pause"},
                              {"P, full stop", "Play the animation, step a frame"},
                              {"F5", "Rebuild the kernels"},
                              {"F12", "Save a PNG; Shift adds the panel"},
                              {"Ctrl+F12", "Render the final image"},
                              {"Ctrl+O", "Open a file; Shift adds it"},
                              {"Ctrl+S, Ctrl+C", "Save the view, copy its command"},
                              {"Tab, H", "Hide the panel, show this help"},
                              {"Ctrl+Q", "Quit"}});
    ImGui::Spacing();
    if (draw_button("Close##help", {}, em(6))) ui.is_help_visible = false;
    ImGui::End();
}

void draw_confirmation(std::optional<Confirmation>& confirmation) {
    if (!confirmation) return;
    if (!ImGui::IsPopupOpen("confirmation")) ImGui::OpenPopup("confirmation");
    if (!begin_dialog("confirmation", confirmation->title)) return;
    ImGui::PushTextWrapPos(em(26));
    draw_text(confirmation->text);
    ImGui::PopTextWrapPos();
    ImGui::Spacing();
    // The Enter press that accepted the file dialog is still reported in the frame in which this dialog appears.
    const bool entered = confirmation->enter_accepts && !ImGui::IsWindowAppearing() &&
                         (ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Enter), false) ||
                          ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_KeyPadEnter), false));
    const bool accepted = draw_primary_button(confirmation->accept_label, {}, em(6)) || entered;
    ImGui::SameLine();
    const bool declined = draw_button("Cancel", {}, em(6));
    if (!end_dialog(accepted || declined)) return;
    const std::function<void()> accept = std::move(confirmation->on_accept);
    confirmation.reset();
    if (accepted) accept();
}

}  // namespace

void draw_overlays(UiContext& ui) {
    draw_messages(ui, draw_timeline(ui, draw_progress(ui)));
    draw_readouts(ui);
    draw_help(ui);
    ui.file_dialog.draw_dialog(ui.preferences.directory);
    draw_confirmation(ui.workspace.confirmation);
}

}  // namespace clview::detail

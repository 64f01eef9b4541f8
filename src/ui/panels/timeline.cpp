#include "ui/panels/timeline.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "ui/panels/workbench_panel.h"
#include "ui/widgets/widget_registry.h"
#include "ui/widgets/widgets.h"

namespace clview::detail {
namespace {

constexpr double default_frames_per_second = 60;

// Returns null for a model without clips. An unknown clip name selects the first clip.
const Clip* get_current_clip(const Workspace& workspace, const PoseSettings& pose) {
    const std::vector<Clip>& clips = workspace.scene_info.clips;
    return clips.empty() ? nullptr : &clips[find_choice(get_names(clips), pose.clip).value_or(0)];
}

void set_animation_time(Workspace& workspace, const Clip& clip, double seconds) {
    workspace.view.values[std::string{clip_key}] = clip.name;
    workspace.view.values[std::string{animation_time_key}] = fmt::format("{}", seconds);
}

double get_frame_rate(const Clip& clip) {
    return clip.frames_per_second > 0 ? clip.frames_per_second : default_frames_per_second;
}

}  // namespace

bool Playback::advance_time(Workspace& workspace) {
    const Settings settings = workspace.get_settings();
    const Clip* const clip = get_current_clip(workspace, settings.pose);
    if (clip == nullptr || clip->seconds <= 0 || !settings.window.play || workspace.is_paused) {
        last_set_seconds_.reset();
        return false;
    }
    if (last_set_seconds_ != settings.pose.seconds) {
        start_seconds_ = settings.pose.seconds;
        playback_timer_ = {};
    }
    // Time is quantised to frames, so that samples accumulate until the next frame is due.
    const double rate = get_frame_rate(*clip);
    last_set_seconds_ =
        std::floor(std::fmod(start_seconds_ + playback_timer_.get_elapsed_seconds(), clip->seconds) * rate) / rate;
    set_animation_time(workspace, *clip, *last_set_seconds_);
    return true;
}

bool is_playing_animation(const Workspace& workspace) {
    return !workspace.scene_info.clips.empty() && workspace.get_settings().window.play && !workspace.is_paused;
}

void toggle_playback(Workspace& workspace) {
    if (workspace.scene_info.clips.empty()) return;
    const bool play = !is_playing_animation(workspace);
    workspace.view.values["window.play"] = play ? "true" : "false";
    if (play) workspace.is_paused = false;
}

void step_one_frame(Workspace& workspace) {
    const PoseSettings pose = workspace.get_settings().pose;
    const Clip* const clip = get_current_clip(workspace, pose);
    if (clip == nullptr || is_user_kernel_active(workspace)) workspace.step_frame();
    if (clip == nullptr) return;
    workspace.view.values["window.play"] = "false";
    constexpr double frame_epsilon = 1e-3;  // in frames
    const double rate = get_frame_rate(*clip);
    const double next = std::floor(pose.seconds * rate + frame_epsilon) + 1;
    set_animation_time(workspace, *clip, next + frame_epsilon < clip->seconds * rate ? next / rate : 0);
}

float draw_timeline(UiContext& ui, float progress_height) {
    Workspace& workspace = ui.workspace;
    const Settings settings = workspace.get_settings();
    const Clip* const clip = get_current_clip(workspace, settings.pose);
    if (clip == nullptr || !ui.preferences.is_panel_visible) return progress_height;

    // Placed between the panel and the progress card, or above that card in a narrow window.
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const float left = std::min(em(ui.preferences.panel_width + 1.4f), screen.x / 2);
    const bool narrow = screen.x - left < em(42);
    const float below = narrow ? progress_height : 0;
    ImGui::SetNextWindowPos({left, screen.y - em(0.7f) - below}, ImGuiCond_Always, {0, 1});
    ImGui::SetNextWindowSize({screen.x - left - em(narrow ? 0.7f : 17.1f), 0});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2{em(0.6f), em(0.55f)});
    ImGui::Begin("timeline", nullptr, card_flags);
    ImGui::PopStyleVar();
    const bool playing = is_playing_animation(workspace);
    if (draw_button(playing ? "Pause##timeline" : "Play##timeline", "P", em(4))) toggle_playback(workspace);

    if (workspace.scene_info.clips.size() > 1) {
        ImGui::SameLine();
        ImGui::SetNextItemWidth(em(7));
        const bool open = ImGui::BeginCombo("##clip", clip->name.c_str());
        if (!open) register_widget(std::string{clip_key});
        for (const Clip& other : workspace.scene_info.clips)
            if (open && draw_list_item(other.name, &other == clip)) set_animation_time(workspace, other, 0);
        if (open) {
            close_on_escape();
            ImGui::EndCombo();
        }
    }
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-1);
    auto seconds = static_cast<float>(settings.pose.seconds);
    const std::string format = fmt::format("%.2f of {:.2f} s", clip->seconds);
    if (ImGui::SliderFloat("##time", &seconds, 0, static_cast<float>(clip->seconds), format.c_str(),
                           ImGuiSliderFlags_AlwaysClamp))
        set_animation_time(workspace, *clip, seconds);
    if (ImGui::IsItemActive() && playing) toggle_playback(workspace);
    register_widget(std::string{animation_time_key});
    const float height = below + ImGui::GetWindowHeight() + em(0.5f);
    ImGui::End();
    return std::max(height, progress_height);
}

}  // namespace clview::detail

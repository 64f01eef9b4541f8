#include "ui/input/input_controller.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include <GL/glew.h>

#include <GLFW/glfw3.h>

#include "ui/actions.h"
#include "ui/input/camera_navigation.h"
#include "ui/widgets/widgets.h"

namespace clview::detail {
namespace {

constexpr double orbit_radians_per_height = 4;
constexpr double look_radians_per_height = 2;

// Adds `amount` to a numeric setting, or to a choice setting's index. A number wraps around its range if `wrap`, and is
// clamped otherwise.
void adjust_setting(Workspace& workspace, std::string_view key, float amount, bool wrap) {
    std::optional<OwnedParam> setting = workspace.find_setting(key);
    if (!setting) return;
    if (auto* menu_index = std::get_if<std::vector<int>>(&setting->value)) {
        const auto count = static_cast<int>(setting->info.choices.size());
        menu_index->front() = (menu_index->front() + static_cast<int>(amount) + count) % count;
    } else {
        float& number = std::get<std::vector<float>>(setting->value).front();
        const auto low = static_cast<float>(setting->info.range->low);
        const auto high = static_cast<float>(setting->info.range->high);
        number += amount;
        if (wrap) number -= (high - low) * std::floor((number - low) / (high - low));
        number = std::clamp(number, low, high);
    }
    workspace.view.values[setting->info.key] = format_value(setting->get_param());
}

void handle_key_press(UiContext& ui, KeyPress press) {
    Workspace& workspace = ui.workspace;
    const bool control = (press.modifiers & GLFW_MOD_CONTROL) != 0;
    const bool shift = (press.modifiers & GLFW_MOD_SHIFT) != 0;
    const double side = control ? -1 : 1;
    if ((press.modifiers & (GLFW_MOD_ALT | GLFW_MOD_SUPER)) != 0) return;  // reserved for the desktop
    switch (press.key) {
        case GLFW_KEY_F: reset_pan_and_zoom(workspace); return frame_scene(workspace);
        case GLFW_KEY_PERIOD: return step_one_frame(workspace);
        case GLFW_KEY_1: return look_along_axis(workspace, {0, 0, side});
        case GLFW_KEY_3: return look_along_axis(workspace, {side, 0, 0});
        case GLFW_KEY_7: return look_along_axis(workspace, {0, side, 0});
        case GLFW_KEY_V: return adjust_setting(workspace, view_key, shift ? -1 : 1, true);
        case GLFW_KEY_P: return toggle_playback(workspace);
        case GLFW_KEY_F5: return workspace.rebuild_programs(true);
        case GLFW_KEY_SPACE: workspace.is_paused = !workspace.is_paused; return;
        case GLFW_KEY_TAB: ui.preferences.is_panel_visible = !ui.preferences.is_panel_visible; return;
        case GLFW_KEY_H:
        case GLFW_KEY_F1: ui.is_help_visible = !ui.is_help_visible; return;
        case GLFW_KEY_ESCAPE:
            workspace.toasts.clear();
            if (!std::exchange(ui.is_help_visible, false)) workspace.selection.reset();
            return;
        case GLFW_KEY_F12:
            if (shift)
                ui.is_screenshot_requested = true;
            else if (control)
                render_final_image(ui);
            else
                workspace.save_image(workspace.reserve_image_path(".png"), false);
            return;
        default: break;
    }
    if (!control) return;
    if (press.key == GLFW_KEY_O) show_open_dialog(ui, shift);
    if (press.key == GLFW_KEY_S) show_save_view_dialog(ui);
    if (press.key == GLFW_KEY_C) copy_command_line(ui);
    if (press.key == GLFW_KEY_Q) ui.is_quit_requested = true;
}

}  // namespace

Camera InputController::apply_fly_keys(const Workspace& workspace, const Camera& camera) {
    const auto read_key_axis = [](int positive_key, int negative_key) {
        return (ImGui::IsKeyDown(positive_key) ? 1.0 : 0.0) - (ImGui::IsKeyDown(negative_key) ? 1 : 0);
    };
    const glm::dvec3 direction{read_key_axis(GLFW_KEY_D, GLFW_KEY_A), read_key_axis(GLFW_KEY_E, GLFW_KEY_Q),
                               read_key_axis(GLFW_KEY_W, GLFW_KEY_S)};
    if (direction == glm::dvec3{0}) return camera;
    const ImGuiIO& io = ImGui::GetIO();
    const double size = workspace.scene_info.has_scene ? workspace.scene_info.framing_bounds.get_radius()
                                                       : glm::distance(camera.eye, camera.target);
    // DeltaTime is not used on the first frame of a key press, where it may include a long idle wait.
    const double seconds = is_animating_ ? std::min(io.DeltaTime, 0.2f) : 0.01;
    return translate_camera(camera,
                            glm::normalize(direction) * (0.3 * size * fly_speed_ * (io.KeyShift ? 3 : 1) * seconds));
}

void InputController::handle_mouse(Workspace& workspace, const FrameInput& input, WindowRect image_rect) {
    const ImGuiIO& io = ImGui::GetIO();
    const glm::vec2 pixels_per_point{io.DisplayFramebufferScale.x, io.DisplayFramebufferScale.y};
    const glm::vec2 position =
        (glm::vec2{io.MousePos.x, io.MousePos.y} * pixels_per_point - glm::vec2{image_rect.x, image_rect.y}) /
        glm::vec2{image_rect.size.width, image_rect.size.height};
    const glm::dvec2 motion =
        glm::vec2{io.MouseDelta.x, io.MouseDelta.y} * pixels_per_point / static_cast<float>(image_rect.size.height);
    if (drag_mode_ == DragMode::none && kernel_pointer_.handle_mouse(workspace, position, motion, image_rect.size))
        return;
    const Camera previous_camera = workspace.get_settings().camera;
    Camera camera = previous_camera;
    const double pivot_offset = workspace.get_pivot_offset();
    const auto orbit = [&](glm::dvec2 radians) {
        camera = move_about_pivot(camera, pivot_offset, std::bind_back(orbit_camera, radians));
    };

    if (drag_mode_ != DragMode::none && motion != glm::dvec2{0}) {
        const bool drag_started = !is_past_drag_threshold_ && ImGui::IsMouseDragging(drag_button_, em(0.2f));
        is_past_drag_threshold_ = is_past_drag_threshold_ || drag_started;
        // The first step includes the motion that accumulated below the drag threshold.
        const ImVec2 total_delta = ImGui::GetMouseDragDelta(drag_button_, 0);
        const glm::dvec2 step = drag_started ? glm::dvec2{glm::vec2{total_delta.x, total_delta.y} * pixels_per_point} /
                                                   (1.0 * image_rect.size.height)
                                             : motion;
        switch (is_past_drag_threshold_ ? drag_mode_ : DragMode::none) {
            case DragMode::orbit: orbit(step * orbit_radians_per_height); break;
            case DragMode::pan: camera = pan_camera(camera, step); break;
            case DragMode::look: camera = turn_camera(camera, step * look_radians_per_height); break;
            case DragMode::sun:
                adjust_setting(workspace, environment_rotation_key, static_cast<float>(200 * step.x), true);
                adjust_setting(workspace, sun_elevation_key, static_cast<float>(-100 * step.y), false);
                break;
            case DragMode::none: break;
        }
    }
    if (drag_mode_ != DragMode::none && !io.MouseDown[drag_button_]) {
        if (drag_mode_ == DragMode::orbit && !is_past_drag_threshold_)
            workspace.send_request(PickRequest{position, PickPurpose::select});
        if (drag_mode_ == DragMode::pan && drag_button_ == ImGuiMouseButton_Left && !is_past_drag_threshold_)
            workspace.send_request(PickRequest{position, PickPurpose::focus});
        drag_mode_ = DragMode::none;
    }
    for (const int button : {ImGuiMouseButton_Left, ImGuiMouseButton_Right, ImGuiMouseButton_Middle}) {
        if (drag_mode_ != DragMode::none || io.WantCaptureMouse || !ImGui::IsMouseClicked(button)) continue;
        drag_button_ = button;
        is_past_drag_threshold_ = false;
        if (button == ImGuiMouseButton_Right)
            drag_mode_ = DragMode::look;
        else if (button == ImGuiMouseButton_Middle || io.KeyShift)
            drag_mode_ = DragMode::pan;
        else if (input.is_double_click)
            workspace.send_request(PickRequest{position, PickPurpose::pivot});
        else
            drag_mode_ = io.KeyCtrl ? DragMode::sun : DragMode::orbit;
    }

    if (drag_mode_ == DragMode::look)
        fly_speed_ = std::clamp(fly_speed_ * std::pow(1.25, io.MouseWheel), 1e-3, 1e2);
    else if (io.MouseWheel != 0 && !io.WantCaptureMouse)
        camera = move_about_pivot(camera, pivot_offset, std::bind_back(zoom_camera, io.MouseWheel));

    const Camera camera_before_animation = camera;
    if (drag_mode_ == DragMode::look) camera = apply_fly_keys(workspace, camera);
    if (const float spin = workspace.get_settings().window.spin;
        spin != 0 && !workspace.is_paused && !workspace.scene_info.params.empty())
        orbit({glm::radians(spin * (is_animating_ ? std::min(io.DeltaTime, 0.2f) : 0.01)), 0});
    is_animating_ = camera != camera_before_animation;
    if (camera != previous_camera) workspace.set_camera(camera, pivot_offset);
}

void InputController::process_input(UiContext& ui, const FrameInput& input, WindowRect image_rect) {
    handle_mouse(ui.workspace, input, image_rect);
    is_animating_ = playback_.advance_time(ui.workspace) || is_animating_;
    if (drag_mode_ == DragMode::look || ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopup)) return;
    for (const KeyPress& press : input.keys) handle_key_press(ui, press);
}

}  // namespace clview::detail

#pragma once

#include "display/image_layer.h"
#include "ui/input/gui.h"
#include "ui/panels/timeline.h"
#include "ui/panels/workbench_panel.h"
#include "ui/ui_context.h"

namespace clview::detail {

// Translates the mouse and keyboard input that ImGui does not capture into camera navigation and actions.
class InputController {
public:
    // `image_rect` is the image's rectangle in the window.
    void process_input(UiContext& ui, const FrameInput& input, WindowRect image_rect);

    // Whether the camera or the model keeps moving without further input events.
    [[nodiscard]] bool is_animating() const { return is_animating_; }
    [[nodiscard]] bool is_moving_camera() const {
        return is_animating_ || (drag_mode_ != DragMode::none && is_past_drag_threshold_);
    }

private:
    enum class DragMode { none, orbit, pan, look, sun };

    void handle_mouse(Workspace& workspace, const FrameInput& input, WindowRect image_rect);
    Camera apply_fly_keys(const Workspace& workspace, const Camera& camera);

    KernelPointerInput kernel_pointer_;
    DragMode drag_mode_ = DragMode::none;
    int drag_button_ = 0;
    bool is_past_drag_threshold_ = false;  // the cursor has moved too far for a click
    double fly_speed_ = 1;
    bool is_animating_ = false;
    Playback playback_;
};

}  // namespace clview::detail

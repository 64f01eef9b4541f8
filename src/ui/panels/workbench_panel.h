// The UI for user kernels.
#pragma once

#include "display/image_layer.h"
#include "ui/ui_context.h"

namespace clview::detail {

// Returns the name of the running gallery kernel, or an empty string.
std::string get_selected_example(const Workspace& workspace);

void draw_gallery_section(UiContext& ui);

// Draws the pixel value under the cursor, watches and comparisons in the top right corner.
void draw_readouts(const UiContext& ui);

// False for the path tracer, with or without user shading functions.
bool is_user_kernel_active(const Workspace& workspace);

// Whether `setting` is specific to the current user kernel.
bool is_user_kernel_setting(const OwnedParam& setting);

// Forwards the mouse state to a user kernel, and pans and zooms the image if the kernel has no camera.
class KernelPointerInput {
public:
    // `position` is in normalised image coordinates. Returns true if the input is consumed and must not move the
    // camera.
    bool handle_mouse(Workspace& workspace, glm::vec2 position, glm::dvec2 motion, Size image_size);

private:
    PointerState last_state_;
    bool is_captured_ = false;  // a button was pressed over the image and is still down
};

// Resets view.pan and view.zoom.
void reset_pan_and_zoom(Workspace& workspace);

}  // namespace clview::detail

#pragma once

#include <future>
#include <memory>

struct GLFWwindow;

namespace clview::detail {

class DisplayDriver;

// The display driver for a GPU. It presents through a shared texture, a shared PBO or a host copy, depending on a
// sharing test on the device. The engine thread acquires `hidden_context` once the window has created it; a null
// context disables sharing.
std::shared_ptr<DisplayDriver> make_gl_display_driver(std::shared_future<GLFWwindow*> hidden_context);

}  // namespace clview::detail

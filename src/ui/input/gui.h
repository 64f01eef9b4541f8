#pragma once

#include <string>
#include <vector>

#include "display/gl_window.h"

namespace clview::detail {

struct KeyPress {
    int key = 0;  // a GLFW key; letters follow the keyboard layout
    int modifiers = 0;
};

// The input of one UI frame that ImGui's state does not expose.
struct FrameInput {
    std::vector<KeyPress> keys;  // empty while a text field has keyboard focus
    int transition_count = 0;    // key and button presses and releases
    bool is_double_click = false;
    bool needs_redraw = false;        // the window system requested a redraw
    double oldest_event_seconds = 0;  // from GlWindow::get_time_seconds
};

// The Dear ImGui context and its GLFW and OpenGL backends.
class Gui {
public:
    explicit Gui(GlWindow& window);
    Gui(const Gui&) = delete;
    Gui& operator=(const Gui&) = delete;
    ~Gui();

    // `zoom` multiplies the window's content scale. Some events may stay queued in the window for the next UI frame.
    FrameInput begin_frame(float zoom);

    // Returns whether the draw data differs from the previous UI frame's.
    bool end_frame();

    static void submit_draw_data();

private:
    FrameInput process_events();

    GlWindow& window_;
    float scale_ = 0;
    glm::vec2 mouse_position_{-1e6f};
    unsigned button_mask_ = 0;
    InputEvent last_click_{.time_seconds = -1};
    std::string draw_data_hash_;
};

}  // namespace clview::detail

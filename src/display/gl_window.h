#pragma once

#include <string>
#include <vector>

#include <glm/vec2.hpp>

#include "core/image.h"

struct GLFWwindow;

namespace clview::detail {

struct InputEvent {
    enum class Kind { move, button, wheel, key, character, redraw };

    Kind kind = Kind::redraw;
    int code = 0;  // a GLFW button or key, or a code point
    bool is_down = false;
    int modifiers = 0;
    glm::vec2 position_or_scroll{0};  // cursor position, or scroll offset
    double time_seconds = 0;          // from GlWindow::get_time_seconds
};

struct WindowOptions {
    Size size;
    bool is_exact_size = false;  // `size` is in pixels; otherwise it is multiplied by the content scale
    bool use_egl = false;        // otherwise the platform's native context API
};

// The desktop window and its OpenGL 3.3 context, which is current on the creating thread. At most one per process.
class GlWindow {
public:
    explicit GlWindow(const WindowOptions& options);
    GlWindow(const GlWindow&) = delete;
    GlWindow& operator=(const GlWindow&) = delete;
    ~GlWindow();

    [[nodiscard]] GLFWwindow* get_handle() const { return window_; }

    // A hidden context that shares objects with the window's context, for use by one other thread.
    [[nodiscard]] GLFWwindow* get_shared_context();

    // Makes the shared context current on the calling thread, and detaches it again.
    static void acquire_context(GLFWwindow* shared_context);
    static void release_context();

    [[nodiscard]] Size get_framebuffer_size() const;  // in pixels
    [[nodiscard]] Size get_unscaled_size() const;     // in the units of WindowOptions::size
    [[nodiscard]] float get_content_scale() const;
    [[nodiscard]] bool is_minimised() const;
    [[nodiscard]] bool is_close_requested() const;
    [[nodiscard]] static std::string get_renderer_name();

    [[nodiscard]] static double get_time_seconds();

    // Blocks until an event arrives, post_wake_event is called or `timeout_seconds` elapses, then appends to `events`.
    static void wait_for_events(double timeout_seconds);
    static void post_wake_event();  // thread-safe

    void set_title(const std::string& title);
    void swap_buffers();
    void hide_window();

    // Reads the back buffer.
    [[nodiscard]] ByteImage read_pixels() const;

    std::vector<InputEvent> events;          // oldest first; the consumer removes them
    std::vector<std::string> dropped_paths;  // the consumer removes them

private:
    void install_callbacks();

    GLFWwindow* window_ = nullptr;
    GLFWwindow* shared_context_ = nullptr;
    std::string title_;
};

}  // namespace clview::detail

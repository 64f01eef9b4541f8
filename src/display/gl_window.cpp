#include "display/gl_window.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include <GL/glew.h>

#include <GLFW/glfw3.h>
#include <fmt/core.h>

#include "core/error.h"

namespace clview::detail {
namespace {

std::atomic<bool> is_glfw_initialized = false;
std::atomic<int> acquired_context_count = 0;

Error make_window_error() {
    const char* cause = nullptr;
    glfwGetError(&cause);
    Error error{fmt::format("Cannot open a window: {}.", cause ? cause : "OpenGL 3.3 is not available"),
                Hint{"`clview render FILE -o image.png` needs no display."}};
    glfwTerminate();
    return error;
}

GlWindow& get_owner(GLFWwindow* window) { return *static_cast<GlWindow*>(glfwGetWindowUserPointer(window)); }

void record_event(GLFWwindow* window, InputEvent event) {
    event.time_seconds = glfwGetTime();
    get_owner(window).events.push_back(event);
}

}  // namespace

GlWindow::GlWindow(const WindowOptions& options) {
    if (!glfwInit()) throw make_window_error();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_CONTEXT_CREATION_API, options.use_egl ? GLFW_EGL_CONTEXT_API : GLFW_NATIVE_CONTEXT_API);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, !options.is_exact_size);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "clview");
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "clview");
    window_ = glfwCreateWindow(options.size.width, options.size.height, "clview", nullptr, nullptr);
    if (!window_) throw make_window_error();
    glfwMakeContextCurrent(window_);
    glewExperimental = GL_TRUE;
    // Under EGL, GLEW loads the GL functions and then fails on the GLX ones, which are not needed.
    if (const GLenum status = glewInit(); status != GLEW_OK && status != GLEW_ERROR_NO_GLX_DISPLAY)
        throw make_window_error();
    glfwSwapInterval(1);
    install_callbacks();
    is_glfw_initialized = true;
}

GlWindow::~GlWindow() {
    is_glfw_initialized = false;
    // GLFW forbids termination while another thread has a current context, as one blocked in a kernel does. The process
    // exits next in that case.
    if (acquired_context_count == 0) glfwTerminate();
}

void GlWindow::install_callbacks() {
    using Kind = InputEvent::Kind;
    glfwSetWindowUserPointer(window_, this);
    glfwSetCursorPosCallback(window_, [](GLFWwindow* w, double x, double y) {
        record_event(w, {.kind = Kind::move, .position_or_scroll = {x, y}});
    });
    glfwSetScrollCallback(window_, [](GLFWwindow* w, double x, double y) {
        record_event(w, {.kind = Kind::wheel, .position_or_scroll = {x, y}});
    });
    glfwSetMouseButtonCallback(window_, [](GLFWwindow* w, int button, int action, int modifiers) {
        record_event(w, {Kind::button, button, action == GLFW_PRESS, modifiers});
    });
    glfwSetKeyCallback(window_, [](GLFWwindow* w, int key, int /*scancode*/, int action, int modifiers) {
        if (action != GLFW_REPEAT && key != GLFW_KEY_UNKNOWN)
            record_event(w, {Kind::key, key, action == GLFW_PRESS, modifiers});
    });
    glfwSetCharCallback(
        window_, [](GLFWwindow* w, unsigned code) { record_event(w, {Kind::character, static_cast<int>(code)}); });
    glfwSetWindowRefreshCallback(window_, [](GLFWwindow* w) { record_event(w, {}); });
    glfwSetFramebufferSizeCallback(window_, [](GLFWwindow* w, int, int) { record_event(w, {}); });
    glfwSetWindowContentScaleCallback(window_, [](GLFWwindow* w, float, float) { record_event(w, {}); });
    glfwSetDropCallback(window_, [](GLFWwindow* w, int count, const char** paths) {
        get_owner(w).dropped_paths.assign(paths, paths + count);
    });
}

GLFWwindow* GlWindow::get_shared_context() {
    if (!shared_context_) {
        glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
        shared_context_ = glfwCreateWindow(1, 1, "", nullptr, window_);
    }
    return shared_context_;
}

void GlWindow::acquire_context(GLFWwindow* shared_context) {
    ++acquired_context_count;
    glfwMakeContextCurrent(shared_context);
}

void GlWindow::release_context() {
    glfwMakeContextCurrent(nullptr);
    --acquired_context_count;
}

Size GlWindow::get_framebuffer_size() const {
    Size pixels;
    glfwGetFramebufferSize(window_, &pixels.width, &pixels.height);
    return {std::max(pixels.width, 1), std::max(pixels.height, 1)};
}

Size GlWindow::get_unscaled_size() const {
    const auto remove_scale = [this](int pixels) {
        return static_cast<int>(std::lround(static_cast<float>(pixels) / get_content_scale()));
    };
    return {remove_scale(get_framebuffer_size().width), remove_scale(get_framebuffer_size().height)};
}

double GlWindow::get_time_seconds() { return glfwGetTime(); }

void GlWindow::hide_window() { glfwHideWindow(window_); }

float GlWindow::get_content_scale() const {
    float factor = 1;
    glfwGetWindowContentScale(window_, &factor, nullptr);
    return factor;
}

bool GlWindow::is_minimised() const {
    return glfwGetWindowAttrib(window_, GLFW_ICONIFIED) || !glfwGetWindowAttrib(window_, GLFW_VISIBLE);
}

bool GlWindow::is_close_requested() const { return glfwWindowShouldClose(window_); }

std::string GlWindow::get_renderer_name() { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }

void GlWindow::wait_for_events(double timeout_seconds) {
    if (timeout_seconds > 0)
        glfwWaitEventsTimeout(timeout_seconds);
    else
        glfwPollEvents();
}

void GlWindow::post_wake_event() {
    if (is_glfw_initialized) glfwPostEmptyEvent();
}

void GlWindow::set_title(const std::string& title) {
    if (title == title_) return;
    title_ = title;
    glfwSetWindowTitle(window_, title.c_str());
}

void GlWindow::swap_buffers() { glfwSwapBuffers(window_); }

ByteImage GlWindow::read_pixels() const {
    ByteImage image{get_framebuffer_size()};
    const auto [width, height] = image.size;
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
    for (int y = 0; y < height / 2; ++y)
        std::swap_ranges(&image.at(0, y), &image.at(0, y) + width, &image.at(0, height - 1 - y));
    for (glm::u8vec4& pixel : image.pixels) pixel.a = 255;
    return image;
}

}  // namespace clview::detail

#include "ui/input/gui.h"

#include <cctype>
#include <utility>

#include <GL/glew.h>

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>
#include <glm/geometric.hpp>

#include "core/hash.h"
#include "ui/widgets/theme.h"

namespace clview::detail {
namespace {

// Maps a GLFW key, which names a position on a US keyboard, to the key of the current layout.
int translate_key(int key) {
    if (key >= GLFW_KEY_KP_0 && key <= GLFW_KEY_KP_9) return key - GLFW_KEY_KP_0 + GLFW_KEY_0;
    const char* name = glfwGetKeyName(key, 0);
    return name && name[0] >= 'a' && name[0] <= 'z' ? std::toupper(name[0]) : key;
}

}  // namespace

Gui::Gui(GlWindow& window) : window_{window} {
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(window.get_handle(), false);
    ImGui_ImplOpenGL3_Init("#version 330 core");
}

Gui::~Gui() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
}

// ImGui samples the input state once per frame, so a press and release within one slow frame would be lost. Each UI
// frame therefore consumes events only up to the first button or key event.
FrameInput Gui::process_events() {
    using Kind = InputEvent::Kind;
    ImGuiIO& io = ImGui::GetIO();
    FrameInput input{.oldest_event_seconds =
                         window_.events.empty() ? GlWindow::get_time_seconds() : window_.events.front().time_seconds};
    bool moved = false;
    auto event = window_.events.begin();
    bool has_transition = false;
    for (; !has_transition && event != window_.events.end(); ++event) {
        // a widget must be hovered for one frame before it accepts a click
        if (event->kind == Kind::button && moved) break;
        switch (event->kind) {
            case Kind::move:
                mouse_position_ = event->position_or_scroll;
                moved = true;
                break;
            case Kind::wheel: io.MouseWheel += event->position_or_scroll.y; break;
            case Kind::character: io.AddInputCharacter(event->code); break;
            case Kind::redraw: input.needs_redraw = true; break;
            case Kind::button:
                button_mask_ = (button_mask_ & ~(1U << event->code)) | (event->is_down ? 1U << event->code : 0);
                if (event->is_down && event->code == GLFW_MOUSE_BUTTON_LEFT) {
                    input.is_double_click = event->time_seconds - last_click_.time_seconds < 0.4 &&
                                            glm::distance(mouse_position_, last_click_.position_or_scroll) < 5 * scale_;
                    last_click_ = {.position_or_scroll = mouse_position_,
                                   .time_seconds = input.is_double_click ? -1 : event->time_seconds};
                }
                has_transition = true;
                break;
            case Kind::key:
                ImGui_ImplGlfw_KeyCallback(window_.get_handle(), event->code, 0,
                                           event->is_down ? GLFW_PRESS : GLFW_RELEASE, event->modifiers);
                if (event->is_down && !io.WantTextInput)
                    input.keys.push_back({translate_key(event->code), event->modifiers});
                has_transition = true;
                break;
        }
    }
    input.transition_count = has_transition ? 1 : 0;
    window_.events.erase(window_.events.begin(), event);
    io.MousePos = {mouse_position_.x, mouse_position_.y};
    for (int button = 0; button < ImGuiMouseButton_COUNT; ++button)
        io.MouseDown[button] = (button_mask_ >> button & 1) != 0;
    return input;
}

FrameInput Gui::begin_frame(float zoom) {
    ImGui_ImplGlfw_NewFrame();
    // Where window coordinates are in points, so are ImGui's, and only the font is rasterised at the framebuffer scale.
    const float pixels_per_point = std::max(ImGui::GetIO().DisplayFramebufferScale.x, 1.0f);
    if (const float scale = window_.get_content_scale() * zoom / pixels_per_point; scale != scale_) {
        apply_theme(scale, pixels_per_point);
        if (scale_ != 0) {
            ImGui_ImplOpenGL3_DestroyFontsTexture();
            ImGui_ImplOpenGL3_CreateFontsTexture();
        }
        scale_ = scale;
    }
    ImGui_ImplOpenGL3_NewFrame();
    FrameInput input = process_events();
    ImGui::NewFrame();
    return input;
}

bool Gui::end_frame() {
    ImGui::Render();
    const ImDrawData& data = *ImGui::GetDrawData();
    std::string draw_data_hash;
    for (int list = 0; list < data.CmdListsCount; ++list) {
        const auto& vertices = data.CmdLists[list]->VtxBuffer;
        draw_data_hash += compute_content_hash(
            {reinterpret_cast<const char*>(vertices.Data), static_cast<size_t>(vertices.size_in_bytes())});
    }
    return std::exchange(draw_data_hash_, draw_data_hash) != draw_data_hash;
}

void Gui::submit_draw_data() { ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData()); }

}  // namespace clview::detail

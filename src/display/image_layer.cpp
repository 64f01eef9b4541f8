#include "display/image_layer.h"

#include <array>
#include <utility>

#include <GL/glew.h>

#include "core/embedded.h"
#include "core/error.h"

namespace clview::detail {
namespace {

constexpr double fade_seconds = 0.18;

void attach_shader(GLuint program, GLenum kind, std::string_view path) {
    const std::string_view source = get_embedded_files().at(path);
    const char* text = source.data();
    const auto length = static_cast<GLint>(source.size());
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &text, &length);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

GLuint link_image_program() {
    const GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, "shaders/image.vert");
    attach_shader(program, GL_FRAGMENT_SHADER, "shaders/image.frag");
    glLinkProgram(program);
    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked) return program;
    std::array<char, 2048> log{};
    glGetProgramInfoLog(program, log.size(), nullptr, log.data());
    throw Error{std::string{"Cannot link shaders/image.vert and shaders/image.frag: "} + log.data()};
}

}  // namespace

ImageLayer::ImageLayer() : program_{link_image_program()} {
    glGenVertexArrays(1, &vertex_array_);
    glGenFramebuffers(1, &framebuffer_);
    glGenTextures(1, &upload_texture_.name);
    glGenTextures(1, &fade_texture_.name);
}

ImageLayer::~ImageLayer() {
    glDeleteSync(draw_fence_);
    glDeleteTextures(1, &fade_texture_.name);
    glDeleteTextures(1, &upload_texture_.name);
    glDeleteFramebuffers(1, &framebuffer_);
    glDeleteVertexArrays(1, &vertex_array_);
    glDeleteProgram(program_);
}

// Leaves `texture` bound.
void ImageLayer::resize_texture(Texture& texture, Size size) {
    glBindTexture(GL_TEXTURE_2D, texture.name);
    if (size == texture.size) return;
    texture.size = texture.capacity = size;
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size.width, size.height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    set_image_sampling();
}

void ImageLayer::copy_current_texture(Texture& target) {
    resize_texture(target, current_texture_.size);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, current_texture_.name, 0);
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, current_texture_.size.width, current_texture_.size.height);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 0, 0);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    glFinish();
}

// Unlike glFinish, a fence after the last draw does not also wait for that frame's buffer swap.
void ImageLayer::wait_for_draw_fence() {
    if (draw_fence_) glClientWaitSync(draw_fence_, GL_SYNC_FLUSH_COMMANDS_BIT, GL_TIMEOUT_IGNORED);
}

std::vector<int> ImageLayer::set_frame(const Frame& frame) {
    if (frame.is_reduced) {
        fade_timer_.reset();
    } else if (is_reduced_) {
        copy_current_texture(fade_texture_);
        fade_timer_.emplace();
    }
    is_reduced_ = frame.is_reduced;

    std::vector<int> released_slots;
    if (held_slot_) {
        wait_for_draw_fence();
        released_slots.push_back(*std::exchange(held_slot_, std::nullopt));
    }
    if (frame.interop == Interop::texture) {
        current_texture_ = {frame.gl_name, frame.size, frame.capacity};
        held_slot_ = frame.slot;
        return released_slots;
    }
    resize_texture(upload_texture_, frame.size);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, frame.gl_name);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, frame.size.width, frame.size.height, GL_RGBA, GL_UNSIGNED_BYTE,
                    frame.pixels);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    current_texture_ = upload_texture_;
    if (frame.interop == Interop::pbo) {
        held_slot_ = frame.slot;  // the upload is asynchronous
        insert_draw_fence();
    } else {
        released_slots.push_back(frame.slot);
    }
    return released_slots;
}

void ImageLayer::insert_draw_fence() {
    glDeleteSync(draw_fence_);
    draw_fence_ = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
}

void ImageLayer::detach_from_slot() {
    if (current_texture_.name != 0 && current_texture_.name != upload_texture_.name) {
        copy_current_texture(upload_texture_);
        current_texture_ = upload_texture_;
    }
    wait_for_draw_fence();
    held_slot_.reset();
}

void ImageLayer::draw_texture(const Texture& texture, float opacity) const {
    const glm::vec2 size{texture.size.width, texture.size.height};
    const glm::vec2 capacity{texture.capacity.width, texture.capacity.height};
    const glm::vec2 uv_scale = size / capacity;
    const glm::vec2 last_texel = (size - 0.5f) / capacity;
    glBindTexture(GL_TEXTURE_2D, texture.name);
    glUniform2f(glGetUniformLocation(program_, "uv_scale"), uv_scale.x, uv_scale.y);
    glUniform2f(glGetUniformLocation(program_, "last_texel"), last_texel.x, last_texel.y);
    glUniform1f(glGetUniformLocation(program_, "opacity"), opacity);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

void ImageLayer::draw_image(Size window_size, WindowRect rect) {
    if (current_texture_.name == 0 || rect.size != window_size) {
        glClearColor(0.055f, 0.06f, 0.07f, 1);
        glClear(GL_COLOR_BUFFER_BIT);
    }
    if (current_texture_.name == 0) return;
    glViewport(rect.x, window_size.height - rect.y - rect.size.height, rect.size.width, rect.size.height);
    glUseProgram(program_);
    glBindVertexArray(vertex_array_);
    draw_texture(current_texture_, 1);
    if (fade_timer_ && fade_timer_->get_elapsed_seconds() >= fade_seconds) fade_timer_.reset();
    if (fade_timer_) {
        glEnable(GL_BLEND);
        glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
        draw_texture(fade_texture_, static_cast<float>(1 - fade_timer_->get_elapsed_seconds() / fade_seconds));
        glDisable(GL_BLEND);
    }
    insert_draw_fence();
}

void set_image_sampling() {
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

}  // namespace clview::detail

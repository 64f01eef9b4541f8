#pragma once

#include <optional>
#include <vector>

#include "core/clock.h"
#include "session/messages.h"

struct __GLsync;

namespace clview::detail {

// A rectangle in pixels, with the origin at the window's top left.
struct WindowRect {
    int x = 0;
    int y = 0;
    Size size;
};

// Sets linear filtering and edge clamping on the bound texture.
void set_image_sampling();

// Draws the engine's latest frame. The window's GL context must be current.
class ImageLayer {
public:
    ImageLayer();
    ImageLayer(const ImageLayer&) = delete;
    ImageLayer& operator=(const ImageLayer&) = delete;
    ~ImageLayer();

    // Makes `frame` the current frame. Returns the indices of the slots that GL no longer uses.
    std::vector<int> set_frame(const Frame& frame);

    // Copies the current frame out of its slot. Call before the engine is destroyed.
    void detach_from_slot();

    // Clears the window and draws the current frame stretched over `rect`.
    void draw_image(Size window_size, WindowRect rect);

    // Whether a cross-fade from the last reduced frame to the full-quality one is running, which needs continuous
    // redraws.
    [[nodiscard]] bool is_fading() const { return fade_timer_.has_value(); }

private:
    struct Texture {
        u32 name = 0;
        Size size;      // of the frame
        Size capacity;  // of the allocation
    };

    static void resize_texture(Texture& texture, Size size);
    void copy_current_texture(Texture& target);
    void draw_texture(const Texture& texture, float opacity) const;
    void insert_draw_fence();
    void wait_for_draw_fence();

    u32 program_ = 0;
    u32 vertex_array_ = 0;
    u32 framebuffer_ = 0;
    Texture upload_texture_;
    Texture fade_texture_;
    Texture current_texture_;  // upload_texture_, or a slot's texture
    bool is_reduced_ = false;
    std::optional<int> held_slot_;
    std::optional<Stopwatch> fade_timer_;
    __GLsync* draw_fence_ = nullptr;
};

}  // namespace clview::detail

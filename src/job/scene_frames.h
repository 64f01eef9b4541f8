#pragma once

#include "render/engine.h"

namespace clview::detail {

// The frames of an animation or a turntable, according to the render.* settings. Each frame depends only on its number,
// so frames can be rendered in any order.
class SceneFrames {
public:
    // The engine must be ready.
    explicit SceneFrames(const Engine& engine);

    [[nodiscard]] bool is_animated() const { return has_clip_ || turntable_seconds_ > 0; }
    [[nodiscard]] int get_first_frame() const { return first_frame_; }
    [[nodiscard]] int get_last_frame() const { return last_frame_; }
    [[nodiscard]] double get_frame_rate() const { return frame_rate_; }

    // Returns the values that render `frame` as a still image.
    [[nodiscard]] Values get_frame_values(int frame) const;

private:
    Values values_;
    Camera camera_;
    double environment_degrees_;
    double start_seconds_;
    double turntable_seconds_;
    double frame_rate_;
    bool has_clip_ = false;
    int first_frame_ = 0;
    int last_frame_ = 0;
};

}  // namespace clview::detail

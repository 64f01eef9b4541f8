// Frames a model in the part of the window that the panel does not cover.
#pragma once

#include "session/messages.h"

namespace clview::detail {

class Engine;

// The camera is translated to the left, so the camera settings alone reproduce the image.
struct FramedCamera {
    Camera camera;
    double pivot_offset = 0;  // from the target to the model's centre, along the camera's right axis, over its distance
};

// `camera`, translated so that `bounds` fill the uncovered part of `viewport` at its field of view. If that part is
// narrower than a tenth of the viewport, the whole viewport is used.
FramedCamera frame_in_viewport(const Bounds& bounds, const Camera& camera, const FramingViewport& viewport);

// Keeps an engine's default camera framed in a window's viewport.
class DefaultFraming {
public:
    // Frames the scene if `epoch`, the files or the scene's camera have changed, or if the viewport was resized while
    // the camera is at its default. Hiding the panel alone does not move the camera. Returns whether the default camera
    // was set. `engine` must have a loaded scene.
    bool update_camera(Engine& engine, const FramingViewport& viewport, u32 epoch);

    [[nodiscard]] double get_pivot_offset() const { return pivot_offset_; }

private:
    struct SceneIdentity {
        u32 epoch = 0;
        std::vector<std::string> files;
        Camera scene_camera;

        bool operator==(const SceneIdentity&) const = default;
    };

    std::optional<SceneIdentity> framed_scene_;
    Size framed_size_;
    std::optional<Camera> camera_;
    double pivot_offset_ = 0;
};

}  // namespace clview::detail

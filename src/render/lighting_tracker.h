#pragma once

#include "render/renderer.h"

namespace clview::detail {

// Tracks whether the scene's lighting has changed since the last frame. If not, the denoiser's history and the path
// guiding grid remain valid.
class LightingTracker {
public:
    void apply_settings(const Values& values, const LoadedScene& loaded_scene);

    // Starts a frame, and returns whether the lighting is that of the previous frame.
    bool begin_frame();

private:
    Values values_;
    std::weak_ptr<const EditedScene> scene_;
    std::weak_ptr<const DeviceEnvironment> environment_;
    bool unchanged_ = false;
};

}  // namespace clview::detail

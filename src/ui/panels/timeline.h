#pragma once

#include "ui/ui_context.h"

namespace clview::detail {

// Plays a model's animation in a loop, in real time.
class Playback {
public:
    // Updates the animation time. Returns whether the animation is playing.
    bool advance_time(Workspace& workspace);

private:
    Stopwatch playback_timer_;
    double start_seconds_ = 0;
    std::optional<double> last_set_seconds_;  // any other animation time was set by the user
};

bool is_playing_animation(const Workspace& workspace);
void toggle_playback(Workspace& workspace);

// Pauses the model's animation and a user kernel's time, and advances both by one frame.
void step_one_frame(Workspace& workspace);

// Draws the play button, clip selector and time slider, if the model is animated. Returns the height that they and the
// progress card occupy at the bottom of the window.
float draw_timeline(UiContext& ui, float progress_height);

}  // namespace clview::detail

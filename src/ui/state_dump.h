#pragma once

#include "ui/ui_context.h"

namespace clview::detail {

struct UiFrameState {
    Size image_size;
    u64 transition_count = 0;  // key and button presses and releases handled so far
    bool is_drawn = false;     // all events are handled and the screen is up to date
    u64 message_count = 0;     // logged so far
};

// If $CLVIEW_UI_STATE is set, writes the UI state and the widget positions to that file as JSON. Tests and scripts that
// drive the window poll it, and so need no sleeps or fixed coordinates.
void dump_state(const UiContext& ui, const UiFrameState& frame_state);

}  // namespace clview::detail

#pragma once

#include "ui/ui_context.h"

namespace clview::detail {

// Draws everything on top of the image: progress, timeline, messages, readouts, help, confirmations and the file
// dialog.
void draw_overlays(UiContext& ui);

}  // namespace clview::detail

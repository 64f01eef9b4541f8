#pragma once

#include <imgui.h>

#include "ui/workspace.h"

namespace clview::detail {

// Draws the prompt to restore recovered edits, if there are any, with the centre of its top edge at `anchor`.
void draw_unsaved_edits_card(Workspace& workspace, ImVec2 anchor);

}  // namespace clview::detail

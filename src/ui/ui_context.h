#pragma once

#include <string>

#include "ui/frame_statistics.h"
#include "ui/preferences.h"
#include "ui/widgets/file_dialog.h"
#include "ui/workspace.h"

namespace clview::detail {

// The state that panels and input handlers share.
struct UiContext {
    Workspace& workspace;
    Preferences& preferences;
    const FrameStatistics& frame_statistics;
    std::string gl_renderer;
    FileDialog file_dialog;
    bool is_help_visible = false;
    bool is_screenshot_requested = false;  // taken after the UI has been drawn
    bool is_quit_requested = false;
    int capture_format = 0;  // index into capture_extensions
};

}  // namespace clview::detail

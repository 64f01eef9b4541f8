#pragma once

#include <functional>
#include <optional>

#include "core/file.h"
#include "session/messages.h"

namespace clview::detail {

struct ViewerOptions {
    SessionOptions session;
    std::string view_to_open;  // a saved view that needs the user's confirmation
    std::optional<Size> size;  // defaults to the size in the preferences
    bool use_egl = false;
    u64 frame_limit = 0;  // 0 for no limit
    fs::path screenshot_path;
    fs::path statistics_path;
    std::function<void(std::string_view)> log;
};

// Runs the window until it closes, and returns the exit status.
int run_viewer(const ViewerOptions& options);

}  // namespace clview::detail

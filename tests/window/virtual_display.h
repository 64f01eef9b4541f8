// An Xvfb server, started on first use and shared by all tests, and desktop operations that xdotool lacks.
#pragma once

#include <string>
#include <vector>

#include "core/file.h"

namespace clview::detail {

// Returns "DISPLAY=:N".
std::string get_display_variable();

// Returns xdotool's standard output.
std::string run_xdotool(const std::vector<std::string>& arguments);

// Drops `paths` on `window` through the XDND protocol.
void drop_files(unsigned long window, const std::vector<fs::path>& paths);

// Applies to windows opened later. A `dpi` of 96 is a content scale of 1.
void set_desktop_dpi(int dpi);

}  // namespace clview::detail

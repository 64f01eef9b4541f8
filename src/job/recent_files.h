#pragma once

#include <string>
#include <vector>

#include "core/file.h"
#include "settings/view.h"

namespace clview::detail {

// Returns $XDG_CONFIG_HOME/clview, which may not exist.
fs::path get_config_directory();

// Returns the recently opened paths, newest first.
std::vector<std::string> load_recent_files();

// Moves `paths` to the front of the list. I/O errors are ignored.
void add_recent_files(const std::vector<std::string>& paths);

}  // namespace clview::detail

#pragma once

#include "core/file.h"

namespace clview::detail {

// Creates `directory` with a small fixture for each input file of the manual's commands, and models/ in its parent.
void copy_fixtures(const fs::path& directory);

}  // namespace clview::detail

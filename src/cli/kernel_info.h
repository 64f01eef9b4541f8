#pragma once

#include "core/file.h"
#include "core/json.h"

namespace clview::detail {

// Returns the properties that `clview info` prints for a kernel file. Builds the file, but launches no kernel.
Json describe_kernel_file(const fs::path& path);

}  // namespace clview::detail

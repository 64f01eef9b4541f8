#pragma once

#include "io/model/load_context.h"

namespace clview::detail {

// Loads `frames` as one clip. The first and current frames stay in memory, and the next two are prefetched.
Model load_mesh_sequence(std::vector<fs::path> frames, const LoadOptions& options);

}  // namespace clview::detail

// Renders one image to a file, with checkpointing.
#pragma once

#include "job/render_job.h"

namespace clview::detail {

// Renders and writes the image of a ready engine, and logs the result. Keeps a checkpoint unless options.input_film is
// set. After a stop request, writes the partial image, which never replaces a finished one, and returns false.
// `statistics_path` may be empty.
bool render_still(Engine& engine, const fs::path& output, const fs::path& statistics_path, RenderJobOptions options,
                  const JobCallbacks& callbacks);

}  // namespace clview::detail

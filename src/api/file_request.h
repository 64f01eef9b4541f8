#pragma once

#include <clview/renderer.h>

#include "job/file_render.h"

namespace clview::detail {

// Combines the inputs and values of `view` with the outputs of `options`. Throws if an option is invalid.
FileRenderRequest make_file_render_request(ViewOptions view, const FileOptions& options);

}  // namespace clview::detail

// Lists the files that rendering a view reads.
#pragma once

#include "core/file.h"
#include "settings/view.h"

namespace clview::detail {

// Models with their referenced files, kernels with their includes, each frame of a sequence, arrays and environment
// images. Some may not exist. It parses the models and kernels, but starts no thread.
std::vector<fs::path> list_input_files(const View& view);

// The images, videos, arrays and environment images of a view, loaded from `view_file`, that lie outside that file's
// directory tree. Empty for a PNG, whose view holds no paths.
std::vector<fs::path> list_external_files(const View& view, const fs::path& view_file);

}  // namespace clview::detail

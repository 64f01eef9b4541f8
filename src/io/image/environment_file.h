#pragma once

#include <string>

#include "core/file.h"
#include "scene/procedural_environment.h"

namespace clview::detail {

// `source` is "none", "studio", "sky", a radiance as R,G,B or one number, an equirectangular image in any format, or a
// directory with the six faces of a cube map. All texels of the result are finite and non-negative. Throws Error.
Environment load_environment(const std::string& source, SunPosition sun = {});

// The files that load_environment reads for `source`.
std::vector<fs::path> list_environment_files(const std::string& source);

}  // namespace clview::detail

// The built-in example kernels, embedded from kernels/gallery.
#pragma once

#include <string>
#include <vector>

#include "compute/source.h"

namespace clview::detail {

// "blur", "mandelbox", ...
const std::vector<std::string>& get_gallery_names();

SourceFile get_gallery_source(const std::string& name);

// Writes the example to NAME.cl in `directory`, or to NAME-2.cl and so on if that exists. Never overwrites a file.
fs::path copy_from_gallery(const std::string& name, const fs::path& directory);

}  // namespace clview::detail

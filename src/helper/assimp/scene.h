#pragma once

#include "io/model/assimp/import.h"

namespace clview::detail {

// Imports `path` in this process. Throws Error.
ImportedScene import_with_assimp(const fs::path& path);

}  // namespace clview::detail

// Rewrites the entries of a ZIP archive with libarchive, which is loaded on the first call.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/file.h"

namespace clview::detail {

using ZipEntryTransform = std::function<void(const fs::path& name, std::string& contents)>;

// An uncompressed copy of the archive `bytes`, with `transform` applied to each entry. Null if `bytes` is malformed.
// Sets the process's LC_CTYPE, so it is for the importer process only.
std::optional<std::string> transform_zip_entries(std::string_view bytes, const ZipEntryTransform& transform);

}  // namespace clview::detail

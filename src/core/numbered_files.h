// File name patterns such as frame%04d.png, in which %d is the frame number.
#pragma once

#include <optional>
#include <vector>

#include "core/file.h"

namespace clview::detail {

// Substitutes `number` for the %d in `pattern`. Empty if there is no %d, or if the extension is not that of an image or
// a film file: multi-frame outputs are never numbered.
fs::path make_numbered_path(const fs::path& pattern, int number);

// The inverse of make_numbered_path(), or std::nullopt if `file_name` does not match.
std::optional<int> parse_frame_number(const fs::path& pattern, const std::string& file_name);

// The existing files that match `pattern`, sorted by number. Empty if it has no %d.
std::vector<fs::path> list_numbered_files(const fs::path& pattern);

}  // namespace clview::detail

// Files that a model or a saved view reads from outside its own directory tree. Their contents can end up in an image
// that the user shares, so they are reported.
#pragma once

#include <optional>
#include <span>

#include "core/file.h"

namespace clview::detail {

// The canonical path of `file` if it exists and lies outside the directory tree that contains `owner`.
std::optional<fs::path> resolve_if_external(const fs::path& file, const fs::path& owner);

// The log message for a non-empty list. `subject` begins the sentence.
std::string describe_external_files(std::string_view subject, std::span<const fs::path> files);

}  // namespace clview::detail

#pragma once

#include <algorithm>

#include "core/file.h"
#include "support/directories.h"

namespace clview::detail {

// Where a TestWindow stores its unsaved edits.
inline fs::path get_store_directory() { return get_scratch_directory() / "state" / "clview" / "unsaved-edits"; }

inline std::ptrdiff_t count_edit_records() {
    return std::ranges::count(fs::directory_iterator{get_store_directory()}, ".json", get_lower_extension);
}

}  // namespace clview::detail

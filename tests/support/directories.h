#pragma once

#include <gtest/gtest.h>

#include "core/file.h"

namespace clview::detail {

fs::path get_source_directory();
fs::path get_build_directory();

// The public test data, in shared/ next to the source tree.
fs::path get_shared_directory();

#define SKIP_WITHOUT_SHARED_FILES() \
    if (!fs::exists(get_shared_directory() / "data")) GTEST_SKIP() << get_shared_directory() << " is missing"

// A directory private to the running test. It is cleared on first use, and kept afterwards for diagnosis.
fs::path get_scratch_directory();

}  // namespace clview::detail

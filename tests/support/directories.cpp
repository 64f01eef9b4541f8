#include "support/directories.h"

#include <set>

namespace clview::detail {

fs::path get_source_directory() { return CLVIEW_SOURCE_DIR; }
fs::path get_build_directory() { return CLVIEW_BUILD_DIR; }
fs::path get_shared_directory() { return get_source_directory().parent_path() / "shared"; }

fs::path get_scratch_directory() {
    static std::set<fs::path> cleared;
    const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
    fs::path directory = get_build_directory() / "scratch" / test.test_suite_name() / test.name();
    if (cleared.insert(directory).second) fs::remove_all(directory);
    fs::create_directories(directory);
    return directory;
}

}  // namespace clview::detail

#include "support/program.h"

namespace clview::detail {
namespace {

TEST(HelperExecutable, IsFoundInLibexecAndNamedWhenMissing) {
    const fs::path prefix = fs::canonical(get_scratch_directory());
    fs::create_directories(prefix / "bin");
    fs::create_directories(prefix / "libexec/clview");
    fs::copy_file(get_clview_executable(), prefix / "bin/clview");
    const std::vector<std::string> command{prefix / "bin/clview", "devices", "--check"};

    const ProcessResult missing = RunningProgram{command}.wait_for_exit();
    EXPECT_EQ(missing.status, 1);
    EXPECT_THAT(missing.err, testing::HasSubstr((prefix / "bin/clview-helper").string()));
    EXPECT_THAT(missing.err, testing::HasSubstr((prefix / "libexec/clview/clview-helper").string()));

    fs::copy_file(get_build_directory() / "clview-helper", prefix / "libexec/clview/clview-helper");
    const ProcessResult installed = RunningProgram{command}.wait_for_exit();
    EXPECT_EQ(installed.status, 0) << installed.err;
}

}  // namespace
}  // namespace clview::detail

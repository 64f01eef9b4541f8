#include <gmock/gmock.h>

#include "support/program.h"

namespace clview::detail {
namespace {

using testing::HasSubstr;

TEST(CommandLine, PrintsHelpAndVersion) {
    const ProcessResult help = run_clview({"--help"});
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, HasSubstr("Usage: clview"));
    EXPECT_THAT(run_clview({"--version"}).out, testing::StartsWith("clview 0."));
}

TEST(CommandLine, SuggestsTheNearestOption) {
    const ProcessResult result = run_clview({"--hlep"});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("Unknown option '--hlep'"));
    EXPECT_THAT(result.err, HasSubstr("'--help'"));
}

}  // namespace
}  // namespace clview::detail

#include "session/restart_policy.h"

#include <gtest/gtest.h>

namespace clview::detail {
namespace {

TEST(RestartPolicy, StopsAfterFiveConsecutiveEarlyFailures) {
    RestartPolicy policy;
    for (int failure = 0; failure < 5; ++failure)
        EXPECT_EQ(policy.record_failure(false, 1), RestartAction::restart_halted) << failure;
    EXPECT_EQ(policy.record_failure(false, 1), RestartAction::stop);
    EXPECT_EQ(policy.record_failure(false, 5), RestartAction::restart_halted) << "a longer run resets the count";
}

TEST(RestartPolicy, RepeatedDeviceLossResumesOnlyAfterLongRun) {
    RestartPolicy policy;
    EXPECT_EQ(policy.record_failure(true, 1), RestartAction::resume);
    EXPECT_EQ(policy.record_failure(true, 1), RestartAction::restart_halted);
    EXPECT_EQ(policy.record_failure(true, 11), RestartAction::resume);
}

}  // namespace
}  // namespace clview::detail

#include "job/stop_criteria.h"

#include <gtest/gtest.h>

#include "core/error.h"

namespace clview::detail {
namespace {

TEST(StopCriteria, DefaultSampleCountAppliesOnlyWithoutOtherLimits) {
    EXPECT_EQ(parse_stop_criteria({}), (StopCriteria{.samples = default_render_samples}));
    EXPECT_EQ(parse_stop_criteria({{"render.seconds", "2"}}), (StopCriteria{max_samples, 2, 0}));
    EXPECT_EQ(parse_stop_criteria({{"render.noise", "0.25"}}), (StopCriteria{max_samples, 0, 0.25F}));
}

TEST(StopCriteria, ExplicitSampleCountCombinesWithOtherLimits) {
    EXPECT_EQ(parse_stop_criteria({{"render.samples", "7"}, {"render.seconds", "2"}, {"render.noise", "0.25"}}),
              (StopCriteria{7, 2, 0.25F}));
}

TEST(StopCriteria, RejectsInvalidValue) { EXPECT_THROW(parse_stop_criteria({{"render.samples", "many"}}), UsageError); }

TEST(StopCriteria, TimeLimitStopsAtNearestSample) {
    const StopCriteria criteria{.seconds = 10};
    EXPECT_FALSE(criteria.is_time_limit_reached(8.8, 4));  // the next sample ends at 11 s, which is nearer
    EXPECT_TRUE(criteria.is_time_limit_reached(9, 4));     // the next sample ends at 11.25 s
    EXPECT_FALSE(criteria.is_time_limit_reached(9.9, 1000));
    EXPECT_TRUE(criteria.is_time_limit_reached(10, 1000));
}

TEST(StopCriteria, TimeLimitRequiresLimitAndFirstSample) {
    EXPECT_FALSE(StopCriteria{.seconds = 1}.is_time_limit_reached(100, 0));
    EXPECT_FALSE(StopCriteria{}.is_time_limit_reached(100, 5));
}

TEST(StopCriteria, ShardNoiseScalesWithSquareRootOfShardCount) {
    EXPECT_EQ(StopCriteria{.noise = 0.25F}.get_shard_noise(1), 0.25);
    EXPECT_EQ(StopCriteria{.noise = 0.25F}.get_shard_noise(16), 1);
}

TEST(StopCriteria, IncludesOnlyRendersThatStopNoLater) {
    const StopCriteria criteria{100, 10, 0.02F};
    EXPECT_TRUE(criteria.includes(criteria));
    for (const StopCriteria& shorter : {StopCriteria{99, 10, 0.02F}, {100, 9, 0.02F}, {100, 10, 0.03F}}) {
        EXPECT_TRUE(criteria.includes(shorter));
        EXPECT_FALSE(shorter.includes(criteria));
    }
    for (const StopCriteria& longer : {StopCriteria{100, 0, 0.02F}, {100, 10, 0}}) {
        EXPECT_TRUE(longer.includes(criteria));
        EXPECT_FALSE(criteria.includes(longer));
    }
}

}  // namespace
}  // namespace clview::detail

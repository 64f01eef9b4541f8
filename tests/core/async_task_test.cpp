#include "core/async_task.h"

#include <atomic>

#include "core/cancellation.h"
#include "core/error.h"
#include "support/program.h"

namespace clview::detail {
namespace {

int wait_for_result(AsyncTask<int>& task) {
    std::optional<int> result;
    EXPECT_TRUE(wait_until([&] { return (result = task.take_result()).has_value(); }));
    return result.value_or(-1);
}

TEST(AsyncTask, ReturnsOnlyLatestResult) {
    std::atomic<bool> thread_was_cancelled = true, second_ran = false;
    std::atomic<bool> may_return = false;
    AsyncTask<int> task;
    task.start([&](const std::stop_token& token) {
        wait_until([&] { return token.stop_requested() && may_return; });
        thread_was_cancelled = get_current_stop_token().stop_requested();
        return 1;
    });
    task.start([&](const std::stop_token&) {
        second_ran = true;
        return 2;
    });
    task.start([](const std::stop_token&) { return 3; });
    may_return = true;
    EXPECT_EQ(wait_for_result(task), 3);
    EXPECT_FALSE(task.is_busy());
    EXPECT_FALSE(second_ran);
    EXPECT_FALSE(thread_was_cancelled);
}

TEST(AsyncTask, RethrowsException) {
    AsyncTask<int> task;
    task.start([](const std::stop_token&) -> int { throw Error{"failed"}; });
    EXPECT_THROW(wait_for_result(task), Error);
    EXPECT_FALSE(task.is_busy());
}

TEST(AsyncTask, CancelIsNonBlockingAndDestructorJoins) {
    std::atomic<bool> may_return = false;
    std::atomic<int> cancelled_count = 0;
    const auto wait_for_cancellation = [&](const std::stop_token&) {
        if (wait_until([&] { return may_return && get_current_stop_token().stop_requested(); })) ++cancelled_count;
        return 0;
    };
    {
        AsyncTask<int> task;
        task.start(wait_for_cancellation);
        task.cancel();
        task.start([](const std::stop_token&) { return 2; });
        EXPECT_EQ(wait_for_result(task), 2);
        EXPECT_EQ(cancelled_count, 0);
        task.start(wait_for_cancellation);
        may_return = true;
    }
    EXPECT_EQ(cancelled_count, 2);
}

}  // namespace
}  // namespace clview::detail

#include "process/child_process.h"

#include <unistd.h>

#include <csignal>
#include <future>

#include <gmock/gmock.h>

#include "core/cancellation.h"
#include "core/error.h"
#include "core/task_thread.h"

namespace clview::detail {
namespace {

std::string read_text(int descriptor) {
    std::string text(100, '\0');
    text.resize(read_fully(descriptor, text));
    return text;
}

TEST(ChildProcess, ExchangesMessagesOverItsSocket) {
    ChildProcess echo{{"sh", "-c", "exec cat <&3 >&3"}};
    const Fields message{"first", "", std::string{"a\0b", 3}};
    ASSERT_TRUE(send_fields(echo.get_socket(), message));
    EXPECT_EQ(receive_fields(echo.get_socket()), message);
    EXPECT_FALSE(wait_readable(echo.get_socket(), 0));
    EXPECT_FALSE(echo.has_exited());
    echo.close_socket();
    EXPECT_TRUE(echo.wait().is_success());
}

TEST(ChildProcess, ReportsExitCodeSignalAndMissingExecutable) {
    EXPECT_EQ(to_string(ChildProcess{{"sh", "-c", "exit 7"}}.wait()), "exit status 7");
    ChildProcess killed{{"sh", "-c", "kill -TERM $$"}};
    EXPECT_EQ(receive_fields(killed.get_socket()), std::nullopt);
    EXPECT_EQ(killed.wait().signal_number, SIGTERM);
    EXPECT_FALSE(send_fields(killed.get_socket(), {"message"}));
    EXPECT_THAT([] { ChildProcess({"/nonexistent/program"}, {}); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("Cannot start /nonexistent/program")));
}

TEST(ChildProcess, RedirectsCanSwapDescriptors) {
    auto [first_reader, first_writer] = make_socket_pair();
    auto [second_reader, second_writer] = make_socket_pair();
    const int first = first_writer.get(), second = second_writer.get();
    const std::string script = "printf A >&" + std::to_string(first) + "; printf B >&" + std::to_string(second);
    ChildProcess child{{"bash", "-c", script},
                       {.socket_descriptor = -1, .redirects = {{first, second}, {second, first}}}};
    first_writer = FileDescriptor{};
    second_writer = FileDescriptor{};
    EXPECT_EQ(read_text(first_reader.get()), "B");
    EXPECT_EQ(read_text(second_reader.get()), "A");
}

TEST(ChildProcess, IsKilledWhenItsThreadIsCancelled) {
    std::promise<pid_t> started;
    TaskThread thread{[&] {
        const ChildProcess child{{"sleep", "3600"}};
        started.set_value(child.get_pid());
        receive_fields(child.get_socket());
    }};
    const pid_t pid = started.get_future().get();
    ASSERT_EQ(kill(pid, 0), 0);
    thread.cancel();
    EXPECT_THROW(thread.join(), CancelledError);
    EXPECT_EQ(kill(pid, 0), -1);
}

}  // namespace
}  // namespace clview::detail

#include "cli/crash_guard.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>

#include <fmt/core.h>

#include "cli/command.h"
#include "job/run_statistics.h"

namespace clview::detail {

void fork_crash_guard() {
    get_process_seconds();  // caches the parent's start time for the child
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child < 0)
        throw std::system_error{errno, std::generic_category(), "Cannot start the process that runs the kernel"};
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        return;
    }
    static const pid_t worker = child;
    for (const int signal_number : {SIGINT, SIGTERM})
        std::signal(signal_number, [](int received) { kill(worker, received); });
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (WIFEXITED(status)) std::_Exit(WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGINT || WTERMSIG(status) == SIGTERM) std::_Exit(128 + WTERMSIG(status));
    print_message(fmt::format("The kernel crashed: {}.\nLook for a read or write outside a buffer.",
                              strsignal(WTERMSIG(status))));
    std::_Exit(1);
}

}  // namespace clview::detail

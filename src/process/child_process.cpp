#include "process/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <system_error>
#include <tuple>

#include "core/error.h"

namespace clview::detail {
namespace {

pid_t spawn_process(const std::vector<std::string>& command, const std::vector<Redirect>& redirects) {
    std::vector<char*> argv;
    argv.reserve(command.size() + 1);
    for (const std::string& argument : command) argv.push_back(const_cast<char*>(argument.c_str()));
    argv.push_back(nullptr);

    // Each source is duplicated above all targets, so that no dup2 overwrites the source of a later one.
    const int first_free = std::ranges::max(redirects, {}, &Redirect::child).child + 1;
    std::vector<FileDescriptor> sources;
    sources.reserve(redirects.size());
    for (const Redirect& redirect : redirects) {
        sources.emplace_back(fcntl(redirect.parent, F_DUPFD_CLOEXEC, first_free));
        if (sources.back().get() < 0 && errno != EBADF)
            throw std::system_error{errno, std::generic_category(), "Cannot start " + command[0]};
    }

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (size_t i = 0; i < redirects.size(); ++i) {
        if (sources[i].get() >= 0)
            posix_spawn_file_actions_adddup2(&actions, sources[i].get(), redirects[i].child);
        else
            posix_spawn_file_actions_addopen(&actions, redirects[i].child, "/dev/null", O_RDWR, 0);
    }
    pid_t pid = 0;
    const int error = posix_spawnp(&pid, argv[0], &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw Error{"Cannot start " + command[0] + ": " + std::generic_category().message(error) + "."};
    return pid;
}

}  // namespace

std::string to_string(ExitStatus status) {
    return status.signal_number != 0 ? strsignal(status.signal_number)
                                     : "exit status " + std::to_string(status.exit_code);
}

ChildProcess::ChildProcess(const std::vector<std::string>& command, const ChildOptions& options) {
    std::vector<Redirect> redirects = options.redirects;
    redirects.insert(redirects.begin(), Redirect{.child = STDIN_FILENO});
    FileDescriptor child_socket;
    if (options.socket_descriptor >= 0) {
        std::tie(socket_, child_socket) = make_socket_pair();
        if (const int bytes = options.socket_buffer_bytes; bytes > 0)
            for (const int socket : {socket_.get(), child_socket.get()})
                setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &bytes, sizeof bytes);
        redirects.push_back({child_socket.get(), options.socket_descriptor});
    }
    pid_ = spawn_process(command, redirects);
}

ChildProcess::ChildProcess(ChildProcess&& other) noexcept
    : pid_{std::exchange(other.pid_, 0)}, socket_{std::move(other.socket_)}, status_{other.status_} {}

ChildProcess::~ChildProcess() { kill(); }

bool ChildProcess::has_exited() const {
    siginfo_t info{};
    return pid_ == 0 || waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

ExitStatus ChildProcess::wait() {
    if (pid_ == 0) return status_;
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
    pid_ = 0;
    status_ = WIFSIGNALED(status) ? ExitStatus{.signal_number = WTERMSIG(status)} : ExitStatus{WEXITSTATUS(status)};
    return status_;
}

ExitStatus ChildProcess::kill() {
    if (pid_ != 0) ::kill(pid_, SIGKILL);
    return wait();
}

void initialize_child_process() {
    std::signal(SIGINT, SIG_IGN);
    fcntl(parent_socket, F_SETFD, FD_CLOEXEC);
}

}  // namespace clview::detail

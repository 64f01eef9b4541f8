#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "process/channel.h"

namespace clview::detail {

// The descriptor at which a clview child process finds the socket to its parent.
inline constexpr int parent_socket = 3;

// The child inherits the descriptor `parent` as its descriptor `child`; /dev/null if `parent` is not open.
struct Redirect {
    int parent = -1;
    int child = -1;
};

struct ChildOptions {
    int socket_descriptor = parent_socket;  // the child's descriptor for its end of the socket; -1 for no socket
    int socket_buffer_bytes = 0;            // SO_SNDBUF of both ends; 0 for the system default
    std::vector<Redirect> redirects;        // standard input is /dev/null unless it is among these
};

struct ExitStatus {
    int exit_code = 0;
    int signal_number = 0;  // of the terminating signal; 0 after a normal exit

    [[nodiscard]] bool is_success() const { return exit_code == 0 && signal_number == 0; }
};

// "exit status 1" or "Segmentation fault".
std::string to_string(ExitStatus status);

// A child process, started without a shell and connected by a stream socket. The destructor kills and reaps it, so
// an exception, such as the CancelledError of a wait on the socket, leaves no process behind.
class ChildProcess {
public:
    // command[0] is looked up in PATH unless it contains a slash. Throws Error if it cannot be executed.
    explicit ChildProcess(const std::vector<std::string>& command, const ChildOptions& options = {});
    ChildProcess(ChildProcess&& other) noexcept;
    ChildProcess& operator=(ChildProcess&& other) = delete;
    ~ChildProcess();

    // 0 after wait() or kill().
    [[nodiscard]] pid_t get_pid() const { return pid_; }

    // For the functions of process/channel.h.
    [[nodiscard]] int get_socket() const { return socket_.get(); }

    // The child then reads the end of the stream.
    void close_socket() { socket_ = FileDescriptor{}; }

    // Does not block.
    [[nodiscard]] bool has_exited() const;

    ExitStatus wait();

    // Sends SIGKILL and waits. A child that has already exited keeps its own status.
    ExitStatus kill();

private:
    pid_t pid_ = 0;
    FileDescriptor socket_;
    ExitStatus status_;
};

// Call first in a clview child process. It ignores SIGINT, which the terminal sends to the whole process group, so
// that the parent decides what Ctrl-C does; and keeps parent_socket from the child's own children.
void initialize_child_process();

}  // namespace clview::detail

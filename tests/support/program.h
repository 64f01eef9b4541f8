// Runs executables, mainly clview, as child processes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "process/child_process.h"
#include "support/directories.h"

namespace clview::detail {

struct ProcessResult {
    int status = -1;  // the exit status, or 128 plus the terminating signal
    std::string out;
    std::string err;
};

struct RunOptions {
    std::vector<std::string> environment;  // NAME=VALUE, overriding the test's environment
    fs::path input = "/dev/null";
};

// A child process whose working directory is the test's scratch directory. The destructor kills it.
class RunningProgram {
public:
    explicit RunningProgram(const std::vector<std::string>& arguments, const RunOptions& options = {});

    [[nodiscard]] int get_pid() const { return process_.get_pid(); }
    [[nodiscard]] std::string read_stdout() const { return read_file(out_); }
    [[nodiscard]] std::string read_stderr() const { return read_file(err_); }

    [[nodiscard]] bool has_exited() const { return process_.has_exited(); }

    // Fails the test if the process does not exit within the timeout of wait_until.
    ProcessResult wait_for_exit();

private:
    fs::path out_;
    fs::path err_;
    ChildProcess process_;
};

fs::path get_clview_executable();

// Runs clview to completion, with no display. The test program must depend on the target clview.
ProcessResult run_clview(std::vector<std::string> arguments, RunOptions options = {});

// Polls `condition` until it is true. Returns false after a timeout of 120 s.
bool wait_until(const std::function<bool()>& condition);

}  // namespace clview::detail

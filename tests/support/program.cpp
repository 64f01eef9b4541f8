#include "support/program.h"

#include <fcntl.h>

#include <system_error>
#include <thread>

#include "core/clock.h"

namespace clview::detail {
namespace {

fs::path make_log_path(const std::string& extension) {
    static int count = 0;
    const fs::path directory = get_scratch_directory().string() + ".logs";
    fs::create_directories(directory);
    return directory / (std::to_string(++count) + extension);
}

// A relative `path` is in the scratch directory.
FileDescriptor open_stream(const fs::path& path, int flags) {
    FileDescriptor file{open((get_scratch_directory() / path).c_str(), flags | O_CLOEXEC, 0644)};
    if (file.get() < 0) throw std::system_error{errno, std::generic_category(), path.string()};
    return file;
}

ChildProcess start_program(const std::vector<std::string>& arguments, const RunOptions& options,
                           const fs::path& stdout_path, const fs::path& stderr_path) {
    std::vector<std::string> command{"env", "-C", get_scratch_directory()};
    command.append_range(options.environment);
    command.append_range(arguments);
    const FileDescriptor input = open_stream(options.input, O_RDONLY);
    const FileDescriptor out = open_stream(stdout_path, O_WRONLY | O_CREAT | O_TRUNC);
    const FileDescriptor err = open_stream(stderr_path, O_WRONLY | O_CREAT | O_TRUNC);
    return ChildProcess{
        command,
        {.socket_descriptor = -1,
         .redirects = {{input.get(), STDIN_FILENO}, {out.get(), STDOUT_FILENO}, {err.get(), STDERR_FILENO}}}};
}

}  // namespace

RunningProgram::RunningProgram(const std::vector<std::string>& arguments, const RunOptions& options)
    : out_{make_log_path(".out")},
      err_{fs::path{out_}.replace_extension(".err")},
      process_{start_program(arguments, options, out_, err_)} {}

ProcessResult RunningProgram::wait_for_exit() {
    if (!wait_until([&] { return has_exited(); })) {
        ADD_FAILURE() << "The program did not exit. Its standard error:\n" << read_stderr();
        return {-1, read_stdout(), read_stderr()};
    }
    const ExitStatus status = process_.wait();
    return {status.signal_number != 0 ? 128 + status.signal_number : status.exit_code, read_stdout(), read_stderr()};
}

fs::path get_clview_executable() { return get_build_directory() / "clview"; }

ProcessResult run_clview(std::vector<std::string> arguments, RunOptions options) {
    arguments.insert(arguments.begin(), get_clview_executable());
    options.environment.insert(options.environment.begin(), {"DISPLAY=", "WAYLAND_DISPLAY="});
    return RunningProgram{arguments, options}.wait_for_exit();
}

bool wait_until(const std::function<bool()>& condition) {
    constexpr double timeout_seconds = 120;
    const Stopwatch stopwatch;
    while (!condition()) {
        if (stopwatch.get_elapsed_seconds() > timeout_seconds) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds{5});
    }
    return true;
}

}  // namespace clview::detail

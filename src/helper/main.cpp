// clview-helper: see process/helper_process.h.
#include <poll.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>
#include <thread>

#include "helper/servers.h"
#include "process/helper_process.h"

namespace clview::detail {
namespace {

// Without static destructors or atexit handlers: a driver's threads may be running.
[[noreturn]] void exit_helper(int status) {
    std::fflush(nullptr);
    std::quick_exit(status);
}

// A driver call cannot be interrupted, so a second thread ends the process when the parent closes the socket.
[[noreturn]] void run_device_server(void (*serve)(const DeviceInfo&), const std::string& device_index) {
    initialize_child_process();
    const DeviceInfo& device = list_devices().at(std::stoul(device_index));
    // Static, so that an exception from `serve` reaches main without joining it.
    static const std::jthread parent_monitor{[] {
        pollfd parent{.fd = parent_socket, .events = POLLRDHUP};
        TEMP_FAILURE_RETRY(poll(&parent, 1, -1));
        std::_Exit(0);
    }};
    serve(device);
    exit_helper(0);
}

[[noreturn]] void run_helper_mode(std::string_view mode, const std::string& argument) {
    if (mode == compile_mode) run_device_server(serve_builds, argument);
    if (mode == check_device_mode) run_device_server(serve_device_check, argument);
    if (mode == import_mode) {
        serve_import(argument);
        exit_helper(0);
    }
    std::fputs("clview-helper is started by clview and its library, and has no interface of its own.\n", stderr);
    exit_helper(2);
}

}  // namespace
}  // namespace clview::detail

int main(int argc, char** argv) {
    try {
        clview::detail::run_helper_mode(argc == 3 ? argv[1] : "", argc == 3 ? argv[2] : "");
    } catch (const std::exception& error) {
        std::fprintf(stderr, "clview-helper: %s\n", error.what());
    }
    clview::detail::exit_helper(1);
}

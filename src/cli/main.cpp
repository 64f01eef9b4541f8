#include <cstdio>
#include <cstdlib>
#include <new>

#include "cli/commands.h"
#include "cli/signals.h"
#include "compute/device.h"
#include "core/error.h"
#include "session/link.h"

namespace clview::detail {
namespace {

int run_main(int argc, char** argv) {
    try {
        configure_drivers();
        serve_if_worker(argc, argv);
        const std::vector<Command> commands{
            make_window_command(),  //
            make_render_command(), make_bake_command(),     make_merge_command(),   make_info_command(),
            make_bench_command(),  make_settings_command(), make_devices_command(), make_cache_command(),
        };
        return run_command_line(commands, {argv + 1, argv + argc});
    } catch (const UsageError& error) {
        print_message(error.what());
        return 2;
    } catch (const std::bad_alloc&) {
        print_message("Out of host memory.");
        return 1;
    } catch (const std::exception& error) {
        print_message(error.what());
        return 1;
    }
}

}  // namespace
}  // namespace clview::detail

int main(int argc, char** argv) {
    const int status = clview::detail::run_main(argc, argv);
    clview::detail::raise_deferred_signal();
    // The window's engine thread may be blocked on a hung GPU, and must not see static objects destroyed.
    std::fflush(nullptr);
    std::quick_exit(status);
}

#include "cli/console.h"

#include <memory>

#include "cli/command.h"
#include "cli/progress_bar.h"
#include "cli/signals.h"
#include "job/recent_files.h"

namespace clview::detail {

JobCallbacks make_console_callbacks() {
    const auto bar = std::make_shared<ProgressBar>();
    const auto log = [bar](const std::string& message) {
        bar->erase();
        print_message(message);
    };
    return {.log = log,
            .progress = [bar](double fraction) { bar->update(fraction); },
            .stop_token = get_signal_stop_token(),
            .on_sampling_start = install_signal_handlers,
            .on_kernel_timeout = exit_with_error,
            .on_files_opened = add_recent_files};
}

}  // namespace clview::detail

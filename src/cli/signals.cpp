#include "cli/signals.h"

#include <atomic>
#include <csignal>
#include <cstdio>

#include "core/clock.h"

namespace clview::detail {
namespace {

std::atomic<int> deferred_signal = 0;
std::atomic<double> deferred_signal_seconds = 0;
const Stopwatch signal_clock;
std::stop_source signal_stop_source;

void raise_with_default_action(int signal_number) {
    std::signal(signal_number, SIG_DFL);
    std::raise(signal_number);
}

// timeout(1) and job schedulers send the same signal several times in quick succession.
void defer_signal(int signal_number) {
    if (deferred_signal == 0) {
        deferred_signal_seconds = signal_clock.get_elapsed_seconds();
        deferred_signal = signal_number;
        signal_stop_source.request_stop();  // only atomic operations, since it has no callbacks
    } else if (signal_number == SIGINT && signal_clock.get_elapsed_seconds() > deferred_signal_seconds + 1) {
        raise_with_default_action(signal_number);
    }
}

}  // namespace

void install_signal_handlers() {
    std::signal(SIGINT, defer_signal);
    std::signal(SIGTERM, defer_signal);
    if (std::signal(SIGHUP, defer_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // nohup ignores SIGHUP
}

std::stop_token get_signal_stop_token() { return signal_stop_source.get_token(); }

void raise_deferred_signal() {
    if (deferred_signal == 0) return;
    std::fflush(nullptr);
    raise_with_default_action(deferred_signal);
}

}  // namespace clview::detail

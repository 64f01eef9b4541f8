#include "render/watchdog.h"

namespace clview::detail {

Watchdog::Watchdog(std::function<void(double)> on_timeout) : on_timeout_{std::move(on_timeout)} {}

Watchdog::~Watchdog() {
    stop_queue_.push(true);
    if (thread_.joinable()) thread_.join();
}

// Counts ticks rather than wall-clock time, so that time spent suspended (Ctrl-Z) causes no timeout.
void Watchdog::run_timer() {
    constexpr double tick_seconds = 0.25;
    while (!stop_queue_.pop(tick_seconds)) {
        const double timeout_seconds = timeout_seconds_;
        if (timeout_seconds > 0 && tick_count_++ * tick_seconds >= timeout_seconds) return on_timeout_(timeout_seconds);
    }
}

void Watchdog::run_with_timeout(std::optional<double> seconds, const std::function<void()>& work) {
    if (seconds && !thread_.joinable()) thread_ = std::thread{&Watchdog::run_timer, this};
    tick_count_ = 0;
    timeout_seconds_ = seconds.value_or(0);
    const std::shared_ptr<void> disarm{nullptr, [this](void*) { timeout_seconds_ = 0; }};
    work();
}

}  // namespace clview::detail

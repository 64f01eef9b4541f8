#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <thread>

#include "core/blocking_queue.h"

namespace clview::detail {

// Detects, on its own thread, a device wait that exceeds its timeout.
class Watchdog {
public:
    explicit Watchdog(std::function<void(double seconds)> on_timeout);
    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;
    ~Watchdog();

    // Calls `work`. If it runs longer than `seconds`, on_timeout is called on the watchdog's thread.
    void run_with_timeout(std::optional<double> seconds, const std::function<void()>& work);

private:
    void run_timer();

    std::function<void(double)> on_timeout_;
    std::atomic<double> timeout_seconds_ = 0;
    std::atomic<int> tick_count_ = 0;
    BlockingQueue<bool> stop_queue_;
    std::thread thread_;
};

}  // namespace clview::detail

#pragma once

#include <atomic>
#include <limits>

#include "core/clock.h"

namespace clview::detail {

// On a terminal, one line on stderr that is redrawn in place and erased at the end; otherwise one line every ten
// seconds.
class ProgressBar {
public:
    ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    // The elapsed time counts from the first call, and restarts when `fraction` decreases.
    void update(double fraction);

    // Clears the line for a message. Thread-safe.
    void erase();

private:
    bool is_terminal_;
    std::atomic<bool> is_drawn_ = false;
    double last_fraction_ = std::numeric_limits<double>::infinity();
    Stopwatch since_start_;
    Stopwatch since_draw_;
};

}  // namespace clview::detail

#pragma once

#include <chrono>

namespace clview::detail {

class Stopwatch {
public:
    [[nodiscard]] double get_elapsed_seconds() const {
        return std::chrono::duration<double>(Clock::now() - start_).count();
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

}  // namespace clview::detail

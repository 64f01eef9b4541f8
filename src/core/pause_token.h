#pragma once

#include <atomic>

namespace clview::detail {

// Lets one thread pause others at the points where they call wait_while_paused().
class PauseToken {
public:
    void set_running(bool running) {
        if (running_.exchange(running) != running) running_.notify_all();
    }
    [[nodiscard]] bool is_running() const { return running_; }
    void wait_while_paused() const { running_.wait(false); }

private:
    std::atomic<bool> running_ = true;
};

}  // namespace clview::detail

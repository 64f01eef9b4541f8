#pragma once

namespace clview::detail {

enum class RestartAction {
    resume,          // start a new session, which renders immediately
    restart_halted,  // start a new session with SessionOptions::is_halted
    stop,            // start none until the user changes something
};

// Decides how the window recovers from a failed session, so that a persistent fault cannot cause a restart loop.
class RestartPolicy {
public:
    // `is_restartable` is the StoppedReply's, and `uptime_seconds` is how long the failed session ran.
    RestartAction record_failure(bool is_restartable, double uptime_seconds);

private:
    int early_failure_count_ = 0;  // consecutive
};

}  // namespace clview::detail

#include "session/restart_policy.h"

namespace clview::detail {

RestartAction RestartPolicy::record_failure(bool is_restartable, double uptime_seconds) {
    constexpr double min_resume_interval_seconds = 10;
    constexpr double early_failure_seconds = 3;
    constexpr int max_early_failure_count = 5;
    if (is_restartable && (early_failure_count_ == 0 || uptime_seconds > min_resume_interval_seconds)) {
        early_failure_count_ = 1;
        return RestartAction::resume;
    }
    early_failure_count_ = uptime_seconds < early_failure_seconds ? early_failure_count_ + 1 : 0;
    return early_failure_count_ <= max_early_failure_count ? RestartAction::restart_halted : RestartAction::stop;
}

}  // namespace clview::detail

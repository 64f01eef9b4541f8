#pragma once

namespace clview::detail {

// A user kernel on a CPU device can crash its process. This forks and returns in the child only; the parent forwards
// signals, reports a crash and exits with the child's status. Call it before any thread is started.
void fork_crash_guard();

}  // namespace clview::detail

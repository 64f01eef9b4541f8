// Deferred handling of SIGINT, SIGTERM and SIGHUP, for commands that save their work first.
#pragma once

#include <stop_token>

namespace clview::detail {

// After this call, those signals only request a stop. A second SIGINT, at least one second later, terminates the
// process.
void install_signal_handlers();

// A stop is requested from inside the signal handler, so no std::stop_callback may be registered on this token.
std::stop_token get_signal_stop_token();

// Re-raises a deferred signal with its default action, so that a calling shell loop stops too.
void raise_deferred_signal();

}  // namespace clview::detail

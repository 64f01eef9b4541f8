#pragma once

#include "job/job_callbacks.h"

namespace clview::detail {

// Connects a job to the terminal: messages and a progress bar on stderr, and signals as stop requests.
JobCallbacks make_console_callbacks();

}  // namespace clview::detail

#pragma once

#include <functional>

#include "core/blocking_queue.h"
#include "session/messages.h"

namespace clview::detail {

class DisplayDriver;

// Must be thread-safe.
using ReplyCallback = std::function<void(SessionReply)>;

// Runs an engine for a window until SessionCommand::quit: handles `requests`, renders progressively, and sleeps when
// idle. Throws if the initial view cannot be opened or the device fails.
void run_session(const SessionOptions& options, DisplayDriver& display_driver, BlockingQueue<SessionRequest>& requests,
                 const ReplyCallback& post_reply);

}  // namespace clview::detail

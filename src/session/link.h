#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "core/blocking_queue.h"
#include "session/messages.h"

namespace clview::detail {

class DisplayDriver;

// The window's connection to a session. A GPU session runs on a thread, so that it can share memory with GL. A CPU
// session runs in a worker process, because a faulty kernel crashes its process. Sending and receiving never block.
class EngineLink {
public:
    // `wake` is called on another thread whenever a reply arrives.
    EngineLink(SessionOptions options, std::shared_ptr<DisplayDriver> display_driver, std::function<void()> wake);
    EngineLink(const EngineLink&) = delete;
    EngineLink& operator=(const EngineLink&) = delete;
    ~EngineLink();

    void send_request(SessionRequest request);
    std::optional<SessionReply> receive_reply();

private:
    struct SharedState;

    std::shared_ptr<SharedState> shared_;
    std::thread thread_;
};

// Call early in main. In a worker process it runs the session and does not return.
void serve_if_worker(int argc, char** argv);

}  // namespace clview::detail

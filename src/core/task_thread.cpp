#include "core/task_thread.h"

#include <atomic>
#include <thread>

#include "core/cancellation.h"

namespace clview::detail {

struct TaskThread::State {
    std::exception_ptr exception;
    std::atomic<bool> finished = false;
    std::jthread thread;  // last, so that it is joined before the other members are destroyed
};

TaskThread::TaskThread() = default;
TaskThread::TaskThread(TaskThread&& other) noexcept = default;
TaskThread& TaskThread::operator=(TaskThread&& other) noexcept = default;
TaskThread::~TaskThread() = default;

TaskThread::TaskThread(std::move_only_function<void()> function) : state_{std::make_unique<State>()} {
    state_->thread = std::jthread{[state = state_.get(), task = std::move(function)](std::stop_token token) mutable {
        const CancellationScope scope{std::move(token)};
        try {
            task();
        } catch (...) {
            state->exception = std::current_exception();
        }
        task = nullptr;  // releasing the captures can be slow, and must not delay join()
        state->finished = true;
    }};
}

bool TaskThread::is_finished() const { return !state_ || state_->finished; }

void TaskThread::cancel() {
    if (state_) state_->thread.request_stop();
}

void TaskThread::join() {
    if (!state_) return;
    const std::unique_ptr<State> state = std::move(state_);
    const std::stop_callback forward_stop{get_current_stop_token(),
                                          [source = state->thread.get_stop_source()] { source.request_stop(); }};
    state->thread.join();
    if (state->exception) std::rethrow_exception(state->exception);
}

}  // namespace clview::detail

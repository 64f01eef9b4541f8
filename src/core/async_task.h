#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <utility>
#include <vector>

#include "core/task_thread.h"

namespace clview::detail {

// Computes a Result on another thread. Only the latest start() gives a result. It begins after the running function
// has returned, so that dragging a slider does not accumulate threads. Only the destructor blocks: it cancels and
// joins all threads. A function can outlive cancel(), so it must own or share everything that it uses.
template <typename Result>
class AsyncTask {
public:
    // The token is stopped when the result is no longer needed. A later start() stops only this token and not the
    // thread's CancellationScope: killing a compiler process costs more than letting it finish.
    using Function = std::function<Result(const std::stop_token&)>;

    AsyncTask() = default;
    AsyncTask(const AsyncTask&) = delete;
    AsyncTask& operator=(const AsyncTask&) = delete;
    ~AsyncTask() { cancel(); }

    void start(Function function) {
        stop_.request_stop();
        pending_ = std::move(function);
        start_pending();
    }

    // Cancels the running function's thread. The next start() does not wait for it.
    void cancel() {
        stop_.request_stop();
        pending_ = nullptr;
        result_ = nullptr;
        running_.cancel();
        cancelled_.push_back(std::move(running_));
        join_cancelled();
    }

    [[nodiscard]] bool is_busy() const { return running_.is_joinable(); }

    // Returns the result once, when it is ready. Rethrows the function's exception.
    std::optional<Result> take_result() {
        join_cancelled();
        start_pending();
        if (pending_ || !is_busy() || !running_.is_finished()) return std::nullopt;
        running_.join();
        return std::move(*std::exchange(result_, nullptr));
    }

private:
    void join_cancelled() { std::erase_if(cancelled_, std::mem_fn(&TaskThread::is_finished)); }

    void start_pending() {
        if (!pending_ || !running_.is_finished()) return;
        stop_ = {};
        result_ = std::make_shared<std::optional<Result>>();
        running_ = TaskThread{[function = std::exchange(pending_, nullptr), token = stop_.get_token(),
                               result = result_] { result->emplace(function(token)); }};
    }

    Function pending_;
    std::stop_source stop_;
    std::shared_ptr<std::optional<Result>> result_;
    TaskThread running_;
    std::vector<TaskThread> cancelled_;
};

}  // namespace clview::detail

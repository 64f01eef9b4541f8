#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

namespace clview::detail {

// A thread-safe FIFO queue.
template <typename T>
class BlockingQueue {
public:
    void push(T item) {
        const std::scoped_lock lock{mutex_};
        items_.push_back(std::move(item));
        not_empty_.notify_one();
    }

    // std::nullopt if the queue is still empty after `timeout_seconds`.
    std::optional<T> pop(double timeout_seconds = 0) {
        std::unique_lock lock{mutex_};
        const auto has_items = [this] { return !items_.empty(); };
        if (timeout_seconds > 0) not_empty_.wait_for(lock, std::chrono::duration<double>{timeout_seconds}, has_items);
        if (!has_items()) return std::nullopt;
        std::optional<T> item{std::move(items_.front())};
        items_.pop_front();
        return item;
    }

private:
    std::mutex mutex_;
    std::condition_variable not_empty_;
    std::deque<T> items_;
};

}  // namespace clview::detail

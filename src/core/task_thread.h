#pragma once

#include <functional>
#include <memory>

namespace clview::detail {

// A thread that runs one function in a CancellationScope. The destructor and move assignment cancel and join it.
class TaskThread {
public:
    TaskThread();
    explicit TaskThread(std::move_only_function<void()> function);
    TaskThread(TaskThread&& other) noexcept;
    TaskThread& operator=(TaskThread&& other) noexcept;
    ~TaskThread();

    // False if default-constructed, moved from or joined.
    [[nodiscard]] bool is_joinable() const { return state_ != nullptr; }

    // Whether join() would return without blocking on the function.
    [[nodiscard]] bool is_finished() const;

    // Does not block.
    void cancel();

    // Blocks until the function has returned, and rethrows its exception. If the calling thread is cancelled meanwhile,
    // so is this one.
    void join();

private:
    struct State;

    std::unique_ptr<State> state_;
};

}  // namespace clview::detail

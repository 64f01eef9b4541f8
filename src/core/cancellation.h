// Cancellation of blocking calls. A thread has a current stop token, which waits for a child process, a stream or the
// program cache lock observe, as does a BVH build. The code between the scope and the wait does not pass it along.
#pragma once

#include <exception>
#include <stop_token>

namespace clview::detail {

// Not an Error, so that the handlers that report or tolerate a failure let it through.
class CancelledError : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override { return "The operation was cancelled."; }
};

// Makes `token` the calling thread's current stop token for the lifetime of this object.
class CancellationScope {
public:
    explicit CancellationScope(std::stop_token token);
    CancellationScope(const CancellationScope&) = delete;
    CancellationScope& operator=(const CancellationScope&) = delete;
    ~CancellationScope();

private:
    std::stop_token previous_;
};

// Outside any CancellationScope, a token whose stop_possible() is false.
const std::stop_token& get_current_stop_token();

// Throws CancelledError if a stop was requested on `token`.
inline void throw_if_cancelled(const std::stop_token& token = get_current_stop_token()) {
    if (token.stop_requested()) throw CancelledError{};
}

}  // namespace clview::detail

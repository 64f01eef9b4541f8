#include "core/cancellation.h"

#include <utility>

namespace clview::detail {
namespace {

thread_local std::stop_token current_stop_token;

}  // namespace

CancellationScope::CancellationScope(std::stop_token token)
    : previous_{std::exchange(current_stop_token, std::move(token))} {}

CancellationScope::~CancellationScope() { current_stop_token = std::move(previous_); }

const std::stop_token& get_current_stop_token() { return current_stop_token; }

}  // namespace clview::detail

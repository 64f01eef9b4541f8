#include "cli/progress_bar.h"

#include <unistd.h>

#include <cmath>

#include <fmt/core.h>

namespace clview::detail {
namespace {

std::string format_duration(double seconds) {
    const long whole_seconds = std::lround(seconds);
    return whole_seconds >= 3600
               ? fmt::format("{}:{:02}:{:02}", whole_seconds / 3600, whole_seconds / 60 % 60, whole_seconds % 60)
               : fmt::format("{}:{:02}", whole_seconds / 60, whole_seconds % 60);
}

}  // namespace

ProgressBar::ProgressBar() : is_terminal_{isatty(STDERR_FILENO) != 0} {}

ProgressBar::~ProgressBar() { erase(); }

void ProgressBar::erase() {
    if (is_drawn_.exchange(false) && is_terminal_) fmt::print(stderr, "\r\033[K");
}

void ProgressBar::update(double fraction) {
    constexpr int width = 30;
    if (fraction < last_fraction_) since_start_ = since_draw_ = {};
    last_fraction_ = fraction;
    if (since_draw_.get_elapsed_seconds() < (is_terminal_ ? 0.1 : 10)) return;
    const double seconds = since_start_.get_elapsed_seconds();
    const std::string line =
        fmt::format("[{:<{}}] {:3.0f}%  {}{}", std::string(static_cast<size_t>(fraction * width), '#'), width,
                    100 * fraction, format_duration(seconds),
                    fraction > 0 ? ", " + format_duration(seconds * (1 - fraction) / fraction) + " left" : "");
    fmt::print(stderr, "{}{}{}", is_terminal_ ? "\r" : "", line, is_terminal_ ? "\033[K" : "\n");
    is_drawn_ = true;
    since_draw_ = {};
}

}  // namespace clview::detail

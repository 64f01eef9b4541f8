#include "ui/frame_statistics.h"

#include <algorithm>
#include <numeric>

#include "core/quantile.h"

namespace clview::detail {
namespace {

template <typename T>
void push_bounded(std::deque<T>& values, T value, size_t max_size) {
    values.push_back(value);
    if (values.size() > max_size) values.pop_front();
}

}  // namespace

void FrameStatistics::record_request(u64 serial, double seconds) {
    if (serial > newest_serial_ && frame_count_ > 0) pending_input_times_[serial] = seconds;
    newest_serial_ = serial;
}

void FrameStatistics::record_presentation(const Frame& frame, double seconds, double draw_seconds) {
    constexpr size_t max_history_size = 10'000;
    if (frame_count_++ == 0) first_frame_seconds_ = get_process_seconds();
    presented_samples_ = frame.sample_count;
    frame_seconds_sum_ += frame.seconds_per_sample;
    push_bounded(recent_milliseconds_, static_cast<float>(1000 * frame.seconds_per_sample), 120);

    const auto first_pending = pending_input_times_.upper_bound(frame.serial);
    if (first_pending == pending_input_times_.begin()) return;
    // The oldest input that this frame is the first to reflect. Within 0.1 s of the last such frame, it counts as
    // continuous motion.
    const double input_seconds = pending_input_times_.begin()->second;
    const double newest_input_seconds = std::prev(first_pending)->second;
    pending_input_times_.erase(pending_input_times_.begin(), first_pending);
    if (last_presentation_seconds_ >= 0 && input_seconds < last_presentation_seconds_ + 0.1) {
        push_bounded(intervals_, seconds - last_presentation_seconds_, max_history_size);
        push_bounded(latencies_, seconds - input_seconds, max_history_size);
        push_bounded(lags_, seconds - newest_input_seconds, max_history_size);
        push_bounded(render_times_, frame.seconds_per_sample, max_history_size);
        push_bounded(draw_times_, draw_seconds, max_history_size);
        push_bounded(pixel_counts_, static_cast<double>(frame.size.get_area()), max_history_size);
    }
    last_presentation_seconds_ = seconds;
}

double FrameStatistics::get_frame_milliseconds() const {
    const auto count = std::min<std::ptrdiff_t>(std::ssize(recent_milliseconds_), 4);
    return count == 0 ? 0
                      : std::accumulate(recent_milliseconds_.end() - count, recent_milliseconds_.end(), 0.0) /
                            static_cast<double>(count);
}

void FrameStatistics::export_statistics(RunStatistics& statistics) const {
    statistics.first_image_seconds = first_frame_seconds_;
    statistics.frame_ms = frame_count_ == 0 ? 0 : 1000 * frame_seconds_sum_ / static_cast<double>(frame_count_);
    statistics.extra_values["frames"] = static_cast<double>(frame_count_);
    if (intervals_.empty()) return;
    const double seconds = std::accumulate(intervals_.begin(), intervals_.end(), 0.0);
    statistics.motion = {{"pictures", intervals_.size()},
                         {"pictures_per_second", static_cast<double>(intervals_.size()) / seconds},
                         {"frame_ms_p99", 1000 * quantile(intervals_, 0.99)},
                         {"input_ms_median", 1000 * quantile(latencies_, 0.5)},
                         {"input_ms_p99", 1000 * quantile(latencies_, 0.99)},
                         {"lag_ms_median", 1000 * quantile(lags_, 0.5)},
                         {"engine_ms_median", 1000 * quantile(render_times_, 0.5)},
                         {"draw_ms_median", 1000 * quantile(draw_times_, 0.5)},
                         {"pixels_median", quantile(pixel_counts_, 0.5)},
                         {"pixels_least", quantile(pixel_counts_, 0)}};
}

}  // namespace clview::detail

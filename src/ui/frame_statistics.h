#pragma once

#include <deque>
#include <map>
#include <vector>

#include "job/run_statistics.h"
#include "session/messages.h"

namespace clview::detail {

// Timing statistics of the presented frames. All times are in seconds on one clock.
class FrameStatistics {
public:
    // Records the time of the input that caused the ViewRequest `serial`. Only the first call for a serial counts.
    void record_request(u64 serial, double seconds);

    // Records that `frame` was presented at `seconds`, after `draw_seconds` of drawing and swapping.
    void record_presentation(const Frame& frame, double seconds, double draw_seconds);

    [[nodiscard]] u64 get_frame_count() const { return frame_count_; }
    [[nodiscard]] int get_presented_samples() const { return presented_samples_; }

    // Returns the mean time of the last four frames.
    [[nodiscard]] double get_frame_milliseconds() const;
    [[nodiscard]] std::vector<float> get_recent_milliseconds() const {
        return {recent_milliseconds_.begin(), recent_milliseconds_.end()};
    }

    void export_statistics(RunStatistics& statistics) const;

private:
    u64 frame_count_ = 0;
    int presented_samples_ = 0;
    double first_frame_seconds_ = 0;
    double frame_seconds_sum_ = 0;
    std::deque<float> recent_milliseconds_;
    u64 newest_serial_ = 0;
    std::map<u64, double> pending_input_times_;
    double last_presentation_seconds_ = -1;

    // Histories of the latest frames that each displayed a new view.
    std::deque<double> intervals_;
    std::deque<double> latencies_;  // from the oldest input that the frame is the first to reflect
    std::deque<double> lags_;       // from the newest such input
    std::deque<double> pixel_counts_;
    std::deque<double> render_times_;
    std::deque<double> draw_times_;
};

}  // namespace clview::detail

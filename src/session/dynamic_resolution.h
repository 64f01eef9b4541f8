#pragma once

#include <deque>

#include "render/renderer.h"

namespace clview::detail {

// Chooses, from measured frame times, the resolution and bounce limit at which a one-sample frame fits a time budget.
class DynamicResolution {
public:
    // Before the first measurement, a slow device starts near the lowest quality level and any other at the highest.
    explicit DynamicResolution(bool is_slow_device);

    // Returns `full_region` at the current quality level.
    [[nodiscard]] RenderRegion reduce_region(const RenderRegion& full_region) const;

    // Records the time of the last frame, and may change the level.
    void record_frame_time(double seconds, double budget_seconds);

    // Drops several levels after a frame was aborted as too slow. Returns false at the lowest level.
    bool lower_quality();

private:
    void set_level(size_t level);

    bool is_slow_device_;
    size_t level_;
    std::deque<double> frame_seconds_;  // of the last three frames at this level
    int frame_count_ = 0;               // at this level
    int upscale_delay_frames_ = 0;
    bool is_probing_ = false;     // this level is being tried although it was predicted not to fit
    int failed_probe_count_ = 0;  // consecutive
};

}  // namespace clview::detail

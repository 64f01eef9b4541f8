#include "session/dynamic_resolution.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace clview::detail {
namespace {

struct QualityLevel {
    double scale;  // of width and height
    int bounce_limit;
    double bounce_cost;  // an estimate that only has to order the levels; measurements correct it

    [[nodiscard]] double estimate_cost() const { return scale * scale * bounce_cost; }
};

constexpr int unlimited_bounces = std::numeric_limits<int>::max();

// Resolution drops first, since a lower bounce limit changes the brightness. A frame below a scale of 1/4 is barely
// legible, so those levels are for devices that miss the budget by far.
constexpr std::array<QualityLevel, 11> quality_levels{{
    {1, unlimited_bounces, 1},
    {0.75, unlimited_bounces, 1},
    {0.5, unlimited_bounces, 1},
    {1 / 3.0, unlimited_bounces, 1},
    {0.25, unlimited_bounces, 1},
    {0.25, 4, 0.85},
    {0.25, 2, 0.6},
    {0.25, 1, 0.4},
    {1 / 6.0, 1, 0.4},
    {0.125, 1, 0.4},
    {0.0625, 1, 0.4},
}};
constexpr size_t last_readable_level = 7;
constexpr double unreadable_budget_factor = 5;
constexpr int probe_frame_count = 15;

}  // namespace

DynamicResolution::DynamicResolution(bool is_slow_device)
    : is_slow_device_{is_slow_device}, level_{is_slow_device ? last_readable_level - 1 : 0} {}

RenderRegion DynamicResolution::reduce_region(const RenderRegion& full_region) const {
    const QualityLevel& level = quality_levels[level_];
    const auto scale_dimension = [&](int pixels) {
        return std::max(static_cast<int>(std::ceil(pixels * level.scale - 1e-6)), 1);
    };
    RenderRegion region = RenderRegion::make_full_frame(
        {scale_dimension(full_region.size.width), scale_dimension(full_region.size.height)}, full_region.sample_limit);
    region.max_diffuse_bounces = level.bounce_limit;
    return region;
}

void DynamicResolution::set_level(size_t level) {
    // Hysteresis: after a drop, the level stays for 30 frames, so that it does not oscillate.
    upscale_delay_frames_ = level > level_ ? 30 : 0;
    if (std::exchange(is_probing_, false) && level > level_) failed_probe_count_ = std::min(failed_probe_count_ + 1, 3);
    level_ = level;
    frame_count_ = 0;
    frame_seconds_.clear();
}

bool DynamicResolution::lower_quality() {
    if (level_ + 1 == quality_levels.size()) return false;
    set_level(std::min(level_ + 4, level_ < last_readable_level ? last_readable_level : quality_levels.size() - 1));
    return true;
}

void DynamicResolution::record_frame_time(double seconds, double budget_seconds) {
    // The first frame at a level includes buffer allocation, and the median of three rejects other outliers.
    if (frame_count_++ == 0) return;
    frame_seconds_.push_back(seconds);
    if (frame_seconds_.size() > 3) frame_seconds_.pop_front();
    if (frame_seconds_.size() < 3 && std::ranges::min(frame_seconds_) < 5 * budget_seconds) return;
    std::deque<double> sorted = frame_seconds_;
    std::ranges::sort(sorted);
    const double median = sorted[(sorted.size() - 1) / 2];

    const auto fits_budget = [&](size_t level) {
        // The exponent is below 1 because part of the frame time is independent of the level.
        const double expected =
            median * std::pow(quality_levels[level].estimate_cost() / quality_levels[level_].estimate_cost(), 0.85);
        return expected <= budget_seconds * (level >= last_readable_level ? unreadable_budget_factor : 1) *
                               (level < level_ ? 0.95 : 1);
    };
    size_t best_level = 0;
    while (best_level + 1 < quality_levels.size() && !fits_budget(best_level)) ++best_level;
    if (best_level > level_ || (best_level < level_ && frame_count_ > upscale_delay_frames_))
        return set_level(best_level);
    if (frame_count_ <= probe_frame_count) return;
    if (std::exchange(is_probing_, false)) failed_probe_count_ = 0;

    // A GPU's time for a small frame is mostly fixed overhead, so only probing the next level shows whether it fits.
    const bool is_probe_due = frame_count_ > probe_frame_count << 2 * failed_probe_count_;
    if (is_slow_device_ || level_ == 0 || !is_probe_due || median > 0.8 * budget_seconds) return;
    set_level(level_ - 1);
    is_probing_ = true;
}

}  // namespace clview::detail

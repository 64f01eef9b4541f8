#include "session/dynamic_resolution.h"

#include <gtest/gtest.h>

namespace clview::detail {
namespace {

constexpr Size full_size{1920, 1080};
constexpr double budget_seconds = 0.012;

// Simulates a GPU whose frame time is `fixed_seconds` plus `pixels_seconds` times the fraction of pixels rendered.
// Returns the width of each frame.
std::vector<int> simulate_motion(DynamicResolution& resolution, int frame_count, double fixed_seconds,
                                 double pixels_seconds) {
    std::vector<int> widths;
    for (int frame = 0; frame < frame_count; ++frame) {
        const Size size = resolution.reduce_region(RenderRegion::make_full_frame(full_size, 1)).size;
        const double pixel_fraction = static_cast<double>(size.get_area()) / static_cast<double>(full_size.get_area());
        resolution.record_frame_time(fixed_seconds + pixels_seconds * pixel_fraction, budget_seconds);
        widths.push_back(size.width);
    }
    return widths;
}

TEST(DynamicResolution, RecoversAfterSlowFrames) {
    DynamicResolution resolution{false};
    ASSERT_LT(simulate_motion(resolution, 8, 0.006, 0.06).back(), full_size.width / 2);
    EXPECT_EQ(simulate_motion(resolution, 100, 0.007, 0.002).back(), full_size.width);
}

TEST(DynamicResolution, BacksOffAfterFailedProbes) {
    DynamicResolution resolution{false};
    const std::vector<int> widths = simulate_motion(resolution, 1000, 0, 0.016);
    EXPECT_GT(std::ranges::count(widths, full_size.width * 3 / 4), 980);
}

}  // namespace
}  // namespace clview::detail

#pragma once

#include <algorithm>
#include <vector>

#include <gtest/gtest.h>

#include "session/frame_scheduler.h"

namespace clview::detail {

// A simulated device and display, whose operations advance `time_seconds` by their cost.
struct FakeBackend final : FrameBackend {
    struct PresentedFrame {
        Size size;
        int sample_count = 0;
        bool is_reduced = false;
        double seconds_per_sample = 0;
    };

    static constexpr Size full_size{1000, 500};

    // Costs at full_size. Both are proportional to the pixel count.
    double sample_seconds = 0.005;
    double resolve_seconds = 0.001;

    int free_slot_count = 2;
    bool can_raise_sample_limit = true;
    bool is_transient_provisional = false;

    double time_seconds = 0;
    std::vector<RenderRegion> restarts;
    std::vector<PresentedFrame> frames;
    int step_count = 0;
    int resolve_count = 0;

    void restart(const RenderRegion& region) override {
        restarts.push_back(region);
        samples_ = 0;
    }

    bool raise_sample_limit(int sample_limit) override {
        if (can_raise_sample_limit) restarts.back().sample_limit = sample_limit;
        return can_raise_sample_limit;
    }

    void render_step(double seconds, int max_sample_count) override {
        const double sample_limit = std::min(max_sample_count, restarts.back().sample_limit);
        const double new_samples = std::min(samples_ + seconds / scale_cost(sample_seconds), sample_limit);
        time_seconds += (new_samples - samples_) * scale_cost(sample_seconds);
        samples_ = new_samples;
        ++step_count;
    }

    void pause_rendering() override {}
    void finish_queue() override {}

    void resolve_frame() override {
        time_seconds += scale_cost(resolve_seconds);
        ++resolve_count;
    }

    void present_frame(bool is_reduced, double seconds_per_sample) override {
        EXPECT_TRUE(has_free_slot());
        frames.push_back({restarts.back().size, get_progress().sample_count, is_reduced, seconds_per_sample});
        EXPECT_EQ(resolve_count, std::ssize(frames)) << "each frame is resolved exactly once";
    }

    void present_frame_and_wait(bool is_reduced, double seconds_per_sample) override {
        present_frame(is_reduced, seconds_per_sample);
    }

    [[nodiscard]] RenderProgress get_progress() const override {
        const RenderRegion& region = restarts.at(restarts.size() - 1);  // throws before the first restart
        return {static_cast<int>(samples_), samples_ >= region.sample_limit,
                is_transient_provisional && region.is_transient};
    }

    double get_render_seconds() override { return samples_ * scale_cost(sample_seconds); }
    [[nodiscard]] bool has_free_slot() const override { return free_slot_count > 0; }
    [[nodiscard]] bool are_all_slots_free() const override { return free_slot_count == 2; }

private:
    [[nodiscard]] double scale_cost(double seconds) const {
        return seconds * static_cast<double>(restarts.back().size.get_area()) /
               static_cast<double>(full_size.get_area());
    }

    double samples_ = 0;  // includes the completed fraction of the current sample
};

}  // namespace clview::detail

#include "session/frame_scheduler.h"

#include <gtest/gtest.h>

#include "session/fake_backend.h"

namespace clview::detail {
namespace {

enum class SimulatedDevice { gpu, cpu };

// Drives a scheduler as the session's loop does, in simulated time.
struct Simulation {
    explicit Simulation(SimulatedDevice device = SimulatedDevice::gpu)
        : scheduler{backend, device == SimulatedDevice::cpu, [this] { return backend.time_seconds; }} {}

    void advance_once() {
        scheduler.set_settings(settings);
        if (!scheduler.advance()) backend.time_seconds += 0.002;
    }

    void run_for(double seconds) {
        for (const double end_time = backend.time_seconds + seconds; backend.time_seconds < end_time;) advance_once();
    }

    // Changes the view `count` times, each time as soon as the previous preview has been presented.
    void move_camera(int count = 1) {
        for (int change = 0; change < count; ++change) {
            scheduler.invalidate();
            advance_once();
            while (scheduler.get_state() == FrameState::preview) advance_once();
        }
    }

    FakeBackend backend;
    FrameSettings settings{.size = FakeBackend::full_size, .sample_limit = 64};
    FrameScheduler scheduler;
};

TEST(FrameScheduler, PresentsOneSamplePreviewFirst) {
    Simulation simulation;
    auto& [backend, settings, scheduler] = simulation;
    EXPECT_EQ(scheduler.get_state(), FrameState::outdated);
    EXPECT_FALSE(scheduler.is_idle());
    EXPECT_FALSE(scheduler.has_full_quality_image());
    EXPECT_FALSE(scheduler.has_presented_frame());

    simulation.advance_once();
    ASSERT_EQ(backend.frames.size(), 1U);
    EXPECT_EQ(backend.frames[0].sample_count, 1);
    EXPECT_FALSE(backend.frames[0].is_reduced);
    EXPECT_NEAR(backend.frames[0].seconds_per_sample, backend.sample_seconds + backend.resolve_seconds, 1e-9);
    EXPECT_EQ(scheduler.get_state(), FrameState::refining);
    EXPECT_TRUE(scheduler.has_full_quality_image());
    EXPECT_TRUE(scheduler.has_presented_frame());
}

TEST(FrameScheduler, RefinesToSampleLimitAndThenLaunchesNothing) {
    Simulation simulation;
    auto& [backend, settings, scheduler] = simulation;
    simulation.run_for(1);
    EXPECT_TRUE(scheduler.is_idle());
    EXPECT_EQ(backend.restarts.size(), 1U);
    EXPECT_EQ(backend.frames.back().sample_count, 64);

    backend.step_count = 0;
    const size_t frame_count = backend.frames.size();
    simulation.run_for(1);
    EXPECT_EQ(backend.step_count, 0);
    EXPECT_EQ(backend.frames.size(), frame_count);
}

TEST(FrameScheduler, ReducesResolutionToFrameBudgetInMotion) {
    Simulation simulation;
    auto& [backend, settings, scheduler] = simulation;
    backend.sample_seconds = 0.03;
    simulation.move_camera(10);
    EXPECT_EQ(backend.frames.size(), 10U);
    EXPECT_EQ(backend.frames.back().size, (Size{500, 250}));
    EXPECT_TRUE(backend.frames.back().is_reduced);
    EXPECT_LE(backend.frames.back().seconds_per_sample, 0.012);
    EXPECT_EQ(scheduler.get_state(), FrameState::settling);
    EXPECT_FALSE(scheduler.has_full_quality_image());

    settings.frame_budget_seconds = 0.1;
    simulation.move_camera(40);
    EXPECT_EQ(backend.frames.back().size, FakeBackend::full_size);
}

TEST(FrameScheduler, KeepsResolutionIfReductionIsDisabledOrUnsupported) {
    for (bool FrameSettings::* const flag : {&FrameSettings::use_dynamic_resolution, &FrameSettings::is_scalable}) {
        Simulation simulation;
        simulation.backend.sample_seconds = 0.1;
        simulation.settings.*flag = false;
        simulation.move_camera(20);
        EXPECT_EQ(simulation.backend.frames.back().size, FakeBackend::full_size);
    }
}

TEST(FrameScheduler, RestartsAtFullQualityAfterMotionTimeout) {
    Simulation simulation{SimulatedDevice::cpu};
    auto& [backend, settings, scheduler] = simulation;
    simulation.move_camera();
    simulation.run_for(0.14);
    EXPECT_EQ(scheduler.get_state(), FrameState::settling);
    EXPECT_TRUE(scheduler.is_in_motion());
    EXPECT_EQ(backend.step_count, 1) << "a CPU device stays free for the next preview";

    simulation.run_for(0.05);
    EXPECT_EQ(scheduler.get_state(), FrameState::refining);
    EXPECT_FALSE(scheduler.is_in_motion());
    ASSERT_EQ(backend.restarts.size(), 2U);
    EXPECT_EQ(backend.frames.back().size, FakeBackend::full_size);
    EXPECT_FALSE(backend.frames.back().is_reduced);
}

TEST(FrameScheduler, ReplacesProvisionalImageAtFullResolution) {
    Simulation simulation;
    auto& [backend, settings, scheduler] = simulation;
    backend.is_transient_provisional = true;
    simulation.move_camera(2);
    EXPECT_FALSE(backend.restarts[0].is_transient);
    EXPECT_TRUE(backend.restarts[1].is_transient);
    EXPECT_EQ(scheduler.get_state(), FrameState::settling);

    simulation.run_for(1);
    ASSERT_EQ(backend.restarts.size(), 3U);
    EXPECT_FALSE(backend.restarts[2].is_transient);
    simulation.move_camera();
    EXPECT_EQ(scheduler.get_state(), FrameState::refining) << "an isolated change is not transient";
}

TEST(FrameScheduler, LimitsDenoisingToSmallFractionOfTime) {
    Simulation simulation;
    auto& [backend, settings, scheduler] = simulation;
    backend.resolve_seconds = 0.05;
    settings.sample_limit = 100'000;
    simulation.run_for(3);
    for (size_t i = 1; i < 5; ++i) EXPECT_GE(backend.frames.at(i).sample_count, 3 * backend.frames[i - 1].sample_count);

    const int initial_resolve_count = backend.resolve_count;
    simulation.run_for(30);
    EXPECT_GE(backend.resolve_count - initial_resolve_count, 15);
    EXPECT_LE(backend.resolve_count - initial_resolve_count, 20) << "one second of resolves in 30";
}

TEST(FrameScheduler, PauseStopsAtFirstFullQualitySample) {
    Simulation simulation{SimulatedDevice::cpu};
    auto& [backend, settings, scheduler] = simulation;
    backend.sample_seconds = 0.1;
    settings.is_paused = true;
    simulation.run_for(2);
    EXPECT_TRUE(scheduler.is_idle());
    EXPECT_EQ(backend.frames.back().size, FakeBackend::full_size);
    EXPECT_EQ(backend.frames.back().sample_count, 1);

    settings.is_paused = false;
    simulation.run_for(10);
    EXPECT_EQ(backend.frames.back().sample_count, 64);
    EXPECT_EQ(backend.restarts.size(), 2U);
}

TEST(FrameScheduler, TimeLimitCountsFromEachRestart) {
    Simulation simulation;
    auto& [backend, settings, scheduler] = simulation;
    settings.sample_limit = 100'000;
    settings.time_limit_seconds = 0.5;
    for (int restart = 0; restart < 2; ++restart) {
        scheduler.invalidate();
        simulation.run_for(2);
        EXPECT_TRUE(scheduler.is_idle());
        EXPECT_NEAR(backend.frames.back().sample_count, 100, 7) << "to within one step";
    }
}

TEST(FrameScheduler, SampleLimitChangeRestartsOnlyIfNecessary) {
    Simulation simulation;
    auto& [backend, settings, scheduler] = simulation;
    const auto count_restarts_after = [&](int sample_limit) {
        settings.sample_limit = sample_limit;
        simulation.run_for(1);
        EXPECT_EQ(backend.frames.back().sample_count, sample_limit);
        return backend.restarts.size();
    };
    EXPECT_EQ(count_restarts_after(8), 1U);
    EXPECT_EQ(count_restarts_after(16), 1U);
    EXPECT_EQ(count_restarts_after(4), 2U);
    backend.can_raise_sample_limit = false;
    EXPECT_EQ(count_restarts_after(32), 3U);
}

TEST(FrameScheduler, RedisplayPresentsOnceWithoutTracing) {
    Simulation simulation;
    auto& [backend, settings, scheduler] = simulation;
    simulation.run_for(1);
    const size_t frame_count = backend.frames.size();
    backend.step_count = 0;

    scheduler.request_redisplay();
    EXPECT_FALSE(scheduler.is_idle());
    simulation.run_for(1);
    EXPECT_TRUE(scheduler.is_idle());
    EXPECT_EQ(backend.frames.size(), frame_count + 1);
    EXPECT_EQ(backend.frames.back().sample_count, 64);
    EXPECT_EQ(backend.step_count, 0);
}

TEST(FrameScheduler, PresentationWaitsForFreeSlot) {
    Simulation simulation;
    auto& [backend, settings, scheduler] = simulation;
    backend.free_slot_count = 0;
    simulation.run_for(1);
    EXPECT_EQ(scheduler.get_state(), FrameState::preview);
    EXPECT_EQ(backend.step_count, 1);

    backend.free_slot_count = 1;
    simulation.advance_once();
    backend.free_slot_count = 0;
    simulation.run_for(1);
    EXPECT_TRUE(backend.get_progress().is_finished) << "tracing continues without a slot";
    EXPECT_FALSE(scheduler.is_idle());

    backend.free_slot_count = 1;
    simulation.advance_once();
    EXPECT_TRUE(scheduler.is_idle());
    EXPECT_EQ(backend.frames.size(), 2U);
}

TEST(FrameScheduler, OverduePreviewIsRepeatedAtLowerResolution) {
    Simulation simulation;
    auto& [backend, settings, scheduler] = simulation;
    backend.sample_seconds = 10;
    simulation.run_for(0.4);
    scheduler.abort_overdue_preview();
    EXPECT_EQ(scheduler.get_state(), FrameState::preview);

    simulation.run_for(0.2);
    scheduler.abort_overdue_preview();
    EXPECT_EQ(scheduler.get_state(), FrameState::outdated);
    simulation.advance_once();
    EXPECT_EQ(backend.restarts.back().size, (Size{250, 125}));
}

TEST(FrameScheduler, UnscalablePreviewIsAbandonedOnlyAfterMotionStops) {
    Simulation simulation;
    auto& [backend, settings, scheduler] = simulation;
    backend.sample_seconds = 10;
    settings.is_scalable = false;
    simulation.run_for(1);
    scheduler.record_view_request();
    scheduler.abort_overdue_preview();
    EXPECT_EQ(scheduler.get_state(), FrameState::preview);

    simulation.run_for(0.2);
    scheduler.abort_overdue_preview();
    EXPECT_EQ(scheduler.get_state(), FrameState::refining);
    EXPECT_FALSE(scheduler.has_presented_frame());
}

TEST(FrameScheduler, PollsOnlyDuringSlowUserKernelPreview) {
    for (const bool is_user_kernel : {false, true}) {
        Simulation simulation;
        simulation.backend.sample_seconds = 10;
        simulation.settings.is_user_kernel = is_user_kernel;
        simulation.run_for(0.05);
        EXPECT_FALSE(simulation.scheduler.should_poll_during_preview());
        simulation.run_for(0.1);
        EXPECT_EQ(simulation.scheduler.should_poll_during_preview(), is_user_kernel);
    }
}

TEST(FrameScheduler, OnlyCpuWaitsForDisplayAfterPreview) {
    for (const SimulatedDevice device : {SimulatedDevice::gpu, SimulatedDevice::cpu}) {
        Simulation simulation{device};
        auto& [backend, settings, scheduler] = simulation;
        simulation.move_camera();
        EXPECT_FALSE(scheduler.should_wait_for_display());
        backend.free_slot_count = 1;
        EXPECT_EQ(scheduler.should_wait_for_display(), device == SimulatedDevice::cpu);
        backend.time_seconds += 0.04;
        EXPECT_FALSE(scheduler.should_wait_for_display()) << "the wait has a timeout";
    }
}

TEST(FrameScheduler, ContinuousMotionThrottlesBackgroundRender) {
    Simulation simulation;
    auto& [backend, settings, scheduler] = simulation;
    int background_step_count = 0;
    while (backend.time_seconds < 1) {
        simulation.move_camera();
        if (!scheduler.should_step_background_render()) continue;
        scheduler.record_background_step();
        ++background_step_count;
    }
    EXPECT_EQ(background_step_count, 6) << "one per 0.15 s";

    simulation.run_for(0.2);
    scheduler.record_background_step();
    EXPECT_TRUE(scheduler.should_step_background_render());
}

TEST(FrameScheduler, StepGrowsWhileViewIsStatic) {
    Simulation simulation;
    simulation.move_camera();
    const double initial_step_seconds = simulation.scheduler.get_step_seconds();
    simulation.run_for(2);
    EXPECT_GT(simulation.scheduler.get_step_seconds(), initial_step_seconds);
    simulation.move_camera();
    EXPECT_EQ(simulation.scheduler.get_step_seconds(), initial_step_seconds);
}

}  // namespace
}  // namespace clview::detail

#pragma once

#include <deque>
#include <optional>

#include "session/frame_scheduler.h"
#include "session/frame_slots.h"

namespace clview::detail {

class Engine;

// Runs a FrameScheduler's operations on an engine, and presents through a display driver's frame slots.
class EngineBackend final : public FrameBackend {
public:
    // Attaches the driver's context for `device` to `engine`.
    EngineBackend(Engine& engine, DisplayDriver& display_driver, const DeviceInfo& device);

    // Later frames carry `serial`, in slots of `size`.
    void set_view(Size size, u64 serial);

    // Returns whether `interop` differs from the previous request.
    bool request_interop(Interop interop);

    [[nodiscard]] FrameSlots& get_slots() { return slots_; }

    // Returns the median time of present_frame_and_wait, or 0 before the first measurement.
    [[nodiscard]] double compute_present_seconds() const;

    void restart(const RenderRegion& region) override;
    bool raise_sample_limit(int sample_limit) override;
    void render_step(double seconds, int max_sample_count) override;
    void pause_rendering() override;
    void finish_queue() override;
    void resolve_frame() override;
    void present_frame(bool is_reduced, double seconds_per_sample) override;
    void present_frame_and_wait(bool is_reduced, double seconds_per_sample) override;
    [[nodiscard]] RenderProgress get_progress() const override;
    double get_render_seconds() override;
    [[nodiscard]] bool has_free_slot() const override { return slots_.has_free_slot(); }
    [[nodiscard]] bool are_all_slots_free() const override { return slots_.are_all_slots_free(); }

private:
    Engine& engine_;
    FrameSlots slots_;
    Size size_;
    u64 serial_ = 0;
    std::optional<DeviceImage> resolved_image_;  // between resolve_frame and present_frame
    std::deque<double> present_seconds_;
};

}  // namespace clview::detail

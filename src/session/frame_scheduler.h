// Decides what the interactive session renders and presents, and when. It uses no device and no real clock.
#pragma once

#include <functional>
#include <optional>

#include "session/dynamic_resolution.h"

namespace clview::detail {

struct FrameSettings {
    Size size;
    int sample_limit = 1;
    double frame_budget_seconds = 0;  // of a preview; 0 selects the device's default
    float time_limit_seconds = 0;     // since the last restart; 0 for none
    bool use_dynamic_resolution = true;
    bool is_scalable = true;      // the renderer can render the same view at a lower resolution
    bool is_user_kernel = false;  // the frame time is unbounded
    bool is_paused = false;       // stop at the first sample at full quality, so that the view can still change
};

struct RenderProgress {
    int sample_count = 0;  // per pixel, including queued samples
    bool is_finished = false;
    bool is_provisional = false;  // the last restart chose approximations that suit a moving camera
};

// The operations that FrameScheduler drives. Those that enqueue work return without waiting for it.
class FrameBackend {
public:
    virtual ~FrameBackend() = default;

    virtual void restart(const RenderRegion& region) = 0;

    // Returns false if the higher limit requires a restart.
    virtual bool raise_sample_limit(int sample_limit) = 0;

    // Enqueues about `seconds` of work, up to a total of `max_sample_count`, and waits for the previous step.
    virtual void render_step(double seconds, int max_sample_count) = 0;
    virtual void pause_rendering() = 0;
    virtual void finish_queue() = 0;

    // Enqueues the film resolve and the denoiser, for the next present_frame.
    virtual void resolve_frame() = 0;

    // Enqueues the display transform into a free slot.
    virtual void present_frame(bool is_reduced, double seconds_per_sample) = 0;

    // The same on an idle queue, and waits for the result.
    virtual void present_frame_and_wait(bool is_reduced, double seconds_per_sample) = 0;

    // These two refer to the last restart.
    [[nodiscard]] virtual RenderProgress get_progress() const = 0;
    virtual double get_render_seconds() = 0;

    [[nodiscard]] virtual bool has_free_slot() const = 0;
    [[nodiscard]] virtual bool are_all_slots_free() const = 0;
};

//   outdated -> preview -> settling -> refining
//
// A preview at full quality skips `settling`. invalidate() returns to `outdated` from any state.
enum class FrameState {
    outdated,  // the film does not match the view; the next advance() restarts it
    preview,   // rendering one sample, at a quality that fits the frame budget
    settling,  // the preview was reduced; restarts at full quality once the view has stopped changing
    refining,  // accumulating samples at full quality, until finished or paused
};

// The caller must not apply view changes during a preview, or a moving camera would never get a frame. It calls
// abort_overdue_preview() instead.
class FrameScheduler {
public:
    using Clock = std::function<double()>;  // monotonic, in seconds

    // A CPU device has longer default budgets, and shares its cores with software GL.
    FrameScheduler(FrameBackend& backend, bool is_cpu_device, Clock clock);

    // A change of `settings.size` also requires invalidate().
    void set_settings(const FrameSettings& settings) { settings_ = settings; }
    void invalidate() { state_ = FrameState::outdated; }

    // Presents the film again with its samples, after a change of the display settings.
    void request_redisplay() { needs_redisplay_ = true; }

    // Call when a view change arrives, whether or not it is applied yet.
    void record_view_request() { view_request_time_ = clock_(); }

    // Call while a view change is pending. A preview that is far over budget is repeated at a lower quality. If there
    // is none, it is abandoned once the view has stopped changing.
    void abort_overdue_preview();

    // Does the next step of the current state. Returns whether more work can follow immediately.
    bool advance();

    [[nodiscard]] FrameState get_state() const { return state_; }

    // Whether the view has been presented since the last restart.
    [[nodiscard]] bool has_presented_frame() const { return is_accumulating() && presented_sample_count_ > 0; }
    [[nodiscard]] bool has_full_quality_image() const;

    // Whether the final image has been presented, so that no frame follows until something changes.
    [[nodiscard]] bool is_idle() const;
    [[nodiscard]] bool is_in_motion() const;

    // Whether to launch nothing, and keep view changes pending, until GL has drawn the last preview.
    [[nodiscard]] bool should_wait_for_display() const;

    // Whether to look for a rebuilt user kernel during its preview, so that a slow version does not block its fix.
    [[nodiscard]] bool should_poll_during_preview() const;

    // Motion has priority over background renders, but continuous motion must not starve them.
    [[nodiscard]] bool should_step_background_render() const;
    void record_background_step() { background_step_time_ = clock_(); }

    [[nodiscard]] double get_step_seconds() const;

private:
    [[nodiscard]] double get_seconds_since(double time) const { return clock_() - time; }
    [[nodiscard]] double get_frame_budget() const;
    [[nodiscard]] bool can_reduce() const { return settings_.use_dynamic_resolution && settings_.is_scalable; }
    [[nodiscard]] bool is_accumulating() const {
        return state_ == FrameState::settling || state_ == FrameState::refining;
    }
    [[nodiscard]] bool is_reduced() const;
    [[nodiscard]] bool is_sampling_stopped() const;
    [[nodiscard]] bool is_presentation_due(int sample_count) const;

    void update_region();
    void restart_region(const RenderRegion& region);
    void start_accumulation();
    bool advance_preview();
    bool advance_accumulation();
    void record_presentation(double seconds_per_sample);

    FrameBackend& backend_;
    bool is_cpu_device_;
    Clock clock_;
    FrameSettings settings_;
    DynamicResolution resolution_{is_cpu_device_};

    FrameState state_ = FrameState::outdated;
    std::optional<RenderRegion> region_;  // of the last restart
    bool needs_redisplay_ = false;
    int presented_sample_count_ = 0;
    double seconds_per_sample_ = 0;         // of the last presented frame
    double display_seconds_per_pixel_ = 0;  // to resolve, denoise and present the last preview

    double view_request_time_ = clock_();
    double change_time_ = clock_();  // when the last preview started, or was presented
    double restart_time_ = clock_();
    double present_time_ = clock_();
    double background_step_time_ = clock_();
};

}  // namespace clview::detail

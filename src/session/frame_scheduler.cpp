#include "session/frame_scheduler.h"

#include <algorithm>
#include <utility>

#include "job/stop_criteria.h"

namespace clview::detail {
namespace {

// The view counts as moving for this long after a change.
constexpr double motion_timeout_seconds = 0.15;

}  // namespace

FrameScheduler::FrameScheduler(FrameBackend& backend, bool is_cpu_device, Clock clock)
    : backend_{backend}, is_cpu_device_{is_cpu_device}, clock_{std::move(clock)} {}

double FrameScheduler::get_frame_budget() const {
    if (settings_.frame_budget_seconds > 0) return settings_.frame_budget_seconds;
    return is_cpu_device_ ? 0.04 : 0.012;
}

// A view change waits for up to two queued steps. Longer steps make larger launches, which have a higher throughput, so
// the step grows while the view is static.
double FrameScheduler::get_step_seconds() const {
    const double static_seconds = get_seconds_since(change_time_);
    if (is_cpu_device_) return static_seconds < 1 ? 0.015 : 0.025;
    return static_seconds < 0.1 ? 0.005 : static_seconds < 1 ? 0.03 : 0.05;
}

bool FrameScheduler::is_reduced() const {
    return region_->size != settings_.size || region_->max_diffuse_bounces != RenderRegion{}.max_diffuse_bounces ||
           backend_.get_progress().is_provisional;
}

bool FrameScheduler::is_sampling_stopped() const {
    const RenderProgress progress = backend_.get_progress();
    const StopCriteria criteria{.seconds = settings_.time_limit_seconds};
    return progress.is_finished || (settings_.is_paused && progress.sample_count > 0) ||
           criteria.is_time_limit_reached(get_seconds_since(restart_time_), progress.sample_count);
}

bool FrameScheduler::has_full_quality_image() const {
    return state_ != FrameState::outdated && !is_reduced() && backend_.get_progress().sample_count > 0;
}

bool FrameScheduler::is_idle() const {
    return state_ == FrameState::refining && !needs_redisplay_ && is_sampling_stopped() &&
           presented_sample_count_ == backend_.get_progress().sample_count;
}

bool FrameScheduler::is_in_motion() const {
    return state_ == FrameState::preview || get_seconds_since(change_time_) < motion_timeout_seconds;
}

// Software GL and a CPU device share the cores. Run in turn, both finish sooner, and the next preview has a newer view.
bool FrameScheduler::should_wait_for_display() const {
    return is_cpu_device_ && state_ != FrameState::preview && !backend_.are_all_slots_free() &&
           get_seconds_since(change_time_) < 0.03;
}

bool FrameScheduler::should_poll_during_preview() const {
    return state_ == FrameState::preview && settings_.is_user_kernel && get_seconds_since(restart_time_) > 0.1;
}

bool FrameScheduler::should_step_background_render() const {
    return state_ != FrameState::preview &&
           (!is_in_motion() || get_seconds_since(background_step_time_) > motion_timeout_seconds);
}

void FrameScheduler::abort_overdue_preview() {
    if (state_ != FrameState::preview) return;
    if (get_seconds_since(restart_time_) <= std::max(0.5, 4 * get_frame_budget())) return;
    if (can_reduce() && backend_.get_progress().sample_count == 0 && resolution_.lower_quality())
        invalidate();
    else if (get_seconds_since(view_request_time_) >= motion_timeout_seconds)
        start_accumulation();
}

bool FrameScheduler::advance() {
    update_region();
    return state_ == FrameState::preview ? advance_preview() : advance_accumulation();
}

void FrameScheduler::update_region() {
    const int sample_limit = settings_.sample_limit;
    if (state_ != FrameState::outdated && region_->sample_limit != sample_limit) {
        if (region_->sample_limit < sample_limit && backend_.raise_sample_limit(sample_limit))
            region_->sample_limit = sample_limit;
        else
            invalidate();
    }

    const RenderRegion full_region = RenderRegion::make_full_frame(settings_.size, sample_limit);
    const double static_seconds = get_seconds_since(change_time_);
    if (state_ == FrameState::outdated) {
        RenderRegion region = can_reduce() ? resolution_.reduce_region(full_region) : full_region;
        region.is_transient = region_ && (region.size != settings_.size || static_seconds < motion_timeout_seconds);
        restart_region(region);
        state_ = FrameState::preview;
        change_time_ = clock_();
    } else if (state_ == FrameState::settling && static_seconds > motion_timeout_seconds) {
        restart_region(full_region);
        start_accumulation();
    }
}

void FrameScheduler::restart_region(const RenderRegion& region) {
    restart_time_ = clock_();
    region_ = region;
    needs_redisplay_ = false;
    presented_sample_count_ = 0;
    backend_.restart(region);
}

void FrameScheduler::start_accumulation() { state_ = is_reduced() ? FrameState::settling : FrameState::refining; }

void FrameScheduler::record_presentation(double seconds_per_sample) {
    presented_sample_count_ = backend_.get_progress().sample_count;
    seconds_per_sample_ = seconds_per_sample;
    needs_redisplay_ = false;
    present_time_ = clock_();
}

// Waits for each phase, so that its time can be measured.
bool FrameScheduler::advance_preview() {
    if (backend_.get_progress().sample_count == 0) {
        backend_.render_step(2 * get_frame_budget(), 1);
        if (backend_.get_progress().sample_count == 0) return true;
    }
    if (!backend_.has_free_slot()) return false;
    backend_.finish_queue();
    const double render_seconds = backend_.get_render_seconds();

    const double display_start_time = clock_();
    backend_.resolve_frame();
    backend_.finish_queue();
    const double frame_seconds = render_seconds + get_seconds_since(display_start_time);
    backend_.present_frame_and_wait(is_reduced(), frame_seconds);
    record_presentation(frame_seconds);

    const double display_seconds = get_seconds_since(display_start_time);
    display_seconds_per_pixel_ = display_seconds / static_cast<double>(region_->size.get_area());
    resolution_.record_frame_time(render_seconds / presented_sample_count_ + display_seconds, get_frame_budget());
    start_accumulation();
    change_time_ = clock_();
    return true;
}

// Denoising and presenting take at most 1/30 of the time, unless the sample count has tripled. Frames also get rarer as
// the image converges, since each one changes less.
bool FrameScheduler::is_presentation_due(int sample_count) const {
    if (sample_count == 0) return false;
    if (needs_redisplay_) return true;
    if (sample_count == presented_sample_count_) return false;
    const double cost_interval = 30 * display_seconds_per_pixel_ * static_cast<double>(region_->size.get_area());
    const double convergence_interval = std::clamp(0.4 * get_seconds_since(restart_time_), 1.0 / 60, 0.3);
    return is_sampling_stopped() || sample_count >= 3 * presented_sample_count_ ||
           get_seconds_since(present_time_) > std::max(cost_interval, convergence_interval);
}

bool FrameScheduler::advance_accumulation() {
    // The next view change usually follows a preview immediately, and should find the device idle.
    const double static_seconds = get_seconds_since(change_time_);
    if (state_ == FrameState::settling && static_seconds < (is_cpu_device_ ? motion_timeout_seconds : 0.02))
        return false;
    if (settings_.is_scalable && static_seconds < 0.004) return false;

    const bool is_sampling = !is_sampling_stopped();
    if (is_sampling)
        backend_.render_step(get_step_seconds(), max_samples);
    else
        backend_.pause_rendering();

    const int sample_count = backend_.get_progress().sample_count;
    if (is_presentation_due(sample_count) && backend_.has_free_slot()) {
        const int new_sample_count = sample_count - presented_sample_count_;
        const double elapsed_seconds = get_seconds_since(presented_sample_count_ == 0 ? restart_time_ : present_time_);
        const double seconds_per_sample =
            new_sample_count > 0 && is_sampling ? elapsed_seconds / new_sample_count : seconds_per_sample_;
        backend_.resolve_frame();
        backend_.present_frame(state_ == FrameState::settling, seconds_per_sample);
        record_presentation(seconds_per_sample);
        if (is_sampling_stopped()) backend_.finish_queue();
    }
    return is_sampling;
}

}  // namespace clview::detail

#include "session/session.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "compute/device_selection.h"
#include "core/clock.h"
#include "core/file_watcher.h"
#include "job/recent_files.h"
#include "session/capture_queue.h"
#include "session/engine_backend.h"
#include "session/viewport_framing.h"

namespace clview::detail {
namespace {

constexpr double status_interval_seconds = 0.5;
constexpr double busy_status_interval_seconds = 0.2;
constexpr double active_poll_interval_seconds = 0.002;

// OpenCL has no status for a reset or removed device, but after either no command on the queue completes.
bool is_device_lost(const Context& context) {
    cl::Event marker;
    return context.get_queue().enqueueMarkerWithWaitList(nullptr, &marker) != CL_SUCCESS || marker.wait() != CL_SUCCESS;
}

// Applies the window's requests to an engine, and posts the replies. FrameScheduler decides what is rendered.
class Session {
public:
    Session(const SessionOptions& options, DisplayDriver& display_driver, const ReplyCallback& post_reply)
        : options_{options}, post_reply_{post_reply}, backend_{engine_, display_driver, devices_.front()} {}

    void run_loop(BlockingQueue<SessionRequest>& requests);

    // Posts a StoppedReply and returns true if the device is lost.
    bool report_lost_device(const Error& error);

private:
    void handle_request(OpenRequest& request);
    void handle_request(ViewRequest& request);
    void handle_request(ReleaseFrameRequest& request) { backend_.get_slots().release_slot(request.slot); }
    void handle_request(PickRequest& request) { pending_picks_.push_back(request); }
    void handle_request(PointerState& request);
    void handle_request(RebuildRequest& request);
    void handle_request(SaveImageRequest& request) { pending_saves_.push_back(std::move(request)); }
    void handle_request(SessionCommand command);

    [[nodiscard]] EngineOptions make_engine_options(bool interactive) const;
    [[nodiscard]] bool can_render() const {
        return !is_halted_ && engine_.is_ready() && view_.size.get_area() > 0 && render_error_.empty();
    }
    [[nodiscard]] bool is_playing() const {
        return can_render() && !view_.is_paused && engine_.get_renderer_state().is_animated;
    }

    bool advance_frame();
    bool advance_captures();
    void apply_changes();
    void apply_view(ViewRequest request);
    void poll_engine();
    bool apply_update(UpdateResult update);
    void update_frame_settings();
    void update_interop();
    void advance_time();
    void process_picks();
    void process_saves();
    void post_status();

    const SessionOptions& options_;
    const ReplyCallback& post_reply_;
    const std::vector<DeviceInfo> devices_ = select_devices(options_.device);
    Engine engine_{options_.view, devices_.front(), make_engine_options(true)};
    EngineBackend backend_;
    FrameScheduler scheduler_{backend_, devices_.front().is_cpu(),
                              [stopwatch = Stopwatch{}] { return stopwatch.get_elapsed_seconds(); }};
    CaptureQueue captures_{post_reply_};
    DefaultFraming framing_;

    ViewRequest view_;  // the last one applied, without its values
    u32 epoch_ = 0;
    bool is_halted_ = options_.is_halted;
    std::string render_error_;  // caused by the current view and size
    bool has_scene_info_ = false;
    bool has_opened_ = false;
    bool has_checked_keys_ = false;

    std::optional<ViewRequest> pending_view_;
    std::vector<PickRequest> pending_picks_;
    std::vector<SaveImageRequest> pending_saves_;
    int pending_step_count_ = 0;
    bool is_view_locked_ = false;  // until a save is done, or a moving camera would never reach full quality
    bool is_quit_requested_ = false;

    StatusReply last_status_;
    Stopwatch status_timer_;
    bool is_status_due_ = true;
};

EngineOptions Session::make_engine_options(bool interactive) const {
    return {.interactive = interactive,
            .bypass_cache = interactive && options_.fresh,
            .size = options_.size,
            .on_timeout = [post_reply = post_reply_](const std::string& message) { post_reply(StoppedReply{message}); },
            .secondary_devices = {devices_.begin() + 1, devices_.end()},
            .on_files_opened = add_recent_files};
}

void Session::handle_request(OpenRequest& request) {
    try {
        engine_.open_inputs(std::move(request.inputs), std::move(request.values), std::move(request.stored_index_keys));
    } catch (const UsageError& error) {
        post_reply_(LogMessage{error.what(), true});
    }
    is_status_due_ = true;
}

void Session::handle_request(ViewRequest& request) {
    pending_view_ = std::move(request);
    scheduler_.record_view_request();
}

void Session::handle_request(PointerState& request) {
    engine_.set_pointer(request);
    is_status_due_ = true;
}

void Session::handle_request(RebuildRequest& request) {
    engine_.rebuild_programs(request.fresh);
    is_halted_ = false;
    is_status_due_ = true;
}

void Session::handle_request(SessionCommand command) {
    switch (command) {
        case SessionCommand::cancel_load: engine_.cancel_load(); break;
        case SessionCommand::cancel_capture: captures_.cancel_renders(); break;
        case SessionCommand::report: is_status_due_ = true; break;
        case SessionCommand::step: ++pending_step_count_; break;
        case SessionCommand::quit: is_quit_requested_ = true; break;
    }
}

void Session::update_frame_settings() {
    const Settings& settings = engine_.get_settings();
    const Capabilities capabilities = engine_.get_capabilities();
    scheduler_.set_settings(
        {.size = view_.size,
         .sample_limit = settings.render.samples > 0 ? settings.render.samples : default_window_samples,
         .frame_budget_seconds = settings.window.frame_budget / 1000,
         .time_limit_seconds = settings.render.seconds,
         .use_dynamic_resolution = settings.window.adaptive,
         .is_scalable = capabilities.tile_margin.has_value(),
         .is_user_kernel = capabilities.step_timeout_seconds.has_value(),
         .is_paused = view_.is_paused || captures_.get_progress().has_value()});
}

// Returns update.scene_info_changed.
bool Session::apply_update(UpdateResult update) {
    for (LogMessage& message : update.messages) post_reply_(std::move(message));
    if (update.values_replaced) ++epoch_;
    if (update.change >= Change::restart) {
        scheduler_.invalidate();
        render_error_.clear();
    }
    if (update.change == Change::redisplay) scheduler_.request_redisplay();
    return update.scene_info_changed;
}

void Session::poll_engine() {
    const bool was_ready = engine_.is_ready();
    UpdateResult update = engine_.poll_results();
    if (was_ready && update.change >= Change::restart) is_halted_ = false;
    bool scene_info_changed = apply_update(std::move(update));
    has_scene_info_ = has_scene_info_ || scene_info_changed;
    // Framing precedes rendering, so that no frame shows the model under the panel.
    if (has_scene_info_ && framing_.update_camera(engine_, view_.framing, epoch_)) {
        apply_update(engine_.poll_results());
        scene_info_changed = true;
    }
    has_opened_ = has_opened_ || engine_.is_ready();
    if (scene_info_changed) {
        post_reply_(
            SceneOpenedReply{engine_.get_scene_info(), epoch_, engine_.get_values(), framing_.get_pivot_offset()});
        is_status_due_ = true;
    }
    if (!has_checked_keys_ && engine_.is_ready() && !engine_.get_renderer_state().is_busy) {
        has_checked_keys_ = true;
        for (std::string& message : engine_.list_unknown_key_errors())
            post_reply_(LogMessage{std::move(message), true});
    }
}

void Session::apply_view(ViewRequest request) {
    try {
        if (request.epoch == epoch_) engine_.set_values(std::exchange(request.values, {}));
    } catch (const UsageError& error) {
        post_reply_(LogMessage{error.what(), true});
    }
    if (request.size != view_.size) {
        scheduler_.invalidate();
        render_error_.clear();
    }
    is_halted_ = is_halted_ && engine_.get_values() == options_.view.values;
    backend_.set_view(request.size, request.serial);
    view_ = std::move(request);
}

void Session::update_interop() {
    const Interop interop = engine_.get_settings().window.interop;
    if (!backend_.request_interop(interop)) return;
    scheduler_.request_redisplay();
    const InteropChoice& choice = backend_.get_slots().get_interop_choice();
    if (interop != Interop::automatic && interop != choice.interop)
        post_reply_(LogMessage{"Frames are copied through the host. " + choice.reason});
}

// A user kernel's time advances only after its current frame has been presented, and not while a save is pending.
void Session::advance_time() {
    const bool is_single_step = pending_step_count_ > 0;
    if (!scheduler_.has_presented_frame() || !pending_saves_.empty() || (!is_playing() && !is_single_step)) return;
    const bool has_new_frame = engine_.advance_time(is_single_step);
    if (has_new_frame) scheduler_.invalidate();
    if (is_single_step && (has_new_frame || !engine_.get_renderer_state().is_animated)) --pending_step_count_;
}

void Session::apply_changes() {
    if (pending_view_ && !is_view_locked_) apply_view(*std::exchange(pending_view_, std::nullopt));
    is_view_locked_ = !pending_saves_.empty();
    poll_engine();
    if (!can_render()) return;
    update_frame_settings();
    update_interop();
    advance_time();
}

// Returns whether more work can follow immediately.
bool Session::advance_frame() {
    if (scheduler_.should_wait_for_display()) return false;
    try {
        if (pending_view_ && can_render()) scheduler_.abort_overdue_preview();
        if (scheduler_.should_poll_during_preview()) poll_engine();
        if (scheduler_.get_state() != FrameState::preview || !can_render()) apply_changes();
        return can_render() && scheduler_.advance();
    } catch (const Error& error) {
        if (!has_opened_ || is_device_lost(engine_.get_context())) throw;
        // For example, the film does not fit in device memory. Another view or size may succeed.
        render_error_ = error.what();
        scheduler_.invalidate();
        return false;
    }
}

// Returns whether more work can follow immediately.
bool Session::advance_captures() {
    if (!scheduler_.should_step_background_render()) return false;
    const bool has_rendered = captures_.advance_renders(scheduler_.get_step_seconds());
    scheduler_.record_background_step();
    if (can_render()) update_frame_settings();  // the end of a background render resumes sampling
    return has_rendered;
}

void Session::process_picks() {
    const bool can_pick =
        can_render() && scheduler_.get_state() != FrameState::outdated && engine_.get_renderer_state().can_pick;
    if (!can_pick && engine_.is_busy()) return;
    for (const PickRequest& pick : std::exchange(pending_picks_, {}))
        post_reply_(PickReply{pick.purpose, can_pick ? engine_.pick_object(pick.position) : std::nullopt});
}

void Session::process_saves() {
    if (pending_saves_.empty() || (pending_view_ && !is_view_locked_)) return;
    const bool has_failed = !can_render() && (is_halted_ || !render_error_.empty() || !engine_.is_busy());
    const bool has_image = can_render() && scheduler_.has_full_quality_image();
    std::erase_if(pending_saves_, [&](const SaveImageRequest& request) {
        if (has_failed)
            post_reply_(SaveImageResult{request.path,
                                        fmt::format("Cannot save '{}': no image has been rendered.", request.path)});
        else if (request.is_final_render && can_render())
            captures_.enqueue_render(engine_, make_engine_options(false), request.path);
        else if (has_image)
            captures_.save_current_image(engine_, request.path);
        else
            return false;
        return true;
    });
    is_view_locked_ = is_view_locked_ && !pending_saves_.empty();
}

void Session::post_status() {
    const FrameSlots& slots = backend_.get_slots();
    const bool is_idle = (!can_render() || scheduler_.is_idle()) && !pending_view_ && !slots.has_pending_frames() &&
                         !engine_.is_busy() && !captures_.is_busy() && pending_saves_.empty() && !is_playing();
    const bool has_changed = is_idle != last_status_.is_idle || (is_idle && view_.serial != last_status_.serial) ||
                             captures_.get_progress().has_value() != last_status_.capture_progress.has_value();
    const double interval = engine_.is_busy() ? busy_status_interval_seconds : status_interval_seconds;
    if (!is_status_due_ && !has_changed && (is_idle || status_timer_.get_elapsed_seconds() < interval)) return;

    last_status_ = {.status = engine_.get_status(),
                    .interop = slots.get_interop_choice().interop,
                    .interop_reason = slots.get_interop_choice().reason,
                    .present_seconds = backend_.compute_present_seconds(),
                    .capture_progress = captures_.get_progress(),
                    .is_idle = is_idle,
                    .serial = view_.serial};
    if (!render_error_.empty()) last_status_.status.error_message = render_error_;
    post_reply_(last_status_);
    is_status_due_ = false;
    status_timer_ = {};
}

bool Session::report_lost_device(const Error& error) {
    if (!is_device_lost(engine_.get_context())) return false;
    post_reply_(StoppedReply{.error_message = fmt::format("The device was lost. {}", error.what()),
                             .is_restartable = engine_.get_capabilities().step_timeout_seconds == std::nullopt});
    return true;
}

void Session::run_loop(BlockingQueue<SessionRequest>& requests) {
    for (double timeout_seconds = 0; !is_quit_requested_;) {
        for (auto request = requests.pop(timeout_seconds); request; request = requests.pop())
            std::visit([this](auto& message) { handle_request(message); }, *request);
        bool has_more_work = advance_frame();
        engine_.pause_bvh_refinement(devices_.front().is_cpu() && can_render() && scheduler_.is_in_motion());
        has_more_work = advance_captures() || has_more_work;
        while (const std::optional<Frame> frame = backend_.get_slots().take_finished_frame()) post_reply_(*frame);
        process_picks();
        process_saves();
        post_status();
        timeout_seconds = has_more_work          ? 0
                          : last_status_.is_idle ? FileWatcher::interval_seconds
                                                 : active_poll_interval_seconds;
    }
}

}  // namespace

void run_session(const SessionOptions& options, DisplayDriver& display_driver, BlockingQueue<SessionRequest>& requests,
                 const ReplyCallback& post_reply) {
    Session session{options, display_driver, post_reply};
    try {
        session.run_loop(requests);
    } catch (const Error& error) {
        if (!session.report_lost_device(error)) throw;
    }
}

}  // namespace clview::detail

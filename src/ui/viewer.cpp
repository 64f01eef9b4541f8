#include "ui/viewer.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <utility>

#include <fmt/core.h>

#include "core/error.h"
#include "display/gl_display_driver.h"
#include "ui/input/input_controller.h"
#include "ui/panels/overlays.h"
#include "ui/panels/panel.h"
#include "ui/state_dump.h"
#include "ui/widgets/widgets.h"

namespace clview::detail {
namespace {

std::atomic<bool> is_termination_requested = false;

void install_signal_handlers() {
    struct sigaction action{};
    action.sa_handler = [](int) { is_termination_requested = true; };
    action.sa_flags = SA_RESETHAND | SA_RESTART;  // a second signal terminates the process
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
}

// Returns the largest centred rectangle in `window` with the aspect ratio aspect.x / aspect.y.
WindowRect compute_letterbox(Size window, glm::ivec2 aspect) {
    const double scale = std::min(1.0 * window.width / aspect.x, 1.0 * window.height / aspect.y);
    const Size size{std::max(static_cast<int>(std::lround(aspect.x * scale)), 1),
                    std::max(static_cast<int>(std::lround(aspect.y * scale)), 1)};
    return {(window.width - size.width) / 2, (window.height - size.height) / 2, size};
}

class Viewer {
public:
    explicit Viewer(const ViewerOptions& options);
    Viewer(const Viewer&) = delete;
    Viewer& operator=(const Viewer&) = delete;
    ~Viewer();

    int run_event_loop();

private:
    void open_window(Size size);
    [[nodiscard]] bool should_close() const;
    [[nodiscard]] double compute_event_timeout() const;
    [[nodiscard]] FramingViewport compute_viewport(WindowRect image_rect) const;
    void log_message(std::string_view text);
    void run_ui_frame();
    void draw_window(WindowRect image_rect);
    int shut_down();

    const ViewerOptions& options_;
    Preferences preferences_ = load_preferences();
    std::optional<GlWindow> window_;
    std::optional<ImageLayer> image_layer_;
    std::optional<Gui> gui_;
    std::optional<Workspace> workspace_;
    std::promise<GLFWwindow*> hidden_context_;
    std::shared_future<GLFWwindow*> hidden_context_ready_ = hidden_context_.get_future();
    FrameStatistics frame_statistics_;
    std::optional<UiContext> ui_;
    InputController input_controller_;
    std::optional<Frame> pending_frame_;
    bool needs_redraw_ = true;
    Stopwatch draw_timer_;
    Stopwatch title_timer_;
    u64 non_fallback_frame_count_ = 0;  // rendered by the requested kernel
    u64 transition_count_ = 0;
    u64 message_count_ = 0;
};

// The session starts first, so that device selection and file loading overlap with GL initialisation.
Viewer::Viewer(const ViewerOptions& options) : options_{options} {
    SessionOptions start = options.session;
    start.size = options.size.value_or(Size{preferences_.window_size.x, preferences_.window_size.y});
    workspace_.emplace(
        start, Workspace::Callbacks{
                   .make_display_driver = [this] { return make_gl_display_driver(hidden_context_ready_); },
                   .wake = GlWindow::post_wake_event,
                   .present_frame =
                       [this](const Frame& frame) { return image_layer_->set_frame(pending_frame_.emplace(frame)); },
                   .detach_frames = [this] { image_layer_->detach_from_slot(); },
                   .log = [this](std::string_view text) { log_message(text); },
               });
    try {
        open_window(start.size);
    } catch (...) {
        hidden_context_ = {};
        throw;
    }
    if (!options.view_to_open.empty()) workspace_->open_paths({options.view_to_open});
}

void Viewer::open_window(Size size) {
    window_.emplace(WindowOptions{size, options_.size.has_value(), options_.use_egl});
    hidden_context_.set_value(window_->get_shared_context());
    workspace_->submit_view(window_->get_framebuffer_size(), false,
                            compute_viewport({0, 0, window_->get_framebuffer_size()}));
    image_layer_.emplace();
    gui_.emplace(*window_);
    constexpr int render_tab = 1;  // has a user kernel's parameters
    if (has_image_reader(workspace_->view.inputs.files, workspace_->view.values)) preferences_.tab_index = render_tab;
    ui_.emplace(UiContext{*workspace_, preferences_, frame_statistics_, GlWindow::get_renderer_name()});
}

Viewer::~Viewer() { window_->hide_window(); }

bool Viewer::should_close() const {
    if (window_->is_close_requested() || ui_->is_quit_requested || is_termination_requested) return true;
    const bool finished = workspace_->is_idle() && !workspace_->is_paused && !input_controller_.is_animating() &&
                          !workspace_->confirmation;
    return options_.frame_limit > 0 && (non_fallback_frame_count_ >= options_.frame_limit || finished);
}

double Viewer::compute_event_timeout() const {
    if (!window_->events.empty() || workspace_->has_unreleased_frames()) return 0;
    // ImGui needs several frames to converge on a new layout.
    if (needs_redraw_ && !input_controller_.is_animating()) return 0.004;
    if (input_controller_.is_animating())
        return std::clamp(frame_statistics_.get_frame_milliseconds() / 4000, 0.004, 0.02);
    return workspace_->needs_polling() ? 0.02 : 0.25;
}

FramingViewport Viewer::compute_viewport(WindowRect image_rect) const {
    return {image_rect.size,
            std::max(compute_panel_edge(preferences_, window_->get_content_scale()) - image_rect.x, 0)};
}

void Viewer::log_message(std::string_view text) {
    options_.log(text);
    ++message_count_;
}

void Viewer::draw_window(WindowRect image_rect) {
    const Stopwatch stopwatch;
    image_layer_->draw_image(window_->get_framebuffer_size(), image_rect);
    Gui::submit_draw_data();
    if (std::exchange(ui_->is_screenshot_requested, false))
        workspace_->save_pixels(workspace_->reserve_image_path(".png"), window_->read_pixels());
    window_->swap_buffers();
    draw_timer_ = {};
    if (pending_frame_ && !pending_frame_->is_fallback) ++non_fallback_frame_count_;
    if (pending_frame_)
        frame_statistics_.record_presentation(*std::exchange(pending_frame_, std::nullopt),
                                              GlWindow::get_time_seconds(), stopwatch.get_elapsed_seconds());
}

void Viewer::run_ui_frame() {
    Workspace& workspace = *workspace_;
    workspace.process_replies();
    if (!window_->dropped_paths.empty()) workspace.open_paths(std::exchange(window_->dropped_paths, {}));

    const Size size = window_->get_framebuffer_size();
    const WindowRect image_rect = workspace.preview_capture
                                      ? compute_letterbox(size, workspace.get_settings().render.size)
                                      : WindowRect{0, 0, size};
    const FrameInput input = gui_->begin_frame(preferences_.interface_scale);
    transition_count_ += input.transition_count;
    workspace.viewport = compute_viewport(image_rect);
    input_controller_.process_input(*ui_, input, image_rect);
    if (preferences_.is_panel_visible) {
        draw_panel(*ui_);
        draw_selection_card(*ui_);
    }
    draw_overlays(*ui_);
    workspace.unsaved_edits.store_changes(workspace.view.values, ImGui::IsAnyItemActive());
    const bool has_ui_changed = gui_->end_frame();
    const bool hidden = window_->is_minimised();
    frame_statistics_.record_request(workspace.submit_view(image_rect.size, hidden, compute_viewport({0, 0, size})),
                                     input.oldest_event_seconds);
    if (!pending_frame_ || hidden)
        workspace.release_frames();  // after submit_view, so that the session continues with the newest view

    // Software GL competes with a CPU device for cores, so the window is redrawn only when it has changed, and for UI
    // changes at most at 60 Hz. While the camera moves, UI changes wait for the next frame.
    needs_redraw_ = !hidden && (needs_redraw_ || has_ui_changed || input.needs_redraw);
    const double min_draw_interval = input_controller_.is_moving_camera() ? 0.15 : 1.0 / 60;
    if (!hidden && (pending_frame_ || ui_->is_screenshot_requested ||
                    (needs_redraw_ && draw_timer_.get_elapsed_seconds() > min_draw_interval))) {
        draw_window(image_rect);
        needs_redraw_ = has_ui_changed || image_layer_->is_fading();
    }
    if (title_timer_.get_elapsed_seconds() > 0.25) {
        const std::string time = frame_statistics_.get_frame_count() > 0
                                     ? fmt::format(" - {:.1f} ms", frame_statistics_.get_frame_milliseconds())
                                     : "";
        window_->set_title(fmt::format("{}{} - clview", make_title(workspace.view.inputs), time));
        title_timer_ = {};
    }
    dump_state(*ui_, {image_rect.size, transition_count_, window_->events.empty() && !needs_redraw_ && !pending_frame_,
                      message_count_});
}

int Viewer::shut_down() {
    Workspace& workspace = *workspace_;
    workspace.keep_unsaved_edits();
    if (!options_.size && !window_->is_minimised()) {
        const Size size = window_->get_unscaled_size();
        preferences_.window_size = {size.width, size.height};
    }
    save_preferences(preferences_);

    workspace.send_request(SessionCommand::cancel_capture);
    workspace.save_error.clear();
    if (!options_.screenshot_path.empty()) workspace.save_image(fs::absolute(options_.screenshot_path), false);
    // Waits for pending image writes and the final status.
    workspace.request_status();
    while (workspace.is_saving() || workspace.is_status_pending()) {
        GlWindow::wait_for_events(0.01);
        workspace.process_replies();
        workspace.release_frames();
    }
    if (!options_.statistics_path.empty()) {
        RunStatistics statistics{.interop = interop_names[static_cast<int>(workspace.report.interop)]};
        statistics.extra_values["handover_ms"] = 1000 * workspace.report.present_seconds;
        frame_statistics_.export_statistics(statistics);
        write_statistics(options_.statistics_path, workspace.report.status, statistics);
    }
    const bool has_unattended_error = options_.frame_limit > 0 && !workspace.get_error_message().empty();
    return has_unattended_error || !workspace.save_error.empty() ? 1 : 0;
}

int Viewer::run_event_loop() {
    while (!should_close()) {
        GlWindow::wait_for_events(compute_event_timeout());
        run_ui_frame();
    }
    return shut_down();
}

}  // namespace

int run_viewer(const ViewerOptions& options) {
    install_signal_handlers();
    return Viewer{options}.run_event_loop();
}

}  // namespace clview::detail

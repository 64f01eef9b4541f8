#include "ui/workspace.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "core/error.h"
#include "core/external_files.h"
#include "core/text.h"
#include "job/recent_files.h"
#include "job/saved_view.h"
#include "job/view_files.h"
#include "settings/edits.h"
#include "settings/lighting.h"
#include "settings/setting_flags.h"

namespace clview::detail {
namespace {

std::vector<fs::file_time_type> get_write_times(const Inputs& inputs) {
    std::vector<fs::file_time_type> times;
    times.reserve(inputs.files.size());
    std::error_code ignored;
    for (const std::string& file : inputs.files) times.push_back(fs::last_write_time(file, ignored));
    return times;
}

}  // namespace

Workspace::Workspace(SessionOptions session_options, Callbacks callbacks)
    : view{session_options.view},
      unsaved_edits{get_user_directory("XDG_STATE_HOME", ".local/state") / "unsaved-edits",
                    [this](const std::string& message) { log_message(message, true); }},
      session_options_{std::move(session_options)},
      callbacks_{std::move(callbacks)} {
    start_engine(false);
}

void Workspace::start_engine(bool is_halted) {
    if (link_) callbacks_.detach_frames();
    link_.reset();
    unreleased_slots_.clear();
    // The chosen lighting is pinned, or the new session would choose it again for the current camera.
    if (scene_info.has_scene && scene_info.inputs == view.inputs)
        for (const auto& [key, value] : make_portable_view(scene_info, view.values).values)
            if (is_lighting_key(key)) view.values[key] = value;
    session_options_.view = view;
    session_options_.is_halted = is_halted;
    link_.emplace(session_options_, callbacks_.make_display_driver(), callbacks_.wake);
    engine_uptime_ = {};
    epoch_ = 0;
    needs_resubmit_ = true;
    report.capture_progress.reset();
    if (std::exchange(pending_save_count_, 0) > 0)
        log_message(save_error = "The image was not saved, because the session stopped.", true);
}

void Workspace::send_request(SessionRequest request) {
    if (link_) link_->send_request(std::move(request));
}

u64 Workspace::submit_view(Size size, bool hidden, FramingViewport window) {
    ViewRequest view_request{view.values, epoch_, size, is_paused || hidden, submitted_view_.serial, window};
    if (view_request == submitted_view_ && !needs_resubmit_) return submitted_view_.serial;
    if (!link_ && view_request.values != submitted_view_.values) start_engine(false);
    view_request.epoch = epoch_;
    ++view_request.serial;
    needs_resubmit_ = false;
    submitted_view_ = view_request;
    send_request(std::move(view_request));
    return submitted_view_.serial;
}

bool Workspace::is_idle() const {
    return !link_ || (report.is_idle && !needs_resubmit_ && report.serial == submitted_view_.serial &&
                      !view_load_task_.is_busy());
}

void Workspace::process_replies() {
    while (auto reply = link_ ? link_->receive_reply() : std::nullopt)
        std::visit([this](auto& message) { handle_reply(message); }, *reply);
    poll_view_load();
    for (const SaveImageResult& result : screenshot_writer_.take_results()) log_save_result(result);
}

void Workspace::handle_reply(SceneOpenedReply& reply) {
    if (reply.scene_info.inputs.files != scene_info.inputs.files) selection.reset();
    if (reply.epoch != epoch_) {
        if (!unsaved_edits.continues_view(reply.scene_info.inputs.files, reply.values)) keep_unsaved_edits();
        view.values = std::move(reply.values);
    }
    epoch_ = reply.epoch;
    scene_info = std::move(reply.scene_info);
    view.inputs = scene_info.inputs;
    // Edits are keyed by name from here on, so that they survive a reload and match the keys of the panel's rows.
    view.values = rename_index_edits(std::move(view.values), scene_info.named_edit_keys);
    view.stored_index_keys.clear();
    unsaved_edits.track_view(scene_info, view.values);
    working_device_ = session_options_.device;
    defaults_.set_defaults(scene_info.params, reply.pivot_offset);
}

void Workspace::keep_unsaved_edits() {
    if (unsaved_edits.close_view(view.values))
        log_message(fmt::format("The unsaved edits of {} are kept, and offered when it is opened again.",
                                make_title(view.inputs)));
}

void Workspace::handle_reply(Frame& reply) {
    crash_message_.clear();
    for (const int slot : callbacks_.present_frame(reply)) unreleased_slots_.push_back(slot);
    if (reply.interop != Interop::copy) release_frames();
}

void Workspace::release_frames() {
    for (const int slot : std::exchange(unreleased_slots_, {})) send_request(ReleaseFrameRequest{slot});
}

void Workspace::handle_reply(StatusReply& reply) {
    if (!reply.status.error_message.empty() && reply.status.error_message != report.status.error_message)
        callbacks_.log(reply.status.error_message);
    report = std::move(reply);
    is_status_pending_ = false;
    // A halted session resumes when a file changes, but does not detect a change made while it was starting.
    if (!report.is_idle || !write_times_at_crash_) return;
    if (*std::exchange(write_times_at_crash_, std::nullopt) != get_write_times(view.inputs) && !crash_message_.empty())
        start_engine(false);
}

void Workspace::request_status() {
    is_status_pending_ = true;
    send_request(SessionCommand::report);
}

void Workspace::handle_reply(PickReply& reply) {
    if (reply.purpose == PickPurpose::select) {
        selection = std::move(reply.object);
    } else if (reply.object && reply.purpose == PickPurpose::focus) {
        Camera camera = get_settings().camera;
        camera.focus_distance =
            std::max(glm::dot(reply.object->position - camera.eye, glm::normalize(camera.target - camera.eye)), 0.0);
        set_camera(camera, get_pivot_offset());
        if (camera.aperture == 0) log_message("Focus distance set. Raise camera.aperture for depth of field.");
    } else if (reply.object) {
        Camera camera = get_settings().camera;
        camera.target = reply.object->position;
        set_camera(camera);
        selection.reset();
    }
}

void Workspace::handle_reply(SaveImageResult& reply) {
    --pending_save_count_;
    log_save_result(reply);
}

void Workspace::log_save_result(const SaveImageResult& result) {
    save_error = result.error_message;
    if (result.is_cancelled)
        log_message("The final render was cancelled.");
    else if (result.error_message.empty())
        log_message("Saved " + result.path);
    else
        log_message(result.error_message, true);
}

void Workspace::handle_reply(StoppedReply& reply) {
    if (working_device_.empty() && reply.is_usage_error) throw UsageError{reply.error_message};
    if (working_device_.empty()) throw Error{reply.error_message};
    if (session_options_.device != working_device_) {
        log_message(reply.error_message, true);
        session_options_.device = working_device_;
        start_engine(false);
        return;
    }
    const RestartAction action =
        restart_policy_.record_failure(reply.is_restartable, engine_uptime_.get_elapsed_seconds());
    if (action == RestartAction::resume) {
        log_message(reply.error_message, true);
        start_engine(false);
        return;
    }
    crash_message_ =
        reply.error_message + "\nThe view is kept. Save the kernel, change a value or press F5 to try again.";
    write_times_at_crash_ = get_write_times(view.inputs);
    callbacks_.log(reply.error_message);
    if (action == RestartAction::restart_halted) {
        start_engine(true);
        return;
    }
    callbacks_.detach_frames();
    link_.reset();
    pending_save_count_ = 0;
}

void Workspace::open_inputs(Inputs inputs, std::optional<Values> values, std::vector<std::string> stored_index_keys) {
    if (!link_) {
        if (values) keep_unsaved_edits();
        view = {inputs, values.value_or(view.values), std::move(stored_index_keys)};
        start_engine(false);
        return;
    }
    needs_resubmit_ = true;
    send_request(OpenRequest{std::move(inputs), std::move(values), std::move(stored_index_keys)});
}

void Workspace::open_paths(const std::vector<std::string>& paths, bool add) {
    try {
        const fs::path first = paths.empty() ? "" : paths.front();
        const bool is_image = get_file_kind(first) == FileKind::image;
        if (paths.size() != 1 || (is_image && has_image_reader(view.inputs.files, view.values)) ||
            !contains_view(first))
            open_files(paths, add);
        else if (is_image)
            confirmation = {"Restore the view?",
                            first.filename().string() + " contains the view that it was rendered with.", "Restore",
                            [this, first] { open_view(first); }, true};
        else
            open_view(first);
    } catch (const std::exception& error) {
        log_message(error.what(), true);
    }
}

void Workspace::open_files(const std::vector<std::string>& paths, bool add) {
    std::optional<Values> values;
    if (!add && (paths.empty() || filter_files(paths, FileKind::image).size() < paths.size())) {
        values = view.values;
        std::erase_if(*values,
                      [](const auto& entry) { return has_setting_flag(entry.first, ParamFlags::input_specific); });
    }
    Inputs inputs = paths.empty() ? Inputs{.environment = view.inputs.environment}
                                  : add_input_files(view.inputs, values.value_or(view.values), paths, add);
    open_inputs(std::move(inputs), std::move(values));
}

void Workspace::open_view(const fs::path& path) {
    view_load_task_.start([path](const std::stop_token&) {
        View loaded = load_view(path);
        restore_sample_limit(path, loaded.values);
        add_recent_files({fs::absolute(path)});
        return std::pair{loaded, list_external_files(loaded, path)};
    });
}

void Workspace::poll_view_load() {
    std::optional<View> loaded;
    try {
        if (auto result = view_load_task_.take_result()) {
            loaded = std::move(result->first);
            if (!result->second.empty()) log_message(describe_external_files("The view", result->second));
        }
    } catch (const std::exception& error) {
        log_message(error.what(), true);
    }
    if (!loaded) return;
    for (const auto& entry : view.values)
        if (has_setting_flag(entry.first, ParamFlags::window_only)) loaded->values.insert(entry);
    const auto restore = [this, restored = *loaded] {
        open_inputs(restored.inputs, restored.values, restored.stored_index_keys);
    };
    const auto kernels = filter_files(loaded->inputs.files, FileKind::kernel);
    if (kernels.empty() || kernels == filter_files(view.inputs.files, FileKind::kernel))
        restore();
    else
        confirmation = {"Run this kernel?",
                        fmt::format("The view runs {}. A kernel is a program: run it only if you trust it.",
                                    join_text(kernels, ", ")),
                        "Run", restore};
}

void Workspace::open_with_values(const std::vector<std::string>& paths, const Values& values) {
    open_inputs(add_input_files(view.inputs, values, paths, true), values);
}

void Workspace::step_frame() {
    is_paused = needs_resubmit_ = true;
    send_request(SessionCommand::step);
}

void Workspace::set_environment(const std::string& environment) { open_inputs({view.inputs.files, environment}, {}); }

void Workspace::select_device(int index) {
    session_options_.device = std::to_string(index);
    start_engine(false);
}

void Workspace::rebuild_programs(bool fresh) {
    needs_resubmit_ = true;
    if (link_)
        send_request(RebuildRequest{fresh});
    else
        start_engine(false);
}

std::optional<OwnedParam> Workspace::find_setting(std::string_view key) const {
    const auto found = std::ranges::find(
        scene_info.params, key, [](const OwnedParam& setting) -> std::string_view { return setting.info.key; });
    if (found == scene_info.params.end()) return std::nullopt;
    OwnedParam setting = *found;
    const Param param = setting.get_param();
    apply_values({&param, 1}, view.values);
    return setting;
}

View Workspace::make_render_view() const {
    View portable = make_portable_view(scene_info, view.values);
    if (!preview_capture) {
        portable.values["render.size"] = fmt::format("{},{}", submitted_view_.size.width, submitted_view_.size.height);
        if (report.status.samples > 0 && is_idle() && !is_paused)
            portable.values["render.samples"] = std::to_string(report.status.samples);
    }
    return portable;
}

void Workspace::save_view_as(const fs::path& path) {
    try {
        save_view(path, make_render_view());
        unsaved_edits.mark_saved(view.values);
        add_recent_files({path});
        log_message("Saved " + path.string());
    } catch (const std::exception& error) {
        log_message(error.what(), true);
    }
}

void Workspace::save_image(const fs::path& path, bool is_final_render) {
    if (!link_)
        return log_message(save_error = fmt::format("Cannot save '{}': the session has stopped.", path.string()), true);
    ++pending_save_count_;
    send_request(SaveImageRequest{path, is_final_render});
}

void Workspace::save_pixels(const fs::path& path, ByteImage pixels) {
    screenshot_writer_.start_write(path, std::move(pixels), make_render_view());
}

void Workspace::log_message(const std::string& text, bool is_error) {
    constexpr size_t max_toasts = 4;
    callbacks_.log(text);
    if (toasts.size() == max_toasts) toasts.erase(toasts.begin());
    toasts.push_back({text, is_error});
}

}  // namespace clview::detail

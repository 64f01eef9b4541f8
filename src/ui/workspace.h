#pragma once

#include <functional>
#include <memory>

#include "core/async_task.h"
#include "core/clock.h"
#include "core/file.h"
#include "session/link.h"
#include "session/restart_policy.h"
#include "settings/settings.h"
#include "ui/screenshot_writer.h"
#include "ui/unsaved_edits.h"
#include "ui/view_defaults.h"

namespace clview::detail {

struct Toast {
    std::string text;
    bool is_error = false;
    Stopwatch age;
};

// An action that runs only after the user confirms it.
struct Confirmation {
    std::string title;
    std::string text;
    std::string accept_label;
    std::function<void()> on_accept;
    bool enter_accepts = false;  // set only where an accidental key press is harmless
};

// The window's state and operations, independent of ImGui and GL. The UI edits `view` directly, and submit_view sends
// it to the session.
class Workspace {
public:
    struct Callbacks {
        std::function<std::shared_ptr<DisplayDriver>()> make_display_driver;
        std::function<void()> wake;
        // returns the indices of the slots that are no longer used
        std::function<std::vector<int>(const Frame&)> present_frame;
        std::function<void()> detach_frames;
        std::function<void(std::string_view)> log;
    };

    // Starts the session immediately. Only make_display_driver and wake are called before the first process_replies.
    Workspace(SessionOptions session_options, Callbacks callbacks);

    // Throws if the session failed to open its initial view.
    void process_replies();

    // Call after drawing the received frames. A CPU session launches nothing until then, so that software GL has the
    // cores.
    void release_frames();
    [[nodiscard]] bool has_unreleased_frames() const { return !unreleased_slots_.empty(); }

    // Sends the view if it has changed, and returns the serial of the frame that will display it. `window` is the
    // viewport in which the default camera frames the model.
    u64 submit_view(Size size, bool hidden, FramingViewport window);

    // Opens models, kernels, images or a saved view. The current scene stays while they load, and if loading fails.
    void open_paths(const std::vector<std::string>& paths, bool add = false);
    // Adds `paths` to the inputs, and replaces the view's values with `values` once they have loaded.
    void open_with_values(const std::vector<std::string>& paths, const Values& values);
    void set_environment(const std::string& environment);
    void select_device(int index);
    void rebuild_programs(bool fresh);
    void step_frame();  // pauses, and advances by one frame
    void send_request(SessionRequest request);

    // Returns the inputs' defaults, overridden by the view's values.
    [[nodiscard]] Settings get_settings() const { return defaults_.make_settings(view.values); }
    [[nodiscard]] std::optional<OwnedParam> find_setting(std::string_view key) const;

    // `pivot_offset` is as in FramedCamera, and applies until the target is changed by other means.
    void set_camera(Camera camera, double pivot_offset = 0) {
        defaults_.store_camera(view.values, camera, pivot_offset);
    }
    [[nodiscard]] double get_pivot_offset() const { return defaults_.get_pivot_offset(view.values); }

    // Returns the view with the size and sample count that `clview render` needs to reproduce the image.
    [[nodiscard]] View make_render_view() const;
    void save_view_as(const fs::path& path);

    // Returns an unused numbered path in the current directory.
    [[nodiscard]] fs::path reserve_image_path(std::string_view extension) {
        return screenshot_writer_.reserve_path(view.inputs, extension);
    }
    void save_image(const fs::path& path, bool is_final_render);
    void save_pixels(const fs::path& path, ByteImage pixels);

    // Call before the view is replaced or the window closes.
    void keep_unsaved_edits();

    void request_status();
    [[nodiscard]] bool is_status_pending() const { return is_status_pending_ && link_; }

    void log_message(const std::string& text, bool is_error = false);

    // Whether the session has applied the last change and has no work left.
    [[nodiscard]] bool is_idle() const;
    [[nodiscard]] bool is_saving() const { return pending_save_count_ > 0 || screenshot_writer_.is_busy(); }
    [[nodiscard]] Size get_image_size() const { return submitted_view_.size; }

    // Whether a background task is running that does not call `wake` on completion.
    [[nodiscard]] bool needs_polling() const { return view_load_task_.is_busy() || screenshot_writer_.is_busy(); }
    [[nodiscard]] std::string get_error_message() const {
        return crash_message_.empty() ? report.status.error_message : crash_message_;
    }

    View view;
    SceneInfo scene_info;
    StatusReply report;
    DeviceListReply devices;
    bool is_paused = false;
    bool preview_capture = false;  // letterbox the image to the aspect ratio of render.size
    std::optional<PickedObject> selection;
    std::optional<Confirmation> confirmation;
    std::vector<Toast> toasts;
    std::string save_error;    // of the last image; empty on success
    FramingViewport viewport;  // of the image, for frame_scene
    UnsavedEdits unsaved_edits;

private:
    void start_engine(bool is_halted);
    void open_inputs(Inputs inputs, std::optional<Values> values, std::vector<std::string> stored_index_keys = {});
    void open_files(const std::vector<std::string>& paths, bool add);
    void open_view(const fs::path& path);
    void poll_view_load();
    void log_save_result(const SaveImageResult& result);
    void handle_reply(DeviceListReply& reply) { devices = std::move(reply); }
    void handle_reply(SceneOpenedReply& reply);
    void handle_reply(Frame& reply);
    void handle_reply(StatusReply& reply);
    void handle_reply(LogMessage& reply) { log_message(reply.text, reply.is_error); }
    void handle_reply(PickReply& reply);
    void handle_reply(SaveImageResult& reply);
    void handle_reply(StoppedReply& reply);

    SessionOptions session_options_;
    Callbacks callbacks_;
    std::optional<EngineLink> link_;
    std::string working_device_;  // the last device on which the inputs opened
    Stopwatch engine_uptime_;
    RestartPolicy restart_policy_;
    std::string crash_message_;
    std::optional<std::vector<fs::file_time_type>> write_times_at_crash_;
    ViewDefaults defaults_;
    u32 epoch_ = 0;
    ViewRequest submitted_view_;
    bool needs_resubmit_ = false;  // forces a new serial, so that is_idle waits for a later status
    AsyncTask<std::pair<View, std::vector<fs::path>>> view_load_task_;  // the view and its external files
    ScreenshotWriter screenshot_writer_;
    std::vector<int> unreleased_slots_;
    int pending_save_count_ = 0;
    bool is_status_pending_ = false;
};

}  // namespace clview::detail

// A running user kernel with its inputs, animation clock, optional comparison baseline and view.
#pragma once

#include "user_kernel/run/runner.h"
#include "user_kernel/workbench/image_view.h"
#include "user_kernel/workbench/loaded_kernel.h"
#include "user_kernel/workbench/workbench_settings.h"

namespace clview::detail {

class Workbench {
public:
    // If `interactive`, a filter runs at its input's size, and invalid values are dropped instead of throwing.
    Workbench(Context& context, LoadedUserKernel loaded, bool interactive);

    struct AnimationClock {
        int frame = 0;
        double time = 0;
        double time_step = 0;
    };
    AnimationClock clock;

    // Copies the clock, the settings and the selected pixel from the workbench of the previous build.
    void copy_state_from(const Workbench& previous);

    [[nodiscard]] const LoadedUserKernel& get_loaded_kernel() const { return loaded_; }
    [[nodiscard]] const UserKernel& get_user_kernel() const { return *loaded_.user_kernel; }
    [[nodiscard]] const WorkbenchSettings& get_settings() const { return settings_; }
    [[nodiscard]] UserKernelRunner& get_runner() { return runners_.front(); }

    // All parameters of the kernel and the workbench, with their default values.
    [[nodiscard]] std::vector<OwnedParam> list_params() const;

    // Returns what the change invalidates; Change::reload requires another load_user_kernel. Throws UsageError.
    Change set_values(const Values& values);

    // The output size implied by the input or by a fixed global size, if any.
    [[nodiscard]] std::optional<Size> get_native_size() const;

    // Whether any region of the image can be rendered independently, at any resolution.
    [[nodiscard]] bool supports_tiles() const;

    [[nodiscard]] bool has_stream() const;
    [[nodiscard]] bool is_time_varying() const { return get_user_kernel().is_animated() || has_stream(); }

    // Advances all inputs by one frame. Returns false if an input has ended.
    bool advance_inputs();

    // Starts a frame of `size`. If `new_frame`, it continues from the previous frame's buffers; otherwise the same
    // frame is rendered again. Overrides the time, pan and zoom of `inputs`, and maps the mouse to image coordinates.
    void begin_frame(FrameInputs inputs, Size size, const FilmSettings& film, bool new_frame);

    // Runs for about `seconds` and waits for the queue.
    void run_for(double seconds);
    [[nodiscard]] int get_round_count() const;

    // The kernel's output, or nullopt if the view would transform it.
    std::optional<DeviceFrame> get_unmodified_output();

    // Returns the view as a linear RGBA image of the size passed to begin_frame().
    Buffer<glm::vec4> render_view();

    // `position` is in [0, 1] across the result of render_view().
    void set_hover_position(std::optional<glm::dvec2> position);
    void pick_hovered_pixel();

    // Text lines for the hovered and picked pixels, the watches and the comparison. Waits for the queue.
    std::vector<std::string> collect_readouts();

private:
    [[nodiscard]] ImageViewport get_viewport() const;

    [[nodiscard]] bool is_viewing_buffer() const;
    DeviceFrame get_viewed_frame(UserKernelRunner& runner) const;
    [[nodiscard]] std::optional<glm::dvec2> get_picked_position() const;
    [[nodiscard]] std::string format_comparison() const;

    LoadedUserKernel loaded_;
    bool is_interactive_;
    WorkbenchSettings settings_;
    std::vector<UserKernelRunner> runners_;  // the kernel's, then the baseline's
    ImageView view_;
    Size size_;
    Size output_size_;
    bool is_view_current_ = false;
    std::optional<glm::dvec2> hovered_position_;  // in [0, 1] across the output
    std::optional<glm::dvec2> clicked_position_;
};

}  // namespace clview::detail

#pragma once

#include "render/pointer_state.h"
#include "render/user_kernel_loader.h"

namespace clview::detail {

// Renders with a user kernel. Unlike in the path tracer, render_step() waits for the work that it enqueues.
class UserKernelRenderer : public Renderer, public UserParams {
public:
    UserKernelRenderer(const RendererOptions& options, UserKernelSelection selection);

    [[nodiscard]] std::vector<OwnedParam> list_params() const override;
    [[nodiscard]] Values get_setting_defaults() const override;
    [[nodiscard]] bool uses_setting(std::string_view key) const override;

    void apply_settings(const Settings& settings, const Values& values, const LoadedScene& loaded_scene,
                        UpdateResult& update) override;
    void poll_results(UpdateResult& update) override;
    void rebuild_programs(bool bypass_cache) override { loader_.rebuild_programs(bypass_cache); }
    void restart(const RenderRegion& region) override;
    void render_step(double seconds, int max_sample_count) override;
    ResolvedImage resolve_image(ResolveTarget target) override;
    [[nodiscard]] RendererState get_state() const override;
    [[nodiscard]] Capabilities get_capabilities() override;
    void report_status(Status& status) override;

    void set_pointer(const PointerState& pointer);

    // Advances to the next frame if it is due, or if `single_step`. Returns whether restart() has a new frame to
    // render.
    bool advance_time(bool single_step);

    // For callers that advance the frames themselves. These require is_ready().
    [[nodiscard]] Workbench& get_workbench() { return *workbench_; }
    [[nodiscard]] const UserKernel& get_user_kernel() const { return workbench_->get_user_kernel(); }
    [[nodiscard]] double get_frames_per_second() const;

    // The input properties that an output file preserves.
    [[nodiscard]] MediaProperties get_output_properties() const;

    // Makes the next restart() render the next frame. Returns false if an input has ended.
    bool advance_frame(double time_step);

private:
    [[nodiscard]] int get_sample_count() const;
    [[nodiscard]] bool is_finished() const { return get_sample_count() >= sample_limit_; }
    [[nodiscard]] bool is_animated() const;
    [[nodiscard]] FrameInputs make_frame_inputs(const RenderRegion& region);

    std::shared_ptr<Context> context_;
    bool interactive_;
    UserKernelLoader loader_;
    std::unique_ptr<Workbench> workbench_;
    Settings settings_;
    LoadedScene loaded_scene_;
    Buffer<ShadingTables> tables_;
    Buffer<glm::vec4> output_;
    PointerState pointer_;
    bool needs_redraw_ = false;  // the pointer has changed a kernel argument
    bool has_restarted_ = false;
    bool is_new_frame_ = false;
    bool have_inputs_ended_ = false;
    bool keeps_alpha_ = false;
    int sample_limit_ = 1;
    Stopwatch frame_stopwatch_;
    double lag_seconds_ = 0;  // delay of the last frame, subtracted from the next interval
};

}  // namespace clview::detail

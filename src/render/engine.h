#pragma once

#include <functional>

#include "render/device_image.h"
#include "render/multi_device/scheduler.h"
#include "render/pointer_state.h"
#include "render/watchdog.h"

namespace clview::detail {

struct EngineOptions {
    // uses fallback programs and a quick BVH until the final ones are built, and reloads changed files
    bool interactive = false;
    bool bypass_cache = false;
    Size size;  // of the window, for the default camera's aspect ratio; if zero, render.size is used

    // Called on the watchdog's thread when a kernel launch exceeds its timeout.
    std::function<void(const std::string& message)> on_timeout = [](const std::string&) {};

    bool film_only = false;                     // see RendererOptions
    std::vector<DeviceInfo> secondary_devices;  // additional devices that trace samples
    u64 max_optimized_bvh_triangles =
        ~u64{0};  // a larger scene keeps the quick BVH, since optimising would cost more than it saves

    // Receives Inputs::get_paths() each time that inputs have been opened.
    std::function<void(const std::vector<std::string>& paths)> on_files_opened;
};

// Renders a View on one primary device. One thread drives it; loads and builds run on other threads and take effect
// only in poll_results(). To render:
//
//     Engine engine{view, device};
//     engine.attach_context(std::make_shared<Context>(device));
//     engine.wait_until_ready();
//     engine.restart(RenderRegion::make_full_frame({640, 480}, 64));
//     while (!engine.is_finished()) engine.render_step(0.1);
//     ByteImage image = engine.read_display_image();
class Engine {
public:
    // Starts loading the inputs, which needs no context. Throws UsageError for an invalid value.
    Engine(View view, const DeviceInfo& device, EngineOptions options = {});

    // An engine for the current view of `other`, sharing its context and its device scene.
    Engine(const Engine& other, EngineOptions options);

    Engine& operator=(const Engine&) = delete;
    ~Engine();

    // Starts the program builds.
    void attach_context(std::shared_ptr<Context> context);

    // The current scene stays until `inputs` have loaded, and if loading fails. On success, `values` replace all
    // current values.
    void open_inputs(Inputs inputs, std::optional<Values> values, std::vector<std::string> stored_index_keys = {});
    void cancel_load();

    // Replaces that field of EngineOptions, for BVHs that are built from now on.
    void set_max_optimized_bvh_triangles(u64 count) { options_.max_optimized_bvh_triangles = count; }

    // Throws UsageError for an invalid value, and then changes nothing.
    void set_values(Values values);

    // Replaces the scene's default camera, or restores it for std::nullopt. Requires a loaded scene.
    void override_default_camera(const std::optional<Camera>& camera);

    // Returns a UsageError message for each key that is neither a setting nor a renderer parameter.
    [[nodiscard]] std::vector<std::string> list_unknown_key_errors() const;

    void rebuild_programs(bool bypass_cache);

    // Pauses the build of the optimised BVH; is_busy() stays true meanwhile.
    void pause_bvh_refinement(bool paused) { scene_loader_.pause_bvh_refinement(paused); }

    // Applies finished loads and builds. Throws if the first inputs cannot be opened; later failures are log messages.
    UpdateResult poll_results();

    // Failures of secondary devices, for a caller that does not call poll_results().
    std::vector<LogMessage> take_log_messages();

    // Polls until all asynchronous work has finished, and returns the log messages. Throws on a load or build error, or
    // an unknown key.
    std::vector<LogMessage> wait_until_ready();

    [[nodiscard]] bool is_ready() const;  // restart() may be called
    [[nodiscard]] bool is_busy() const;

    void restart(const RenderRegion& region);
    bool raise_sample_limit(int limit);  // false if a restart is required

    // Enqueues about `seconds` of work, then waits for the previous step's work, so that the device is never idle.
    void render_step(double seconds, int max_sample_count = max_samples);

    // Blocks until the command queue is empty.
    void finish_queue();

    // Stops the timer of Status::render_seconds until the next step.
    void pause_rendering();

    // Enqueues the resolve of the current samples.
    DeviceImage resolve_device_image();

    // These block until the command queue is empty.
    ByteImage read_display_image();
    FloatImage read_linear_image();
    std::vector<AovImage> read_aovs();  // empty for a user kernel
    std::optional<PickedObject> pick_object(glm::vec2 position);

    // Passed to a user kernel, if one renders. See UserKernelRenderer.
    void set_pointer(const PointerState& pointer);
    bool advance_time(bool single_step);

    [[nodiscard]] Capabilities get_capabilities() const { return renderer_->get_capabilities(); }
    [[nodiscard]] RendererState get_renderer_state() const { return renderer_->get_state(); }
    [[nodiscard]] int get_sample_count() const { return get_renderer_state().sample_count; }
    [[nodiscard]] bool is_finished() const { return get_renderer_state().is_finished; }

    // get_film() requires has_film() and a restart(). See Accumulator.
    [[nodiscard]] bool has_film() const { return get_capabilities().accumulator != nullptr; }
    [[nodiscard]] Film& get_film() const { return get_capabilities().accumulator->get_film(); }

    [[nodiscard]] Context& get_context() const { return *context_; }
    [[nodiscard]] const Settings& get_settings() const { return settings_; }
    [[nodiscard]] const Values& get_values() const { return values_; }
    [[nodiscard]] const HostScene& get_host_scene() const { return *scene_loader_.get_loaded_scene()->host; }
    [[nodiscard]] SceneInfo get_scene_info() const;
    Status get_status();

private:
    // The arguments of open_inputs(), until the load finishes.
    struct PendingOpen {
        Inputs inputs;
        std::optional<Values> values;
        std::vector<std::string> stored_index_keys;
    };

    [[nodiscard]] Settings get_default_settings() const;
    [[nodiscard]] SceneRequest make_scene_request(const Inputs& inputs, const Values& values,
                                                  const Settings& settings) const;
    void poll_scene_loader();
    void apply_setting_values(Values values);
    void ensure_renderer(const Inputs& inputs, const Settings& settings);
    void build_film_program(bool bypass_cache);
    void update_render_time();
    void run_with_watchdog(const std::function<void()>& work);
    [[nodiscard]] bool uses_setting(std::string_view key) const;
    [[nodiscard]] std::vector<OwnedParam> list_user_params() const;
    [[nodiscard]] bool can_distribute_samples() const;

    EngineOptions options_;
    std::shared_ptr<Context> context_;  // declared before all members that own device memory
    Inputs inputs_;
    Values values_;
    Settings settings_;
    std::optional<Camera> default_camera_override_;
    std::optional<PendingOpen> pending_open_;
    SceneLoader scene_loader_;
    std::unique_ptr<Renderer> renderer_;
    std::string renderer_identity_;
    AsyncTask<Program> film_build_task_;
    std::optional<ProgramStatus> film_program_;
    std::optional<DisplayTransform> display_transform_;
    std::optional<MultiDeviceScheduler> scheduler_;
    UpdateResult update_;

    std::optional<RenderRegion> region_;
    cl::Event in_flight_event_;
    std::optional<Stopwatch> render_stopwatch_;
    double render_seconds_ = 0;
    std::vector<KernelStatus> kernel_times_;
    Watchdog watchdog_;
};

}  // namespace clview::detail

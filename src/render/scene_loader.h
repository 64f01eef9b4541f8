// Loads files into a scene and an environment on the device.
#pragma once

#include <memory>

#include "bake/bake_settings.h"
#include "compute/context.h"
#include "core/async_task.h"
#include "core/file_watcher.h"
#include "device_scene/shells.h"
#include "io/model/model.h"
#include "render/status.h"
#include "scene/texture_budget.h"
#include "settings/settings.h"

namespace clview::detail {

// Everything that the scene and its lighting depend on.
struct SceneRequest {
    Inputs inputs;
    bool has_scene = true;
    SceneSettings scene;
    ModelSettings model;
    PoseSettings pose;
    SunPosition sun;
    Values edits;
    LightingMethod lighting_method = LightingMethod::probe;
    Values lighting;  // user values, which override the automatic choice
    BakeSettings bake;
    Size bake_size;
    u64 max_optimized_bvh_triangles = ~u64{0};

    bool operator==(const SceneRequest&) const = default;
};

// The view for which the default camera and the lighting are chosen.
struct InitialView {
    double aspect = 1;
    Values values;  // only the camera and lighting values are used
};

// Members are shared with the previous HostScene wherever their inputs are unchanged. All are null if request.has_scene
// is false.
struct HostScene {
    SceneRequest request;
    std::shared_ptr<const Model> model;
    std::shared_ptr<const Scene> posed;
    FittedTextures textures;
    std::shared_ptr<const EditedScene> before_lighting;
    std::shared_ptr<const EditedScene> edited;  // with `lighting` applied
    std::shared_ptr<const PackedScene> packed;
    std::vector<std::string> unused_edits;  // keys that match no part
    Bounds bounds;
    Bounds framing_bounds;
    InitialView initial_view;
    Camera camera;                   // the default camera
    Shells shells;                   // by instance index in the unedited scene
    u64 shell_search_triangles = 0;  // visible triangle count when the shells were found
    LightingSettings lighting_choice;
    LightingSettings lighting;  // lighting_choice with request.lighting applied
    std::string environment_source;
    std::vector<fs::file_time_type> environment_file_times;  // when the scene was opened
    std::shared_ptr<const PackedEnvironment> environment;
};

struct LoadedScene {
    std::shared_ptr<const HostScene> host;
    std::shared_ptr<const DeviceScene> device_scene;
    std::shared_ptr<const DeviceEnvironment> environment;
};

enum class SceneChange {
    none,
    bvh_refined,  // the image is unchanged
    edited,       // or reloaded
    opened,
};

// Loads and updates a LoadedScene asynchronously to match a SceneRequest.
class SceneLoader {
public:
    // If `interactive`, uses a quick BVH until the optimised one is built, and reloads changed files.
    SceneLoader(DeviceInfo device, bool interactive, std::optional<LoadedScene> loaded_scene = {});
    SceneLoader(const SceneLoader&) = delete;
    SceneLoader& operator=(const SceneLoader&) = delete;
    ~SceneLoader();

    // Cancels any load in progress.
    void open_scene(SceneRequest request, InitialView initial_view);
    void cancel_load();

    // Uploads a finished load. Throws if the load failed; the current scene then stays, and that request is not
    // retried.
    SceneChange poll_results(Context& context, std::vector<LogMessage>& messages);

    // Starts loading `requested` only when no load is in progress, so that a moving slider gets a steady stream of
    // results. The optimised BVH is started only if `has_idle_cores`.
    void start_pending_work(const SceneRequest& requested, bool has_idle_cores);

    // Pauses the build of the optimised BVH without discarding its progress.
    void pause_bvh_refinement(bool paused) { refine_pause_token_->set_running(!paused); }

    [[nodiscard]] const std::optional<LoadedScene>& get_loaded_scene() const { return loaded_scene_; }
    [[nodiscard]] bool is_opening() const { return is_opening_; }
    [[nodiscard]] bool is_busy() const { return load_task_.is_busy() || refine_task_.is_busy() || refine_stopwatch_; }
    void report_status(Status& status) const;

    struct LoadResult {
        std::shared_ptr<const HostScene> host;
        std::vector<LogMessage> messages;
    };

private:
    void start_load(SceneRequest request, HostScene previous);
    SceneChange upload_result(Context& context, const LoadResult& load_result);

    DeviceInfo device_;
    bool interactive_;
    std::optional<LoadedScene> loaded_scene_;
    AsyncTask<LoadResult> load_task_;
    AsyncTask<std::shared_ptr<const PackedScene>> refine_task_;
    std::shared_ptr<PauseToken> refine_pause_token_ = std::make_shared<PauseToken>();
    std::optional<Stopwatch> refine_stopwatch_;
    SceneRequest last_request_;
    bool is_opening_ = false;
    u64 pose_count_ = 0;
    std::shared_ptr<std::atomic<float>> progress_;
    FileWatcher::Time read_time_;
    FileWatcher model_watcher_;
    FileWatcher environment_watcher_;
};

}  // namespace clview::detail

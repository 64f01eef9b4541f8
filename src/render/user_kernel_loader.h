#pragma once

#include "render/renderer.h"
#include "user_kernel/parse/shading_hooks.h"
#include "user_kernel/workbench/workbench.h"

namespace clview::detail {

// The user kernel that the inputs and the `kernel` setting select: a file, or a gallery kernel.
struct UserKernelSelection {
    fs::path file;
    std::string gallery_name;
    std::vector<std::string> image_paths;
    fs::path voxel_file;

    [[nodiscard]] SourceFile read_source() const;
    [[nodiscard]] UserKernelRequest make_request(const DeviceInfo& device) const;
    [[nodiscard]] std::string get_name() const { return file.empty() ? gallery_name : file.filename().string(); }

    // Classifies the file's current text. Returns the previous kind while the file is incomplete or missing.
    [[nodiscard]] SourceKind get_kind() const;
};

std::optional<UserKernelSelection> select_user_kernel(const Inputs& inputs, const Settings& settings);

// Builds a user kernel and opens its inputs asynchronously, and again whenever one of their files changes.
class UserKernelLoader {
public:
    UserKernelLoader(RendererOptions options, UserKernelSelection selection);

    [[nodiscard]] const UserKernelSelection& get_selection() const { return selection_; }

    // Starts the first build, or a rebuild if `outdated`.
    void set_values(const Values& values, bool outdated);
    void rebuild_programs(bool bypass_cache);

    // Returns the next successful build. A failure is reported in Status::error_message; if not interactive, errors
    // other than BuildError are thrown.
    std::optional<LoadedUserKernel> poll_results(UpdateResult& update);

    [[nodiscard]] bool is_busy() const { return load_task_.is_busy(); }
    void report_status(Status& status) const;

private:
    // Reused across loads, because standard input can be opened only once. Only load tasks access it, and they run
    // sequentially.
    struct OpenedInputs {
        std::vector<std::shared_ptr<FrameSource>> sources;
        std::vector<PixelFormat> formats;
    };

    [[nodiscard]] AsyncTask<LoadedUserKernel>::Function make_load_task(std::shared_ptr<OpenedInputs> inputs,
                                                                       bool bypass_cache, bool is_draft) const;
    [[nodiscard]] bool should_build_drafts(const LoadedUserKernel& loaded) const;
    std::optional<LoadedUserKernel> take_draft();
    void watch_files(std::vector<fs::path> paths);

    RendererOptions options_;
    UserKernelSelection selection_;
    SourceKind kind_;
    std::optional<Values> values_;
    std::shared_ptr<OpenedInputs> inputs_ = std::make_shared<OpenedInputs>();
    AsyncTask<LoadedUserKernel> load_task_;
    // After a file change, an unoptimised draft build runs until the optimised one finishes. It has its own
    // OpenedInputs.
    AsyncTask<LoadedUserKernel> draft_task_;
    std::optional<OpenedInputs> draft_inputs_;
    FileWatcher watcher_;
    std::vector<fs::path> watched_paths_;
    FileWatcher::Time read_time_;
    std::string error_message_;
};

// Returns the scene's origin and bounding sphere with `values`, for user code that accesses the scene.
UserValues make_user_values(const LoadedScene& loaded_scene, std::span<const float> values = {});

}  // namespace clview::detail

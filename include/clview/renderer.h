// Rendering to memory or to files.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include <clview/camera.h>
#include <clview/device.h>
#include <clview/error.h>
#include <clview/image.h>
#include <clview/scene.h>
#include <clview/settings.h>

namespace clview {

using LogCallback = std::function<void(const std::string& message)>;

// Every callback is optional.
struct RendererOptions {
    std::string device = "auto";  // as for choose_devices(); with "all", the devices share each image
    bool bypass_program_cache = false;
    bool make_display_image = true;  // false leaves RenderResult::display empty, which saves a denoiser pass

    // Receives warnings and status messages, possibly on another thread.
    LogCallback log{};

    // Called on a watchdog thread if a launch of a user kernel does not end. OpenCL cannot abort the launch.
    LogCallback on_kernel_timeout{};

    // Receives the absolute paths of a scene's input files once they have loaded.
    std::function<void(const std::vector<std::string>& paths)> on_files_opened{};
};

// Progress and cancellation of one call. The callbacks run on the calling thread, and may throw to abort the call.
struct RenderControl {
    // Receives the completed fraction, from 0 to 1, about every 0.1 s.
    std::function<void(double fraction)> on_progress{};

    // A stop request ends the call early, with the samples so far.
    std::stop_token stop_token{};

    // Called before the samples of each image. From then on, a stop request preserves work.
    std::function<void()> on_sampling_start{};
};

struct RenderResult {
    // False after a stop request. The images then hold the samples so far, or are empty if sampling had not started.
    bool is_complete = false;

    Image color;        // linear RGBA radiance, without exposure or tone mapping
    SrgbImage display;  // RGBA after exposure and tone mapping, as in a PNG

    // With Settings::set_aovs(): "albedo" (RGB), "normal" (world-space XYZ) and "depth" (along the view direction).
    // Normal and depth are 0 where a camera ray hits nothing.
    AovImages aovs;

    Camera camera;         // the one used, which frames the scene unless the settings place it
    int sample_count = 0;  // per pixel
    double render_seconds = 0;
};

// The options of `clview render` that concern its output files.
struct FileOptions {
    std::filesystem::path output{};      // --output: an image, a film, a video, a pattern with %d, or "-"
    std::filesystem::path statistics{};  // --stats
    std::string shard{};                 // --shard: "I/N", "auto/N" or "auto"
    std::optional<std::array<double, 2>> orbit_degrees{};  // --orbit: azimuth and elevation
    std::filesystem::path source_dump_directory{};         // --dump-source; applies to the whole process from then on

    // For user kernels.
    std::vector<std::pair<std::string, std::filesystem::path>> saved_buffers{};  // --save
    std::optional<std::string> raw_format{};                                     // --raw-out
};

// A validated request to render to files. Its constructor uses no device and starts no thread, so a program may still
// fork after it.
class FileJob {
public:
    // Throws if a setting is invalid, or an output is not writable or would replace an input. Relative
    // output paths require the same working directory until the job is rendered.
    FileJob(const Scene& scene, const Settings& settings, const FileOptions& options, const LogCallback& log = {});

    // On a CPU device, a user kernel runs inside the calling process and can crash it.
    [[nodiscard]] bool runs_user_kernel() const;

private:
    friend class Renderer;
    struct Data;
    std::shared_ptr<const Data> data_;
};

// Owns the device's context. Between calls it keeps the compiled programs and the last scene's BVH and buffers, and
// updates only what has changed; no result depends on earlier calls. One thread may use it at a time. It stays usable
// after an exception, and its destructor joins its threads.
class Renderer {
public:
    // Throws like choose_devices().
    explicit Renderer(RendererOptions options = {});
    Renderer(Renderer&&) noexcept;
    Renderer& operator=(Renderer&&) noexcept;
    ~Renderer();

    // Renders one image to memory, and writes no file outside the program cache.
    RenderResult render(const Scene& scene, const Settings& settings = {}, const RenderControl& control = {});

    // The same, with `camera` in place of the camera in `settings`.
    RenderResult render(const Scene& scene, const Camera& camera, const Settings& settings,
                        const RenderControl& control = {});

    // Does what `clview render` does, checkpoints included. Returns false after a stop request.
    bool render_to_files(const FileJob& job, const RenderControl& control = {});

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace clview

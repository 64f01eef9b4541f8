#include <clview/renderer.h>

#include <algorithm>

#include <fmt/core.h>

#include "api/conversions.h"
#include "api/file_request.h"
#include "api/scene_data.h"
#include "core/cancellation.h"
#include "job/engine_factory.h"
#include "job/render_job.h"

namespace clview::detail {
namespace {

// An image in memory gets the defaults of an EXR file.
constexpr const char* memory_output_name = "image.exr";

JobCallbacks make_job_callbacks(const clview::RendererOptions& options, const RenderControl& control) {
    JobCallbacks callbacks{.stop_token = control.stop_token};
    if (options.log) callbacks.log = options.log;
    if (options.on_kernel_timeout) callbacks.on_kernel_timeout = options.on_kernel_timeout;
    if (options.on_files_opened) callbacks.on_files_opened = options.on_files_opened;
    if (control.on_progress) callbacks.progress = control.on_progress;
    if (control.on_sampling_start) callbacks.on_sampling_start = control.on_sampling_start;
    return callbacks;
}

RenderResult render_to_memory(Engine& engine, bool make_display_image, const JobCallbacks& callbacks) {
    const RenderSettings& render = engine.get_settings().render;
    if (UserKernelRenderer* const user_kernel = engine.get_capabilities().user_kernel) {
        prepare_user_kernel_frames(engine, *user_kernel, memory_output_name, {}, callbacks);
        throw_if_cancelled(callbacks.stop_token);
    } else if (!render.frames.empty() || render.turntable_seconds > 0) {
        throw UsageError{"render.frames and render.turntable apply only to a FileJob.",
                         Hint{"For one frame in memory, set animation.time or the camera."}};
    }
    RenderJob job{engine, {}, {.adds_display_image = make_display_image}};
    job.run(callbacks);

    const RenderedImage& image = job.get_image();
    RenderResult result{.is_complete = job.is_complete(),
                        .color = to_public(image.linear, 4),
                        .display = to_public(image.bytes),
                        .camera = to_public(engine.get_settings().camera),
                        .sample_count = job.get_status().samples,
                        .render_seconds = job.get_status().render_seconds};
    for (const AovImage& aov : image.passes)
        result.aovs[aov.name] = to_public(aov.image, static_cast<int>(aov.channels.size()));
    return result;
}

bool has_relative_output(const FileRenderRequest& request) {
    const auto is_relative = [](const fs::path& path) { return !path.empty() && path != "-" && path.is_relative(); };
    return is_relative(request.view.output) || is_relative(request.view.stats) ||
           std::ranges::any_of(request.outputs.saved_buffers,
                               [&](const auto& entry) { return is_relative(entry.second); });
}

// Calls `render` with an engine that has loaded `view` of `scene`, unless a stop request comes first.
void run_scene_job(EngineFactory& engine_factory, const clview::Scene& scene, View view, const fs::path& output,
                   const JobCallbacks& callbacks, const std::function<void(Engine&)>& render) {
    if (callbacks.stop_token.stop_requested()) return;
    // A new loader makes the engine choose the default camera and the lighting again.
    view.inputs.model_loader = make_model_loader(scene);
    try {
        engine_factory.run_job(view, output, [&](Engine& engine) {
            {
                // Once sampling has started, a job handles a stop request itself, and still writes its output.
                const CancellationScope scope{callbacks.stop_token};
                wait_for_engine(engine, callbacks.log);
            }
            render(engine);
        });
    } catch (const CancelledError&) {
        return;
    }
}

}  // namespace
}  // namespace clview::detail

namespace clview {

struct FileJob::Data {
    Scene scene;
    detail::FileRenderRequest request;
    detail::View view;
    std::filesystem::path working_directory = std::filesystem::current_path();
};

FileJob::FileJob(const Scene& scene, const Settings& settings, const FileOptions& options, const LogCallback& log) {
    detail::FileRenderRequest request =
        detail::make_file_render_request(detail::make_view_options(scene, settings.get_overrides()), options);
    detail::View view = detail::prepare_file_render(request, log ? log : detail::JobCallbacks{}.log);
    data_ = std::make_shared<const Data>(scene, std::move(request), std::move(view));
}

bool FileJob::runs_user_kernel() const {
    return detail::has_image_reader(data_->view.inputs.files, data_->view.values);
}

struct Renderer::State {
    RendererOptions options;
    detail::EngineFactory engine_factory{{options.device, options.bypass_program_cache},
                                         detail::make_job_callbacks(options, {})};
};

Renderer::Renderer(RendererOptions options) : state_{std::make_unique<State>(std::move(options))} {}
Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

RenderResult Renderer::render(const Scene& scene, const Settings& settings, const RenderControl& control) {
    const detail::JobCallbacks callbacks = detail::make_job_callbacks(state_->options, control);
    detail::ViewOptions options = detail::make_view_options(scene, settings.get_overrides());
    detail::View view = detail::load_job_view(options, {}, callbacks.log);
    options.output = detail::memory_output_name;
    detail::apply_output_defaults(view, options);

    RenderResult result;
    detail::run_scene_job(state_->engine_factory, scene, std::move(view), options.output, callbacks,
                          [&](detail::Engine& engine) {
                              result = detail::render_to_memory(engine, state_->options.make_display_image, callbacks);
                          });
    return result;
}

RenderResult Renderer::render(const Scene& scene, const Camera& camera, const Settings& settings,
                              const RenderControl& control) {
    return render(scene, Settings{settings}.set_camera(camera), control);
}

bool Renderer::render_to_files(const FileJob& job, const RenderControl& control) {
    const detail::JobCallbacks callbacks = detail::make_job_callbacks(state_->options, control);
    const FileJob::Data& data = *job.data_;
    if (std::filesystem::current_path() != data.working_directory && detail::has_relative_output(data.request))
        throw UsageError{
            fmt::format("The FileJob's output paths are relative to {}, but the working directory is now {}.",
                        data.working_directory.string(), std::filesystem::current_path().string()),
            Hint{"Give absolute paths."}};
    bool is_complete = false;
    detail::run_scene_job(
        state_->engine_factory, data.scene, data.view, data.request.view.output, callbacks,
        [&](detail::Engine& engine) { is_complete = detail::render_to_files(engine, data.request, callbacks); });
    return is_complete;
}

}  // namespace clview

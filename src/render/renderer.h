#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <string_view>

#include "compute/buffer.h"
#include "render/scene_loader.h"
#include "render/status.h"
#include "settings/settings.h"

namespace clview::detail {

class Film;
class UserKernelRenderer;
class Watchdog;

// An image to render, or one tile of it.
struct RenderRegion {
    Size size;  // of the full image
    glm::ivec2 tile_origin{0};
    Size tile_size;  // the film's size
    int sample_limit = 1;
    int max_diffuse_bounces = std::numeric_limits<int>::max();  // lowered for speed while the camera moves
    SampleRange sample_indices;
    bool keep_half_buffers = false;  // even if the denoiser is off
    bool is_transient = false;       // one of a series of changes, so the renderer may trade quality for speed

    static RenderRegion make_full_frame(Size size, int sample_limit) { return {size, {0, 0}, size, sample_limit}; }
};

// What has changed since the last poll.
struct UpdateResult {
    Change change = Change::nothing;  // Change::restart or higher requires restart() before the next step
    bool scene_info_changed = false;
    bool values_replaced = false;  // by those passed to Engine::open_inputs
    std::vector<LogMessage> messages;

    void invalidate(Change level) { change = std::max(change, level); }
};

struct RendererOptions {
    std::shared_ptr<Context> context;
    bool interactive = false;  // a fallback program may run while the requested one builds
    bool bypass_cache = false;
    SourceFile user_surface;       // user shading code for the path tracer; none if its text is empty
    bool film_only = false;        // skips the denoiser, the shadow catcher and AOVs, which do not affect the film
    Watchdog* watchdog = nullptr;  // times the launches of user code in poll_results(); required for a user kernel
};

// An AOV, written as a layer of an EXR file.
struct AovImage {
    std::string name;
    std::string channels;
    FloatImage image;
};

struct SceneHit {
    u32 instance = 0;
    glm::dvec3 position{0};
};

// The parameters that user code declares, and its requirements of the built-in settings.
class UserParams {
public:
    virtual ~UserParams() = default;

    // Its parameters, at their defaults.
    [[nodiscard]] virtual std::vector<OwnedParam> list_params() const = 0;

    // Its overrides of the defaults of Settings.
    [[nodiscard]] virtual Values get_setting_defaults() const = 0;

    // Whether the built-in setting `key` affects the image. The panel shows only those that do.
    [[nodiscard]] virtual bool uses_setting(std::string_view key) const = 0;
};

// Accumulates samples in a film that can be stored and merged. Both methods require a restart() before them.
class Accumulator {
public:
    virtual ~Accumulator() = default;

    // Samples that the caller adds count towards RenderRegion::sample_limit. Valid until the next restart().
    virtual Film& get_film() = 0;

    // Continues to a higher `limit` and returns true, if that gives the same image as a restart with `limit`.
    virtual bool raise_sample_limit(int limit) = 0;
};

// Traces camera rays for the current RenderRegion. Both methods block until the command queue is empty.
class AovReader {
public:
    virtual ~AovReader() = default;

    // Throws Error if the AOV pass is not built yet.
    virtual std::vector<AovImage> read_aovs() = 0;

    // `position` is in [0, 1] across the image. Requires RendererState::can_pick.
    virtual std::optional<SceneHit> pick_surface(glm::vec2 position) = 0;
};

// The optional features of a renderer with its current settings and programs. Pointers are null for an unsupported
// feature, and like `film_identity` are valid until the next apply_settings() or poll_results().
struct Capabilities {
    // The overlap in pixels with which a tile equals the full image. Empty if the renderer supports neither tiles nor a
    // reduced resolution.
    std::optional<int> tile_margin;

    // Set if the renderer runs user code, which may not terminate.
    std::optional<double> step_timeout_seconds;

    // The user code that the accumulator's samples depend on, if any. It is hashed into film files.
    std::string_view film_identity;

    Accumulator* accumulator = nullptr;
    AovReader* aov_reader = nullptr;
    const UserParams* user_params = nullptr;
    UserKernelRenderer* user_kernel =
        nullptr;  // the clock, inputs and buffers of a kernel that writes the image itself
};

struct RendererState {
    bool is_ready = false;        // restart() may be called
    bool is_busy = false;         // poll_results() has work pending
    bool is_fallback = false;     // another program runs while the requested one builds
    bool is_provisional = false;  // the image suits a moving camera; another restart() gives the final one
    bool is_animated = false;     // the image changes with time
    bool can_pick = false;
    bool is_finished = false;
    int sample_count = 0;  // per pixel, including enqueued samples; it changes whenever the image does
};

enum class ResolveTarget { linear_output, display };

struct ResolvedImage {
    const Buffer<glm::vec4>& linear;    // of RenderRegion::tile_size
    std::optional<glm::vec3> backdrop;  // FilmSettings::backdrop, for ResolveTarget::display
};

// Renders images with the path tracer or a user kernel, and owns their buffers. No method waits for the compiler.
class Renderer {
public:
    virtual ~Renderer() = default;

    // Called before the first poll_results() and whenever an argument changes. The engine determines what `settings`
    // and `loaded_scene` invalidate; the renderer adds to `update` what its own parameters in `values` invalidate.
    // Throws UsageError for an invalid parameter value.
    virtual void apply_settings(const Settings& settings, const Values& values, const LoadedScene& loaded_scene,
                                UpdateResult& update) = 0;

    // Applies finished builds and loads, and starts the missing ones.
    virtual void poll_results(UpdateResult& update) = 0;

    // Starts new builds. The current programs keep running meanwhile.
    virtual void rebuild_programs(bool bypass_cache) = 0;

    // Discards the samples. Requires RendererState::is_ready.
    virtual void restart(const RenderRegion& region) = 0;

    // Enqueues about `seconds` of work, up to `max_sample_count` samples per pixel and the region's limit.
    virtual void render_step(double seconds, int max_sample_count) = 0;

    // Enqueues the conversion of the current samples to a linear image.
    virtual ResolvedImage resolve_image(ResolveTarget target) = 0;

    [[nodiscard]] virtual RendererState get_state() const = 0;
    [[nodiscard]] virtual Capabilities get_capabilities() = 0;

    // Sets the members of `status` that describe the programs and the kernel's output. May wait for the device.
    virtual void report_status(Status& status) = 0;
};

void start_program_build(AsyncTask<Program>& task, std::shared_ptr<Context> context, ProgramRequest request);

ProgramStatus make_program_status(const Program& program);

// The tile overlap in pixels that covers the pixel filter of `film`.
int get_filter_margin(const FilmSettings& film);

// False for a user kernel that accesses no scene.
bool needs_scene(const Inputs& inputs, const Settings& settings);

// A renderer is reused as long as this stays the same.
std::string make_renderer_identity(const Inputs& inputs, const Settings& settings);

std::unique_ptr<Renderer> make_renderer(const Inputs& inputs, const Settings& settings, const RendererOptions& options);

}  // namespace clview::detail

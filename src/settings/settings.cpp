#include "settings/settings.h"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "core/error.h"
#include "core/text.h"
#include "settings/kernel_names.h"

namespace clview::detail {
namespace {

std::vector<Param> describe_params(SunPosition& sun) {
    constexpr Change deferred = Change::nothing;  // rendering restarts when the sky has been recomputed
    return {
        make_param(sun.azimuth_degrees, {.key = "env.sun_azimuth",
                                         .range = Range{-180, 180},
                                         .on_change = deferred,
                                         .help = "Azimuth of the sun of `--env sky`, in degrees from +Z towards +X."}),
        make_param(sun.elevation_degrees,
                   {.key = std::string{sun_elevation_key},
                    .range = Range{0, 90},
                    .on_change = deferred,
                    .help = "Elevation of the sun of `--env sky` above the horizon, in degrees."}),
    };
}

std::vector<Param> describe_params(SceneSettings& scene) {
    using enum ParamFlags;
    return {make_param(scene.up, {.key = "scene.up_axis",
                                  .choices = {"y", "z", "auto"},
                                  .on_change = Change::nothing,
                                  .flags = input_specific,
                                  .help = "The model's up axis. auto is Z for STL files, and Y for others."}),
            make_param(scene.cull_back_faces,
                       {.key = "scene.cull_back_faces",
                        .on_change = Change::nothing,
                        .flags = input_specific,
                        .help = "Back-face culling of single-sided glTF materials, for camera rays."}),
            make_param(scene.texture_mebibytes,
                       {.key = "scene.texture_memory",
                        .range = Range{0, 16383},
                        .logarithmic = true,
                        .on_change = Change::nothing,
                        .flags = input_specific | sample_independent,
                        .help = "Texture memory budget in MiB; the largest textures are downsampled until all fit. 0 "
                                "is a third of the device's memory."})};
}

std::vector<Param> describe_params(RenderSettings& render) {
    using enum ParamFlags;
    constexpr ParamFlags job_flags = sample_independent | job_control;
    constexpr Change none = Change::nothing;
    return {
        make_param(render.size, {.key = "render.size",
                                 .range = Range{1, max_image_dimension},
                                 .logarithmic = true,
                                 .on_change = none,
                                 .help = "Width and height of the final image, in pixels."}),
        make_param(render.samples, {.key = "render.samples",
                                    .range = Range{0, max_samples},
                                    .on_change = none,
                                    .flags = job_flags,
                                    .help = "Samples per pixel. 0 is 128 for a final image, or as many as "
                                            "render.seconds allows, and 4096 in the window."}),
        make_param(render.seconds,
                   {.key = "render.seconds",
                    .range = Range{0, 1e7},
                    .on_change = none,
                    .flags = job_flags,
                    .help = "Time limit; rendering stops at the sample that ends nearest to it. 0 is no limit."}),
        make_param(render.noise,
                   {.key = "render.noise",
                    .range = Range{0, 1},
                    .on_change = none,
                    .flags = job_flags,
                    .help = "Noise threshold: a final image stops at this estimated relative error. 0 is no limit."}),
        make_param(
            render.checkpoint_seconds,
            {.key = "render.checkpoint",
             .range = Range{0, 1e7},
             .on_change = none,
             .flags = job_flags,
             .help = "Maximum interval between the checkpoints of `clview render`, in seconds. 0 disables them."}),
        make_param(render.tile, {.key = "render.tile",
                                 .range = Range{0, max_image_dimension},
                                 .on_change = none,
                                 .flags = job_flags,
                                 .help = "Tile size, in pixels. 0 tiles only images larger than 3840 x 2160."}),
        make_param(render.exr_precision, {.key = "render.exr_precision",
                                          .choices = {"half", "float"},
                                          .on_change = none,
                                          .flags = sample_independent,
                                          .help = "16 or 32 bits per channel in EXR files."}),
        make_param(render.passes, {.key = "render.passes",
                                   .on_change = none,
                                   .flags = sample_independent,
                                   .help = "Adds the albedo, normal and depth AOVs to EXR files, as layers."}),
        make_param(render.turntable_seconds,
                   {.key = "render.turntable",
                    .range = Range{0, 3600},
                    .on_change = none,
                    .flags = job_flags,
                    .help = "Duration of one turntable revolution, in seconds. 0 is no turntable."}),
        make_param(render.frames, {.key = "render.frames",
                                   .on_change = none,
                                   .flags = job_flags,
                                   .help = "FIRST:LAST, the frame range of a sequence."}),
        make_param(render.frames_per_second, {.key = "render.fps",
                                              .range = Range{0, 1000},
                                              .on_change = none,
                                              .flags = job_flags,
                                              .help = "Frame rate of a sequence. 0 is the input video's rate, or 30."}),
    };
}

std::vector<Param> describe_params(WindowSettings& window) {
    using enum ParamFlags;
    constexpr ParamFlags window_flags = window_only | sample_independent | lighting_independent;
    constexpr Change none = Change::nothing;
    return {
        make_param(window.interop, {.key = "window.interop",
                                    .choices = interop_names,
                                    .on_change = none,
                                    .flags = window_flags,
                                    .help = "How frames are transferred from OpenCL to OpenGL. Sharing is used only if "
                                            "a trial shows that it works."}),
        make_param(window.adaptive, {.key = "window.adaptive",
                                     .on_change = none,
                                     .flags = window_flags,
                                     .help = "Dynamic resolution: lowers resolution and path depth while the view "
                                             "changes, to meet the frame budget."}),
        make_param(
            window.frame_budget,
            {.key = "window.frame_budget",
             .range = Range{0, 200},
             .on_change = none,
             .flags = window_flags,
             .help = "Target frame time while the view changes, in milliseconds. 0 is 12 on a GPU and 40 on a CPU."}),
        make_param(window.spin, {.key = "window.spin",
                                 .range = Range{-90, 90},
                                 .on_change = none,
                                 .flags = window_flags,
                                 .help = "Orbits the camera automatically, in degrees per second."}),
        make_param(window.play, {.key = "window.play",
                                 .on_change = none,
                                 .flags = window_flags,
                                 .help = "Plays the model's animation, in a loop."}),
    };
}

// A bake has no camera rays, so no backdrop or shadow catcher. The box filter keeps light from crossing UV islands.
Settings apply_bake_overrides(Settings settings) {
    settings.view = TraceView::shaded;
    settings.shadow_catcher = settings.render.passes = false;
    settings.trace.backdrop = Backdrop::color;
    settings.trace.backdrop_color = glm::vec3{0};
    settings.trace.backdrop_traced = true;
    settings.film.filter = PixelFilter::box;
    if (settings.bake.mode == BakeMode::occlusion) {
        settings.trace.bounces = 1;
        // there are no lights to guide towards, and unguided samples are better stratified
        settings.trace.adaptive = false;
    }
    if (settings.bake.mode != BakeMode::full) settings.trace.bounces = std::max(settings.trace.bounces, 1);
    return settings;
}

}  // namespace

std::vector<Param> describe_params(Camera& camera) {
    using enum ParamFlags;
    constexpr ParamFlags camera_flags = lighting_independent | input_specific;
    constexpr Range world_range{-1e18, 1e18};
    return {
        make_param(camera.eye, {.key = "camera.eye",
                                .range = world_range,
                                .flags = camera_flags | always_saved,
                                .help = "Camera position, in world space."}),
        make_param(camera.target, {.key = "camera.target",
                                   .range = world_range,
                                   .flags = camera_flags | always_saved,
                                   .help = "The look-at point, which is also the orbit pivot."}),
        make_param(camera.up, {.key = "camera.up",
                               .range = world_range,
                               .flags = camera_flags | always_saved,
                               .help = "The up vector of the camera."}),
        make_param(camera.fov_y_degrees, {.key = "camera.fov",
                                          .range = Range{0.01, 179},
                                          .flags = camera_flags | always_saved,
                                          .help = "Vertical field of view, in degrees."}),
        make_param(camera.orthographic, {.key = "camera.orthographic",
                                         .flags = camera_flags,
                                         .help = "Orthographic rather than perspective projection."}),
        make_param(camera.aperture,
                   {.key = "camera.aperture",
                    .range = Range{0, 0.2},
                    .flags = camera_flags,
                    .help = "Depth of field: the lens radius divided by the focus distance. 0 is a pinhole camera."}),
        make_param(camera.focus_distance,
                   {.key = "camera.focus_distance",
                    .range = Range{0, world_range.high},
                    .flags = camera_flags,
                    .help = "Depth of field: the distance to the focal plane. 0 focuses on the target."}),
        make_param(camera.near_distance,
                   {.key = "camera.near",
                    .range = Range{0, world_range.high},
                    .flags = camera_flags,
                    .help = "The distance of the near clipping plane, along the view direction."}),
    };
}

std::vector<Param> describe_params(Settings& settings) {
    using enum ParamFlags;
    std::vector<Param> params{make_param(
        settings.kernel,
        {.key = "kernel",
         .choices = get_kernel_names(),
         .flags = input_specific,
         .help = "The integrator schedule or gallery kernel. auto is the faster full path tracer on this device."})};
    const auto append_params = [&params](std::vector<Param> group) {
        std::ranges::move(group, std::back_inserter(params));
    };
    append_params(describe_params(settings.camera));
    append_params(describe_params(settings.scene));
    append_params(describe_params(settings.model, settings.pose));
    append_params(
        {make_param(
             settings.shadow_catcher,
             {.key = "scene.floor",
              .flags = input_specific | sample_independent,
              .help = "Adds a shadow catcher: an invisible ground plane that receives the shadows of all lights."}),
         make_param(settings.view,
                    {.key = std::string{view_key},
                     .choices = {"shaded", "albedo", "normal", "depth", "uv", "wireframe", "cost", "samples"},
                     .help = "The shaded image, or an AOV or debug view (V). `cost` is the BVH traversal steps of a "
                             "camera ray; `samples` is mid-grey at the mean samples per pixel."})});
    append_params(describe_params(settings.trace));
    append_params(
        {make_param(settings.denoise,
                    {.key = "trace.denoise",
                     .flags = sample_independent | job_control,
                     .help = "Denoises the image. The filter weakens as the samples per pixel increase."}),
         make_param(settings.reference,
                    {.key = "trace.reference",
                     .flags = sample_independent,
                     .help = "Unbiased at any sample count: disables the denoiser and the shadow catcher."})});
    append_params(describe_params(settings.lighting));
    append_params(describe_params(settings.sun));
    append_params(describe_params(settings.film));
    append_params(describe_params(settings.render));
    append_params(describe_params(settings.bake));
    append_params(describe_params(settings.window));
    return params;
}

Settings resolve_settings(Settings defaults, const Values& values) {
    apply_values(describe_params(defaults), values);
    if (defaults.bake.mode != BakeMode::off) defaults = apply_bake_overrides(std::move(defaults));
    if (defaults.reference || defaults.view != TraceView::shaded) defaults.shadow_catcher = defaults.denoise = false;
    if (defaults.view != TraceView::shaded) {
        defaults.trace.backdrop = Backdrop::environment;
        defaults.film.exposure = 0;
        defaults.film.tone_map = ToneMap::none;
    }
    return defaults;
}

FrameRange parse_frame_range(const std::string& text) {
    const auto make_error = [&] {
        return UsageError{fmt::format("render.frames is '{}'; expected a frame range with FIRST <= LAST.", text),
                          Hint{"Give FIRST:LAST, such as 0:99."}};
    };
    const auto parse_frame = [&](std::string_view digits) -> std::optional<int> {
        if (digits.empty()) return std::nullopt;
        if (digits.size() > 9 || digits.find_first_not_of("0123456789") != std::string_view::npos) throw make_error();
        return std::stoi(std::string{digits});
    };
    const std::string_view trimmed = trim_whitespace(text);
    const size_t colon = trimmed.find(':');
    const std::optional<int> first = parse_frame(trimmed.substr(0, colon));
    const FrameRange range{first.value_or(0),
                           colon == std::string_view::npos ? first : parse_frame(trimmed.substr(colon + 1))};
    if (range.last.value_or(range.first) < range.first) throw make_error();
    return range;
}

void check_camera(const Camera& camera) {
    if (camera.eye == camera.target)
        throw UsageError{fmt::format("camera.eye and camera.target are the same point, {},{},{}.", camera.eye.x,
                                     camera.eye.y, camera.eye.z),
                         Hint{"Move --eye or --target."}};
    if (camera.up == glm::dvec3{0})
        throw UsageError{"camera.up is 0,0,0; expected a non-zero vector.", Hint{"Use --up 0,1,0."}};
}

}  // namespace clview::detail

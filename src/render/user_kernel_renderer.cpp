#include "render/user_kernel_renderer.h"

#include <algorithm>

#include <fmt/core.h>

#include "device_scene/camera_view.h"
#include "integrator/path_tracer.h"

namespace clview::detail {
namespace {

constexpr double default_frames_per_second = 30;
constexpr double window_frames_per_second = 60;

}  // namespace

UserKernelRenderer::UserKernelRenderer(const RendererOptions& options, UserKernelSelection selection)
    : context_{options.context}, interactive_{options.interactive}, loader_{options, std::move(selection)} {}

std::vector<OwnedParam> UserKernelRenderer::list_params() const {
    return workbench_ ? workbench_->list_params() : std::vector<OwnedParam>{};
}

Values UserKernelRenderer::get_setting_defaults() const {
    if (!workbench_) return {};
    // Many kernels write alpha 0 without intending transparency.
    FilmSettings film = passthrough_film_settings;
    film.opaque = !keeps_alpha_;
    Values values = get_user_kernel().defaults;
    values.merge(get_values(describe_params(film)));
    if (const std::optional<Size> size = workbench_->get_native_size())
        values.emplace("render.size", fmt::format("{},{}", size->width, size->height));
    return values;
}

bool UserKernelRenderer::uses_setting(std::string_view key) const {
    const auto has_role = [this](ArgumentRole role) { return workbench_ && get_user_kernel().has_argument(role); };
    if (key == "trace.seed") return has_role(ArgumentRole::seed);
    if (key.starts_with("camera.") || key == "window.spin") return has_role(ArgumentRole::camera);
    if (key.starts_with("scene.")) return has_role(ArgumentRole::scene) && key != "scene.floor";
    if (key.starts_with("film.filter")) return workbench_ && get_user_kernel().is_progressive();
    return key == "kernel" || key.starts_with("film.") || key.starts_with("render.") || key.starts_with("window.");
}

void UserKernelRenderer::apply_settings(const Settings& settings, const Values& values, const LoadedScene& loaded_scene,
                                        UpdateResult& update) {
    const Change change = workbench_ ? workbench_->set_values(values) : Change::reload;
    loader_.set_values(values, change == Change::reload);
    if (workbench_) update.invalidate(std::min(change, Change::restart));
    settings_ = settings;
    loaded_scene_ = loaded_scene;
}

void UserKernelRenderer::poll_results(UpdateResult& update) {
    if (std::exchange(needs_redraw_, false)) update.invalidate(Change::restart);
    std::optional<LoadedUserKernel> loaded = loader_.poll_results(update);
    if (!loaded) return;
    keeps_alpha_ =
        std::ranges::any_of(loaded->inputs, [](const auto& input) { return input->get_properties().has_alpha; });
    auto workbench = std::make_unique<Workbench>(*context_, std::move(*loaded), interactive_);
    if (workbench_) workbench->copy_state_from(*workbench_);
    workbench_ = std::move(workbench);
    has_restarted_ = false;
    update.invalidate(Change::restart);
    update.scene_info_changed = true;
}

void UserKernelRenderer::report_status(Status& status) {
    loader_.report_status(status);
    if (!workbench_) return;
    status.programs.push_back(make_program_status(get_user_kernel().program));
    status.takes_mouse = get_user_kernel().has_argument(ArgumentRole::mouse);
    if (!has_restarted_) return;
    if (workbench_->is_time_varying())
        status.readouts.push_back(fmt::format("Frame {}, {:.2f} s", workbench_->clock.frame, workbench_->clock.time));
    for (std::string& line : workbench_->collect_readouts()) status.readouts.push_back(std::move(line));
    if (is_finished()) status.dropped_samples = workbench_->get_runner().get_dropped_sample_count();
}

int UserKernelRenderer::get_sample_count() const {
    return workbench_ && has_restarted_ ? workbench_->get_round_count() : 0;
}

bool UserKernelRenderer::is_animated() const {
    return workbench_ && workbench_->is_time_varying() && !have_inputs_ended_;
}

RendererState UserKernelRenderer::get_state() const {
    return {
        .is_ready = workbench_ && (!get_user_kernel().has_argument(ArgumentRole::scene) || loaded_scene_.device_scene),
        .is_busy = loader_.is_busy(),
        .is_animated = is_animated(),
        .is_finished = is_finished(),
        .sample_count = get_sample_count()};
}

Capabilities UserKernelRenderer::get_capabilities() {
    Capabilities capabilities{.user_params = this, .user_kernel = this};
    if (!workbench_) return capabilities;
    capabilities.step_timeout_seconds = workbench_->get_settings().timeout_seconds;
    const bool is_filtered = get_user_kernel().is_progressive() && settings_.film.filter != PixelFilter::box;
    if (workbench_->supports_tiles()) capabilities.tile_margin = is_filtered ? get_filter_margin(settings_.film) : 0;
    return capabilities;
}

FrameInputs UserKernelRenderer::make_frame_inputs(const RenderRegion& region) {
    FrameInputs inputs{.seed = static_cast<u32>(settings_.trace.seed),
                       .mouse = {0, 0, pointer_.is_left_down ? 1 : 0, pointer_.is_right_down ? 1 : 0},
                       .camera = make_camera_view(settings_.camera, region.size),
                       .tile_origin = region.tile_origin};
    if (region.tile_size != region.size) inputs.full_size = region.size;
    if (!get_user_kernel().has_argument(ArgumentRole::scene)) return inputs;
    if (tables_.empty())
        tables_ = make_shading_tables(
            *context_, context_->get_program(make_shading_tables_program_request(context_->get_device())));
    write_user_values(tables_, make_user_values(loaded_scene_));
    const TraceFrame frame = make_trace_frame(
        {*loaded_scene_.device_scene, *loaded_scene_.environment, settings_.camera, settings_.trace, region.size});
    inputs.bind_scene = [loaded_scene = loaded_scene_, tables = tables_, frame](cl::Kernel& kernel, cl_uint first) {
        set_scene_arguments(kernel, first, {*loaded_scene.device_scene, *loaded_scene.environment, tables, frame});
    };
    return inputs;
}

void UserKernelRenderer::restart(const RenderRegion& region) {
    has_restarted_ = false;
    workbench_->begin_frame(make_frame_inputs(region), region.tile_size, settings_.film,
                            std::exchange(is_new_frame_, false));
    sample_limit_ = get_user_kernel().is_progressive() ? region.sample_limit : 1;
    has_restarted_ = true;
}

void UserKernelRenderer::render_step(double seconds, int max_sample_count) {
    for (const Stopwatch stopwatch; get_sample_count() < std::min(sample_limit_, max_sample_count);) {
        workbench_->run_for(seconds);
        if (stopwatch.get_elapsed_seconds() > seconds / 2) return;
    }
}

ResolvedImage UserKernelRenderer::resolve_image(ResolveTarget /*target*/) {
    output_ = workbench_->render_view();
    return {output_};
}

void UserKernelRenderer::set_pointer(const PointerState& pointer) {
    pointer_ = pointer;
    if (!workbench_) return;
    workbench_->set_hover_position(pointer.position);
    if (pointer.is_picking) workbench_->pick_hovered_pixel();
    needs_redraw_ = needs_redraw_ || (pointer.is_picking && get_user_kernel().has_argument(ArgumentRole::watch)) ||
                    (get_user_kernel().has_argument(ArgumentRole::mouse) && !is_animated());
}

double UserKernelRenderer::get_frames_per_second() const {
    if (settings_.render.frames_per_second > 0) return settings_.render.frames_per_second;
    for (const auto& input : workbench_->get_loaded_kernel().inputs)
        if (input->get_frames_per_second() > 0) return input->get_frames_per_second();
    return interactive_ && !workbench_->has_stream() ? window_frames_per_second : default_frames_per_second;
}

MediaProperties UserKernelRenderer::get_output_properties() const {
    const FilmSettings& film = settings_.film;
    MediaProperties properties{.has_alpha = !film.opaque};
    if (!workbench_ || workbench_->get_loaded_kernel().inputs.empty()) return properties;
    const auto& inputs = workbench_->get_loaded_kernel().inputs;
    properties.has_additive_pixels = inputs[0]->get_properties().has_additive_pixels;
    // The display transform has 8 bits of output.
    if (film.exposure == 0 && film.tone_map == ToneMap::none && film.gamma == 0)
        for (const auto& input : inputs)
            properties.sample_type = std::max(properties.sample_type, input->get_properties().sample_type);
    if (const double ratio = inputs[0]->get_properties().pixel_aspect_ratio; ratio != 1) {
        // Anamorphic input keeps its display aspect ratio at any render.size.
        const Size natural_size = workbench_->get_native_size().value();
        const Size size = settings_.render.get_image_size();
        properties.pixel_aspect_ratio = ratio * natural_size.width * size.height / natural_size.height / size.width;
    }
    return properties;
}

bool UserKernelRenderer::advance_frame(double time_step) {
    if (!workbench_->advance_inputs()) return false;
    Workbench::AnimationClock& clock = workbench_->clock;
    clock = {clock.frame + 1, interactive_ ? clock.time + time_step : (clock.frame + 1) * time_step, time_step};
    return is_new_frame_ = true;
}

// Time follows the wall clock, unless render.fps is set or an input is a stream.
bool UserKernelRenderer::advance_time(bool single_step) {
    const double interval = 1 / get_frames_per_second();
    const double elapsed_seconds = frame_stopwatch_.get_elapsed_seconds();
    const auto& inputs = workbench_->get_loaded_kernel().inputs;
    if (!single_step && (!is_animated() || elapsed_seconds + lag_seconds_ < interval)) return false;
    if (!std::ranges::all_of(inputs, [](const auto& input) { return input->is_next_frame_ready(); })) return false;
    frame_stopwatch_ = {};
    lag_seconds_ = std::clamp(elapsed_seconds + lag_seconds_ - interval, 0.0, interval / 2);
    constexpr double max_time_step = 0.25;  // a longer interval is treated as a pause
    const bool has_fixed_step = single_step || workbench_->has_stream() || settings_.render.frames_per_second > 0;
    if (advance_frame(has_fixed_step ? interval : std::min(elapsed_seconds, max_time_step))) return true;
    have_inputs_ended_ = std::ranges::contains(loader_.get_selection().image_paths, standard_input_path);
    for (const auto& input : inputs) input->rewind();
    return false;
}

}  // namespace clview::detail

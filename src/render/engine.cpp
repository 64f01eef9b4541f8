#include "render/engine.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "core/cancellation.h"
#include "film/film.h"
#include "render/user_kernel_renderer.h"

namespace clview::detail {
namespace {

std::function<void(double)> make_timeout_handler(std::function<void(const std::string&)> on_timeout) {
    return [handler = std::move(on_timeout)](double seconds) {
        handler(fmt::format("A kernel launch did not end within {} seconds. Check for an infinite loop.", seconds));
    };
}

}  // namespace

Engine::Engine(View view, const DeviceInfo& device, EngineOptions options)
    : options_{std::move(options)},
      inputs_{view.inputs},
      values_{std::move(view.values)},
      settings_{resolve_settings({}, values_)},
      scene_loader_{device, options_.interactive},
      watchdog_{make_timeout_handler(options_.on_timeout)} {
    open_inputs(std::move(view.inputs), std::nullopt, std::move(view.stored_index_keys));
    if (options_.bypass_cache || !is_cached(device, make_film_program_request(device)))
        warm_up_compiler(device, options_.interactive ? 3 : 2);
}

Engine::Engine(const Engine& other, EngineOptions options)
    : options_{std::move(options)},
      inputs_{other.inputs_},
      values_{other.values_},
      settings_{other.settings_},
      default_camera_override_{other.default_camera_override_},
      scene_loader_{other.context_->get_device(), options_.interactive, other.scene_loader_.get_loaded_scene()},
      watchdog_{make_timeout_handler(options_.on_timeout)} {
    attach_context(other.context_);
    apply_setting_values(values_);
}

Engine::~Engine() = default;

void Engine::attach_context(std::shared_ptr<Context> context) {
    context_ = std::move(context);
    build_film_program(options_.bypass_cache);
    ensure_renderer(inputs_, settings_);
    if (!options_.secondary_devices.empty())
        scheduler_.emplace(options_.secondary_devices,
                           RendererOptions{context_, options_.interactive, options_.bypass_cache});
}

void Engine::build_film_program(bool bypass_cache) {
    ProgramRequest request = make_film_program_request(context_->get_device());
    request.fresh = bypass_cache;
    start_program_build(film_build_task_, context_, std::move(request));
}

void Engine::ensure_renderer(const Inputs& inputs, const Settings& settings) {
    const std::string identity = make_renderer_identity(inputs, settings);
    if (renderer_ && identity == renderer_identity_) return;
    finish_queue();
    if (scheduler_ && region_) scheduler_->cancel_request();
    renderer_ = make_renderer(
        inputs, settings, {context_, options_.interactive, options_.bypass_cache, {}, options_.film_only, &watchdog_});
    renderer_identity_ = identity;
    region_.reset();
    update_.invalidate(Change::restart);
    update_.scene_info_changed = true;
}

SceneRequest Engine::make_scene_request(const Inputs& inputs, const Values& values, const Settings& settings) const {
    SceneRequest request{.inputs = inputs,
                         .has_scene = needs_scene(inputs, settings),
                         .scene = settings.scene,
                         .model = settings.model,
                         .pose = settings.pose,
                         .sun = settings.sun};
    request.max_optimized_bvh_triangles = options_.max_optimized_bvh_triangles;
    request.model.sequence_fps = settings.render.get_scene_frames_per_second();
    request.model.format_up_axis = settings.scene.up == UpAxis::automatic;
    request.lighting_method = settings.lighting.method;
    for (const auto& entry : values) {
        if (is_edit_key(entry.first)) request.edits.insert(entry);
        if (is_lighting_key(entry.first)) request.lighting.insert(entry);
    }
    if (settings.bake.mode == BakeMode::off) return request;
    if (options_.interactive) throw UsageError{"bake.mode must be off in the window.", Hint{"Use `clview bake`."}};
    request.bake = settings.bake;
    request.bake_size = settings.render.get_image_size();
    return request;
}

void Engine::open_inputs(Inputs inputs, std::optional<Values> values, std::vector<std::string> stored_index_keys) {
    const Values& next_values = values ? *values : values_;
    const Settings settings = resolve_settings({}, next_values);
    const Size frame_size = options_.size.get_area() > 0 ? options_.size : settings.render.get_image_size();
    scene_loader_.open_scene(make_scene_request(inputs, next_values, settings),
                             {1.0 * frame_size.width / frame_size.height, next_values});
    pending_open_ = PendingOpen{std::move(inputs), std::move(values), std::move(stored_index_keys)};
}

void Engine::cancel_load() {
    if (!scene_loader_.get_loaded_scene()) return;
    scene_loader_.cancel_load();
    pending_open_.reset();
}

bool Engine::uses_setting(std::string_view key) const {
    const UserParams* user_params = get_capabilities().user_params;
    return user_params == nullptr || user_params->uses_setting(key);
}

std::vector<OwnedParam> Engine::list_user_params() const {
    const UserParams* user_params = get_capabilities().user_params;
    return user_params != nullptr ? user_params->list_params() : std::vector<OwnedParam>{};
}

// Secondary devices run only the built-in path tracer.
bool Engine::can_distribute_samples() const {
    return scheduler_ && has_film() && get_capabilities().user_params == nullptr && !get_renderer_state().is_fallback;
}

void Engine::run_with_watchdog(const std::function<void()>& work) {
    watchdog_.run_with_timeout(renderer_ ? get_capabilities().step_timeout_seconds : std::nullopt, work);
}

Settings Engine::get_default_settings() const {
    Settings defaults;
    if (scene_loader_.get_loaded_scene()) {
        defaults.camera = default_camera_override_.value_or(get_host_scene().camera);
        defaults.lighting = get_host_scene().lighting_choice;
        if (uses_setting(lighting_method_key)) defaults.film.exposure = get_host_scene().lighting.exposure;
    }
    if (const UserParams* user_params = get_capabilities().user_params)
        apply_values(describe_params(defaults), user_params->get_setting_defaults());
    return defaults;
}

void Engine::apply_setting_values(Values values) {
    ensure_renderer(inputs_, resolve_settings({}, values));
    Settings settings = resolve_settings(get_default_settings(), values);
    check_camera(settings.camera);
    renderer_->apply_settings(settings, values, *scene_loader_.get_loaded_scene(), update_);
    if (!region_ && can_distribute_samples()) scheduler_->preload_scene(settings, *scene_loader_.get_loaded_scene());
    update_.invalidate(classify_change(describe_params(settings_), describe_params(settings)));
    settings_ = std::move(settings);
    values_ = std::move(values);
}

void Engine::set_values(Values values) {
    if (values == values_) return;
    if (scene_loader_.get_loaded_scene()) return apply_setting_values(std::move(values));
    settings_ = resolve_settings({}, values);
    values_ = std::move(values);
}

void Engine::override_default_camera(const std::optional<Camera>& camera) {
    if (std::exchange(default_camera_override_, camera) != camera) apply_setting_values(values_);
}

std::vector<std::string> Engine::list_unknown_key_errors() const {
    Settings settings;
    std::vector<Param> known_params = describe_params(settings);
    std::vector<OwnedParam> renderer_params = list_user_params();
    for (OwnedParam& setting : renderer_params) known_params.push_back(setting.get_param());
    std::vector<std::string> messages;
    for (const auto& entry : values_) {
        try {
            if (!is_edit_key(entry.first)) find_param(known_params, entry.first);
        } catch (const UsageError& error) {
            messages.emplace_back(error.what());
        }
    }
    return messages;
}

void Engine::rebuild_programs(bool bypass_cache) {
    build_film_program(bypass_cache);
    renderer_->rebuild_programs(bypass_cache);
}

void Engine::poll_scene_loader() {
    const bool is_first_load = !scene_loader_.get_loaded_scene();
    try {
        const SceneChange change = scene_loader_.poll_results(*context_, update_.messages);
        if (change == SceneChange::none) return;
        Values values = values_;
        if (change == SceneChange::opened) {
            const PendingOpen opened = *std::exchange(pending_open_, std::nullopt);
            inputs_ = opened.inputs;
            values = opened.values.value_or(values_);
            update_.values_replaced = update_.values_replaced || opened.values;
            if (get_host_scene().edited &&
                review_stored_index_edits(values, opened.stored_index_keys, get_host_scene().edited->named_edit_keys,
                                          update_.messages))
                update_.values_replaced = true;
            if (options_.on_files_opened) options_.on_files_opened(inputs_.get_paths());
        }
        if (change != SceneChange::bvh_refined) update_.invalidate(Change::restart);
        update_.scene_info_changed = true;
        apply_setting_values(std::move(values));
    } catch (const std::exception& error) {
        if (is_first_load || !options_.interactive) throw;
        if (!scene_loader_.is_opening()) pending_open_.reset();
        update_.messages.push_back({error.what(), true});
    }
}

UpdateResult Engine::poll_results() {
    if (const std::optional<Program> program = film_build_task_.take_result()) {
        film_program_ = make_program_status(*program);
        display_transform_.emplace(*context_);
    }
    poll_scene_loader();
    update_.messages.append_range(take_log_messages());
    if (scene_loader_.get_loaded_scene()) {
        scene_loader_.start_pending_work(make_scene_request(inputs_, values_, settings_),
                                         is_ready() || !get_renderer_state().is_busy);
        const bool had_changed = std::exchange(update_.scene_info_changed, false);
        renderer_->poll_results(update_);
        if (update_.scene_info_changed) apply_setting_values(values_);  // the renderer's defaults may have changed
        update_.scene_info_changed = update_.scene_info_changed || had_changed;
        return std::exchange(update_, {});
    }
    return {};
}

std::vector<LogMessage> Engine::take_log_messages() {
    return scheduler_ ? scheduler_->take_log_messages() : std::vector<LogMessage>{};
}

bool Engine::is_ready() const {
    return display_transform_ && scene_loader_.get_loaded_scene() && get_renderer_state().is_ready;
}

bool Engine::is_busy() const {
    return film_build_task_.is_busy() || scene_loader_.is_busy() || get_renderer_state().is_busy;
}

std::vector<LogMessage> Engine::wait_until_ready() {
    std::vector<LogMessage> messages;
    for (;;) {
        for (LogMessage& message : poll_results().messages) messages.push_back(std::move(message));
        if (!is_busy()) break;
        throw_if_cancelled();
        std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
    if (const std::string error_message = get_status().error_message; !error_message.empty())
        throw Error{error_message};
    if (const std::vector<std::string> key_errors = list_unknown_key_errors(); !key_errors.empty())
        throw UsageError{key_errors.front()};
    return messages;
}

void Engine::restart(const RenderRegion& region) {
    region_.reset();
    if (scheduler_) scheduler_->cancel_request();
    run_with_watchdog([&] { renderer_->restart(region); });
    if (can_distribute_samples())
        scheduler_->start_request(get_film(), settings_, *scene_loader_.get_loaded_scene(), region);
    region_ = region;
    render_seconds_ = 0;
    render_stopwatch_.reset();
    context_->get_timer().take_times();
    kernel_times_.clear();
}

bool Engine::raise_sample_limit(int limit) {
    if (!region_ || scheduler_ || limit < region_->sample_limit) return false;
    if (!has_film() || !get_capabilities().accumulator->raise_sample_limit(limit)) return false;
    region_->sample_limit = limit;
    return true;
}

void Engine::update_render_time() {
    if (render_stopwatch_) render_seconds_ += std::exchange(*render_stopwatch_, {}).get_elapsed_seconds();
}

void Engine::render_step(double seconds, int max_sample_count) {
    if (!render_stopwatch_) render_stopwatch_.emplace();
    if (scheduler_) max_sample_count = scheduler_->distribute_samples(max_sample_count, seconds);
    run_with_watchdog([&] {
        renderer_->render_step(seconds, max_sample_count);
        const cl::Event previous_event = std::exchange(in_flight_event_, context_->enqueue_marker());
        if (previous_event() != nullptr)
            check_status(previous_event.wait(), "wait for an event on", context_->get_device().name);
    });
    update_render_time();
    if (is_finished()) pause_rendering();
}

void Engine::finish_queue() {
    run_with_watchdog([&] { context_->finish(); });
    in_flight_event_ = cl::Event{};
    update_render_time();
}

void Engine::pause_rendering() {
    if (!render_stopwatch_) return;
    if (scheduler_) scheduler_->pause_workers();
    finish_queue();
    render_stopwatch_.reset();
}

DeviceImage Engine::resolve_device_image() {
    const ResolvedImage image = renderer_->resolve_image(ResolveTarget::display);
    FilmSettings display = settings_.film;
    display.backdrop = image.backdrop;
    return {*display_transform_, image.linear, region_->tile_size, display};
}

ByteImage Engine::read_display_image() {
    finish_queue();
    const DeviceImage device_image = resolve_device_image();
    ByteImage image{device_image.size};
    const Buffer<glm::u8vec4> bytes{*context_, "frames", device_image.size.get_area()};
    device_image.display_transform.to_bytes(device_image.linear, device_image.size, device_image.settings, bytes);
    bytes.read(image.pixels);
    return image;
}

FloatImage Engine::read_linear_image() {
    finish_queue();
    FloatImage image{region_->tile_size};
    renderer_->resolve_image(ResolveTarget::linear_output).linear.read(image.pixels);
    return image;
}

std::vector<AovImage> Engine::read_aovs() {
    AovReader* aov_reader = get_capabilities().aov_reader;
    return aov_reader != nullptr ? aov_reader->read_aovs() : std::vector<AovImage>{};
}

void Engine::set_pointer(const PointerState& pointer) {
    if (UserKernelRenderer* user_kernel = get_capabilities().user_kernel) user_kernel->set_pointer(pointer);
}

bool Engine::advance_time(bool single_step) {
    UserKernelRenderer* user_kernel = get_capabilities().user_kernel;
    return user_kernel != nullptr && user_kernel->advance_time(single_step);
}

std::optional<PickedObject> Engine::pick_object(glm::vec2 position) {
    if (!region_ || !get_renderer_state().can_pick) return std::nullopt;
    const std::optional<SceneHit> hit = get_capabilities().aov_reader->pick_surface(position);
    if (!hit) return std::nullopt;
    const HostScene& host = *scene_loader_.get_loaded_scene()->host;
    return describe_picked_object(*host.posed, host.edited->source_indices.at(hit->instance), hit->position);
}

SceneInfo Engine::get_scene_info() const {
    SceneInfo scene_info{.inputs = inputs_};
    Settings defaults = get_default_settings();
    const HostScene& host = *scene_loader_.get_loaded_scene()->host;
    for (const Param& param : describe_params(defaults)) {
        const bool is_sun_setting = param.info.key.starts_with("env.sun_");
        if (param.info.key.starts_with("bake.") && settings_.bake.mode == BakeMode::off) continue;
        if (uses_setting(param.info.key) && (!is_sun_setting || host.environment_source == "sky"))
            scene_info.params.push_back(make_owned_param(param));
    }
    for (OwnedParam& renderer_param : list_user_params()) scene_info.params.push_back(std::move(renderer_param));
    if (!host.model) return scene_info;
    scene_info.has_scene = true;
    scene_info.triangle_count = count_triangles(host.edited->scene);
    scene_info.bounds = host.bounds;
    scene_info.framing_bounds = host.framing_bounds;
    scene_info.cameras = host.edited->scene.cameras;
    scene_info.skipped = host.model->warnings;
    if (!host.textures.warning.empty()) scene_info.skipped.push_back(host.textures.warning);
    scene_info.clips = host.model->clips;
    scene_info.named_edit_keys = host.edited->named_edit_keys;
    set_model_choices(scene_info.params, *host.model);
    return scene_info;
}

Status Engine::get_status() {
    add_kernel_times(kernel_times_, context_->get_timer().take_times());
    Status status{.device = context_->get_device().name,
                  .render_seconds = render_seconds_,
                  .kernel_times = kernel_times_,
                  .memory = context_->get_memory_usage()};
    if (region_) {
        status.samples = get_sample_count();
        status.sample_limit = is_finished() ? status.samples : region_->sample_limit;
        if (render_seconds_ > 0)
            status.samples_per_second =
                static_cast<double>(region_->tile_size.get_area()) * status.samples / render_seconds_;
    }
    renderer_->report_status(status);
    if (scheduler_ && region_) scheduler_->report_status(status);
    if (film_program_) status.programs.push_back(*film_program_);
    if (status.activity.empty() && film_build_task_.is_busy()) status.activity = "Building the film program";
    scene_loader_.report_status(status);
    return status;
}

}  // namespace clview::detail

#include "render/scene_loader.h"

#include <future>
#include <utility>

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include "bake/texel_map.h"
#include "core/external_files.h"
#include "core/text.h"
#include "device_scene/probe_tracer.h"
#include "io/image/environment_file.h"
#include "io/model/model_loader.h"
#include "render/default_lighting.h"
#include "scene/framing.h"
#include "settings/view_migration.h"

namespace clview::detail {
namespace {

// Debounces the build of the optimised BVH during a series of edits.
constexpr double refine_delay_seconds = 0.3;

std::vector<fs::path> get_model_paths(const Inputs& inputs) {
    const std::vector<std::string> models = filter_files(inputs.files, FileKind::model);
    return {models.begin(), models.end()};
}

std::shared_ptr<const PackedScene> pack_for_device(const DeviceInfo& device, BvhQuality quality,
                                                   const EditedScene& edited, const PackedScene* previous,
                                                   const PauseToken* pause_token = nullptr) {
    return std::make_shared<const PackedScene>(
        pack_scene(edited.scene, {device.traits.bvh_layout, quality, pause_token}, previous));
}

u64 get_texture_budget(const SceneSettings& settings, const DeviceInfo& device) {
    constexpr u64 max_addressable_bytes = u64{16383} << 20;
    const u64 requested_bytes =
        settings.texture_mebibytes > 0 ? static_cast<u64>(settings.texture_mebibytes) << 20 : device.memory_bytes / 3;
    return std::min<u64>({requested_bytes, device.max_buffer_bytes, max_addressable_bytes});
}

std::vector<fs::file_time_type> list_modification_times(const std::vector<fs::path>& paths) {
    std::vector<fs::file_time_type> times;
    times.reserve(paths.size());
    std::error_code ignored;
    for (const fs::path& path : paths) times.push_back(fs::last_write_time(path, ignored));
    return times;
}

float get_studio_strength(const HostScene& host) {
    return host.request.inputs.environment.empty() ? host.lighting.studio_strength : 1;
}

struct SceneLoadTask {
    SceneRequest request;
    HostScene previous;  // null members are recomputed
    DeviceInfo device;
    BvhQuality quality = BvhQuality::best;
    std::shared_ptr<std::atomic<float>> progress;
    bool is_opening = false;

    SceneLoader::LoadResult operator()(const std::stop_token& stop) const {
        SceneLoader::LoadResult result;
        HostScene host = request.has_scene ? previous : HostScene{};
        host.request = request;
        if (request.has_scene) {
            const bool same_files = previous.edited &&
                                    get_model_paths(request.inputs) == get_model_paths(previous.request.inputs) &&
                                    request.inputs.model_loader == previous.request.inputs.model_loader;
            if (!same_files || !host.model || request.model != previous.request.model) read_model(host, stop, result);
            if (is_opening && !request.inputs.environment.empty())
                host.environment_file_times =
                    list_modification_times(list_environment_files(request.inputs.environment));
            const bool is_environment_current = host.environment_file_times == previous.environment_file_times;
            // Loads the user's environment map in parallel with the BVH build.
            auto environment = std::async(std::launch::async, [this, is_environment_current] {
                return request.inputs.environment.empty()
                           ? nullptr
                           : read_environment(request.inputs.environment, 1, is_environment_current);
            });
            if (host.model != previous.model || request.pose != previous.request.pose)
                host.posed = std::make_shared<const Scene>(make_posed_scene(*host.model, request.pose));
            if (host.posed != previous.posed || request.scene != previous.request.scene ||
                request.edits != previous.request.edits)
                edit_scene(host, result);
            // A reload keeps the camera and the lighting.
            const bool is_new_scene =
                !same_files || request.scene != previous.request.scene || request.model != previous.request.model;
            if (is_new_scene || request.pose != previous.request.pose) choose_camera(host, is_new_scene);
            update_lighting(host, is_new_scene);
            update_bake_map(host, result);
            host.environment = environment.get();
            host.environment_source =
                host.environment ? request.inputs.environment : get_environment_source(host.lighting.environment);
            if (!host.environment)
                host.environment = read_environment(host.environment_source, get_studio_strength(host), true);
        }
        result.host = std::make_shared<const HostScene>(std::move(host));
        return result;
    }

    void read_model(HostScene& host, const std::stop_token& stop, SceneLoader::LoadResult& result) const {
        LoadOptions options = make_load_options(request.model);
        options.on_progress = [shared = progress](float fraction) { *shared = fraction; };
        options.stop = stop;
        const std::vector<fs::path> paths = get_model_paths(request.inputs);
        const ModelLoader* const loader = request.inputs.model_loader.get();
        host.model = loader != nullptr ? loader->load_model(paths, options)
                                       : std::make_shared<const Model>(load_model(paths, options));
        if (host.model == previous.model) return;
        for (const std::string& skipped : host.model->warnings) result.messages.push_back({skipped});
        if (const auto& files = host.model->external_files; !files.empty())
            result.messages.push_back({describe_external_files("The model", files)});
        if (request.lighting_method == LightingMethod::view_1 && !host.model->film_1_differences.empty())
            result.messages.push_back(
                {fmt::format("The view has version 1, which rendered these features differently: {}.",
                             join_text(host.model->film_1_differences, ", "))});
    }

    void edit_scene(HostScene& host, SceneLoader::LoadResult& result) const {
        if (host.posed->images != previous.textures.sources || request.scene != previous.request.scene) {
            host.textures = fit_textures(*host.posed, get_texture_budget(request.scene, device));
            if (!host.textures.warning.empty() && host.textures.warning != previous.textures.warning)
                result.messages.push_back({host.textures.warning});
        }
        Scene scene = *host.posed;
        scene.images = host.textures.images;
        for (Material& material : scene.materials)
            material.cull_back_faces = material.cull_back_faces && request.scene.cull_back_faces;
        std::vector<std::string> unused_keys;
        host.before_lighting = std::make_shared<const EditedScene>(
            apply_edits(std::move(scene), request.edits, request.scene.up, unused_keys));
        if (!unused_keys.empty() && (host.model != previous.model || unused_keys != previous.unused_edits))
            result.messages.push_back({fmt::format("No object or material matches {}.", join_text(unused_keys, ", "))});
        host.unused_edits = std::move(unused_keys);
        host.bounds = compute_world_bounds(host.before_lighting->scene);
        host.framing_bounds = compute_framing_bounds(host.before_lighting->scene);
    }

    void pack_edited_scene(HostScene& host, std::shared_ptr<const EditedScene> edited) const {
        const bool too_large = count_triangles(edited->scene) > request.max_optimized_bvh_triangles;
        const BvhQuality bvh_quality = too_large ? BvhQuality::quick : quality;
        // The same scene may be opened again for more samples, which justify the optimized BVH.
        if (edited == host.edited && !(bvh_quality == BvhQuality::best && host.packed->geometry->can_optimize_bvh))
            return;
        host.edited = std::move(edited);
        host.packed = pack_for_device(device, bvh_quality, *host.edited, host.packed.get());
    }

    [[nodiscard]] LightingSettings choose_scene_lighting(const HostScene& host, const Shells& shells) const {
        if (request.lighting_method == LightingMethod::fixed) return {};
        if (request.lighting_method == LightingMethod::view_1) return choose_view_1_lighting(host.model->scene);
        const Settings settings = resolve_settings({.camera = host.camera}, host.initial_view.values);
        check_camera(settings.camera);
        LightingRequest lighting_request{settings.camera, host.initial_view.aspect, request.inputs.environment,
                                         settings.render.turntable_seconds > 0};
        if (lighting_request.environment.empty() && settings.lighting.environment == DefaultEnvironment::none)
            lighting_request.environment = "none";
        Scene scene = host.edited->scene;
        apply_lighting(scene, {.light_scale = settings.lighting.light_scale}, {});
        PackedScene packed{host.packed->geometry, host.packed->materials};
        packed.emitters =
            settings.lighting.light_scale == 1 ? host.packed->emitters : pack_emitters(scene, packed.geometry->mesh);

        LightingSettings choice = choose_lighting(scene, packed, shells, lighting_request);
        // A baked map is linear data, and has no camera position for a fill light.
        if (request.bake.mode != BakeMode::off) choice.exposure = choice.fill_intensity = 0;
        if (!host.initial_view.values.contains("film.exposure"))
            choice.unlit_scale = choose_unlit_scale(scene, choice.exposure);
        return choice;
    }

    void update_lighting(HostScene& host, bool is_new_scene) const {
        const std::vector<u32>& source_indices = host.before_lighting->source_indices;
        const bool should_choose =
            is_opening || is_new_scene || request.lighting_method != previous.request.lighting_method;
        // An edit may have made a hidden shell visible.
        const u64 visible_triangles = count_triangles(host.before_lighting->scene);
        if (should_choose || host.model != previous.model || visible_triangles > host.shell_search_triangles) {
            host.shell_search_triangles = visible_triangles;
            pack_edited_scene(host, host.before_lighting);
            const Shells shells = find_shells(host.edited->scene, ProbeTracer{host.edited->scene, *host.packed});
            if (should_choose) host.lighting_choice = choose_scene_lighting(host, shells);
            host.shells = renumber_shells(shells, [&](u32 index) { return std::optional{source_indices[index]}; });
        } else if (host.before_lighting == previous.before_lighting && request.lighting == previous.request.lighting) {
            return;
        }
        host.lighting = host.lighting_choice;
        apply_values(describe_params(host.lighting), request.lighting);
        if (!changes_scene(host.lighting, host.shells)) return pack_edited_scene(host, host.before_lighting);
        const auto lit = std::make_shared<EditedScene>(*host.before_lighting);
        apply_lighting(lit->scene, host.lighting,
                       renumber_shells(host.shells, [&](u32 source_index) -> std::optional<u32> {
                           const auto found = std::ranges::lower_bound(source_indices, source_index);
                           if (found == source_indices.end() || *found != source_index) return std::nullopt;
                           return found - source_indices.begin();
                       }));
        pack_edited_scene(host, lit);
    }

    void update_bake_map(HostScene& host, SceneLoader::LoadResult& result) const {
        const bool is_baking = request.bake.mode != BakeMode::off;
        if (!is_baking && !host.packed->bake) return;
        PackedScene packed = *host.packed;
        packed.bake = nullptr;
        if (is_baking) {
            packed.bake = std::make_shared<const BakeMap>(
                rasterize_uv_layout(host.edited->scene, packed.geometry->mesh, request.bake, request.bake_size));
            if (host.model != previous.model)
                for (const std::string& message : packed.bake->warnings) result.messages.push_back({message});
        }
        host.packed = std::make_shared<const PackedScene>(std::move(packed));
    }

    // A file's camera follows the animation. The default camera frames the rest pose, so it is constant over time.
    void choose_camera(HostScene& host, bool is_new_scene) const {
        if (const std::optional<Camera> camera = select_camera(host.before_lighting->scene, request.pose)) {
            host.camera = *camera;
        } else if (is_new_scene) {
            std::vector<std::string> unused_keys;
            Camera requested;
            if (request.lighting_method != LightingMethod::view_1)
                apply_values(describe_params(requested), host.initial_view.values);
            host.camera =
                make_default_camera(apply_edits(host.model->scene, request.edits, request.scene.up, unused_keys).scene,
                                    host.initial_view.aspect, requested.fov_y_degrees);
        }
    }

    [[nodiscard]] std::shared_ptr<const PackedEnvironment> read_environment(const std::string& source, float strength,
                                                                            bool may_reuse) const {
        if (may_reuse && previous.environment && source == previous.environment_source &&
            strength == get_studio_strength(previous) && (source != "sky" || request.sun == previous.request.sun))
            return previous.environment;
        Environment environment = load_environment(source, request.sun);
        if (strength != 1)
            for (glm::vec4& texel : environment.map.pixels) texel *= glm::vec4{glm::vec3{strength}, 1};
        return std::make_shared<const PackedEnvironment>(pack_environment(std::move(environment)));
    }
};

}  // namespace

SceneLoader::SceneLoader(DeviceInfo device, bool interactive, std::optional<LoadedScene> loaded_scene)
    : device_{std::move(device)}, interactive_{interactive}, loaded_scene_{std::move(loaded_scene)} {}

SceneLoader::~SceneLoader() { pause_bvh_refinement(false); }

void SceneLoader::start_load(SceneRequest request, HostScene previous) {
    last_request_ = request;
    read_time_ = FileWatcher::get_file_time();
    progress_ = std::make_shared<std::atomic<float>>(0.0f);
    load_task_.start(SceneLoadTask{std::move(request), std::move(previous), device_,
                                   interactive_ ? BvhQuality::quick : BvhQuality::best, progress_, is_opening_});
}

void SceneLoader::open_scene(SceneRequest request, InitialView initial_view) {
    load_task_.cancel();
    is_opening_ = true;
    HostScene previous = loaded_scene_ ? *loaded_scene_->host : HostScene{};
    previous.initial_view = std::move(initial_view);
    start_load(std::move(request), std::move(previous));
}

void SceneLoader::cancel_load() {
    load_task_.cancel();
    is_opening_ = false;
}

SceneChange SceneLoader::upload_result(Context& context, const LoadResult& load_result) {
    const HostScene& host = *load_result.host;
    const HostScene previous = loaded_scene_ ? *loaded_scene_->host : HostScene{};
    LoadedScene loaded_scene = loaded_scene_ && host.request.has_scene ? *loaded_scene_ : LoadedScene{};
    loaded_scene.host = load_result.host;
    if (host.packed && host.packed != previous.packed)
        loaded_scene.device_scene =
            std::make_shared<const DeviceScene>(upload_scene(context, *host.packed, loaded_scene.device_scene.get()));
    if (host.environment && host.environment != previous.environment)
        loaded_scene.environment =
            std::make_shared<const DeviceEnvironment>(upload_environment(context, *host.environment));
    loaded_scene_ = std::move(loaded_scene);

    if (host.posed != previous.posed) ++pose_count_;
    if (host.edited != previous.edited) {
        refine_task_.cancel();
        refine_stopwatch_ = interactive_ && host.packed && host.packed->geometry->can_optimize_bvh
                                ? std::optional{Stopwatch{}}
                                : std::nullopt;
    }
    const std::vector<fs::path> no_paths;
    if (host.model != previous.model) model_watcher_.watch_files(host.model ? host.model->files : no_paths, read_time_);
    if (host.environment != previous.environment)
        environment_watcher_.watch_files(host.environment ? list_environment_files(host.environment_source) : no_paths,
                                         read_time_);
    return host.edited != previous.edited || host.environment != previous.environment ? SceneChange::edited
                                                                                      : SceneChange::bvh_refined;
}

void SceneLoader::start_pending_work(const SceneRequest& requested, bool has_idle_cores) {
    if (!loaded_scene_ || load_task_.is_busy()) return;
    HostScene previous = *loaded_scene_->host;
    if (interactive_ && !model_watcher_.poll_changes().empty()) previous.model = nullptr;
    if (interactive_ && !environment_watcher_.poll_changes().empty()) previous.environment = nullptr;
    const bool has_file_changed =
        previous.model != loaded_scene_->host->model || previous.environment != loaded_scene_->host->environment;
    if (has_file_changed || (requested != previous.request && requested != last_request_))
        return start_load(requested, std::move(previous));

    if (!refine_stopwatch_ || !has_idle_cores || !refine_pause_token_->is_running() ||
        refine_stopwatch_->get_elapsed_seconds() < refine_delay_seconds)
        return;
    refine_stopwatch_.reset();
    refine_task_.start([edited = previous.edited, device = device_,
                        gate = refine_pause_token_](const std::stop_token&) {
        // Uses half the cores, so that the threads that feed the GPU and draw the window are not starved.
        tbb::task_arena arena{std::max(tbb::this_task_arena::max_concurrency() / 2, 1)};
        return arena.execute([&] { return pack_for_device(device, BvhQuality::best, *edited, nullptr, gate.get()); });
    });
}

SceneChange SceneLoader::poll_results(Context& context, std::vector<LogMessage>& messages) {
    const bool opened = std::exchange(is_opening_, false);
    if (const std::optional<LoadResult> load_result = load_task_.take_result()) {
        const SceneChange change = upload_result(context, *load_result);
        messages.append_range(load_result->messages);
        return opened ? SceneChange::opened : change;
    }
    is_opening_ = opened;
    const auto refined = load_task_.is_busy() ? std::nullopt : refine_task_.take_result();
    if (!refined) return SceneChange::none;
    HostScene host = *loaded_scene_->host;
    host.packed = *refined;
    return upload_result(context, {std::make_shared<const HostScene>(std::move(host))});
}

void SceneLoader::report_status(Status& status) const {
    status.pose_count = pose_count_;
    if (!is_opening_) return;
    status.loading = true;
    status.activity = fmt::format("Loading {}", make_title(last_request_.inputs));
    if (const float fraction = *progress_; fraction > 0) status.activity += fmt::format(", {:.0f}%", 100 * fraction);
}

}  // namespace clview::detail

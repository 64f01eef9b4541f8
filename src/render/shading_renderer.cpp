#include "render/shading_renderer.h"

#include "render/path_tracer_renderer.h"
#include "render/watchdog.h"
#include "settings/kernel_names.h"

namespace clview::detail {
namespace {

// One build of the user kernel file, and the path tracer compiled with its `surface` function.
struct ShadingBuild {
    std::shared_ptr<const UserKernel> user_kernel;
    std::shared_ptr<Renderer> renderer;
};

class ShadingRenderer : public Renderer, public UserParams {
public:
    ShadingRenderer(const RendererOptions& options, UserKernelSelection selection)
        : options_{options}, loader_{options, std::move(selection)} {}

    [[nodiscard]] std::vector<OwnedParam> list_params() const override {
        if (!active_.user_kernel) return {};
        std::vector<OwnedParam> kernel_params = active_.user_kernel->list_params();
        std::erase_if(kernel_params, [](const OwnedParam& setting) {
            const std::string& key = setting.info.key;
            return key.contains('.') && key != "effect.preset" && key != "effect.options";
        });
        return kernel_params;
    }

    [[nodiscard]] Values get_setting_defaults() const override {
        return active_.user_kernel ? active_.user_kernel->defaults : Values{};
    }

    [[nodiscard]] bool uses_setting(std::string_view /*key*/) const override { return true; }

    void apply_settings(const Settings& settings, const Values& values, const LoadedScene& loaded_scene,
                        UpdateResult& update) override {
        settings_ = settings;
        if (!is_integrator_name(get_kernel_names()[settings.kernel])) settings_.kernel = 0;
        const std::shared_ptr<const UserKernel>& newest =
            pending_.user_kernel ? pending_.user_kernel : active_.user_kernel;
        values_ = newest ? filter_valid_values(newest->list_params(), values, options_.interactive) : values;
        loaded_scene_ = loaded_scene;
        loader_.set_values(values, !newest || newest->needs_rebuild(values));
        if (environment_runner_ && environment_runner_->set_values(values_)) environment_outdated_ = true;
        if (active_.user_kernel) {
            const std::vector<float> surface_parameters =
                pack_surface_values(*active_.user_kernel, filter_valid_values(list_params(), values, true));
            if (std::exchange(surface_values_, surface_parameters) != surface_parameters)
                update.invalidate(Change::restart);
        }
        forward_settings(update);
    }

    void poll_results(UpdateResult& update) override {
        if (environment_outdated_ && !pack_task_.is_busy())
            options_.watchdog->run_with_timeout(get_step_timeout(), [this] { render_environment(); });
        if (const std::optional<LoadedUserKernel> loaded = loader_.poll_results(update))
            install_build(loaded->user_kernel, update);
        if (const auto packed = pack_task_.take_result()) {
            environment_ = std::make_shared<const DeviceEnvironment>(upload_environment(*options_.context, *packed));
            forward_settings(update);
            update.invalidate(Change::restart);
        }
        if (!loaded_scene_.device_scene) return;
        if (active_.renderer && active_.renderer != pending_.renderer) active_.renderer->poll_results(update);
        if (!pending_.renderer) return;
        // The active renderer continues until the pending one is built.
        UpdateResult discarded_update;
        pending_.renderer->poll_results(pending_.renderer == active_.renderer ? update : discarded_update);
        const RendererState pending_state = pending_.renderer->get_state();
        if (!pending_state.is_ready || (active_.renderer && pending_state.is_fallback)) return;
        active_ = std::exchange(pending_, {});
        film_identity_ = "shading " + active_.user_kernel->surface_source + environment_source_;
        update.invalidate(Change::restart);
        update.scene_info_changed = true;
    }

    void rebuild_programs(bool bypass_cache) override { loader_.rebuild_programs(bypass_cache); }

    [[nodiscard]] RendererState get_state() const override {
        RendererState state = active_.renderer ? active_.renderer->get_state() : RendererState{};
        state.is_ready = state.is_ready && loaded_scene_.device_scene;
        state.is_busy = state.is_busy || loader_.is_busy() || environment_outdated_ || pack_task_.is_busy() ||
                        (pending_.renderer && pending_.renderer->get_state().is_busy);
        return state;
    }

    [[nodiscard]] Capabilities get_capabilities() override {
        Capabilities capabilities =
            active_.renderer ? active_.renderer->get_capabilities() : Capabilities{.tile_margin = 0};
        capabilities.step_timeout_seconds = get_step_timeout();
        if (capabilities.accumulator != nullptr) capabilities.film_identity = film_identity_;
        capabilities.user_params = this;
        return capabilities;
    }

    void report_status(Status& status) override {
        if (active_.renderer) active_.renderer->report_status(status);
        if (pending_.renderer) {
            Status pending_status;
            pending_.renderer->report_status(pending_status);
            status.activity = pending_status.activity;
            status.error_message = pending_status.error_message;
        }
        loader_.report_status(status);
    }

    void restart(const RenderRegion& region) override { active_.renderer->restart(region); }
    void render_step(double seconds, int max_sample_count) override {
        active_.renderer->render_step(seconds, max_sample_count);
    }
    ResolvedImage resolve_image(ResolveTarget target) override { return active_.renderer->resolve_image(target); }

private:
    static double get_step_timeout() { return WorkbenchSettings{}.timeout_seconds; }

    // Renders the `sky` function into an environment map, whose sampling tables are then built asynchronously.
    void render_environment() {
        environment_outdated_ = false;
        environment_runner_->set_size(sky_map_size);
        environment_runner_->begin_frame({}, passthrough_film_settings);
        while (environment_runner_->get_round_count() == 0) environment_runner_->run_for(0.1);
        const auto environment = std::make_shared<Environment>(Environment{FloatImage{sky_map_size}});
        Buffer<glm::vec4>{environment_runner_->get_output().pixels}.read(environment->map.pixels);
        pack_task_.start([environment](const std::stop_token&) { return pack_environment(std::move(*environment)); });
    }

    void install_build(const std::shared_ptr<const UserKernel>& user_kernel, UpdateResult& update) {
        pending_ = {user_kernel, active_.renderer};
        if (!active_.user_kernel || active_.user_kernel->surface_source != user_kernel->surface_source) {
            RendererOptions options = options_;
            options.user_surface = {user_kernel->name + ", with its includes", user_kernel->surface_source};
            pending_.renderer = make_path_tracer_renderer(options, settings_.kernel);
        }
        environment_source_.clear();
        for (const fs::path& file : user_kernel->watched_files)
            if (std::error_code ignored;
                user_kernel->has_sky && !options_.interactive && fs::is_regular_file(file, ignored))
                environment_source_ += read_file(file);
        environment_runner_.reset();
        environment_outdated_ = user_kernel->has_sky;
        if (user_kernel->has_sky) {
            environment_runner_.emplace(*options_.context, user_kernel);
        } else {
            pack_task_.cancel();
            environment_.reset();
        }
        update.scene_info_changed = true;  // causes a call of apply_settings()
    }

    void forward_settings(UpdateResult& update) {
        if (!loaded_scene_.device_scene) return;
        LoadedScene loaded_scene = loaded_scene_;
        if (environment_) loaded_scene.environment = environment_;
        Settings settings = settings_;
        settings.trace.user_values = make_user_values(loaded_scene_, surface_values_);
        for (const ShadingBuild* build : {&active_, &pending_})
            if (build->renderer) build->renderer->apply_settings(settings, values_, loaded_scene, update);
    }

    RendererOptions options_;
    UserKernelLoader loader_;
    ShadingBuild active_;
    ShadingBuild pending_;
    Settings settings_;
    Values values_;
    LoadedScene loaded_scene_;
    std::vector<float> surface_values_;
    std::optional<UserKernelRunner> environment_runner_;
    std::string environment_source_;
    std::string film_identity_;  // of active_
    bool environment_outdated_ = false;
    AsyncTask<PackedEnvironment> pack_task_;
    std::shared_ptr<const DeviceEnvironment> environment_;
};

}  // namespace

std::unique_ptr<Renderer> make_shading_renderer(const RendererOptions& options, UserKernelSelection selection) {
    return std::make_unique<ShadingRenderer>(options, std::move(selection));
}

}  // namespace clview::detail

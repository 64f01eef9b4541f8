#include "render/path_tracer_renderer.h"

#include <algorithm>

#include "render/aov_pass_loader.h"
#include "render/denoiser_loader.h"
#include "render/integrator_programs.h"
#include "render/lighting_tracker.h"

namespace clview::detail {
namespace {

// More samples of a fallback program would only take cores from the compiler.
constexpr int max_fallback_samples = 4;

// Enough to antialias camera-ray AOVs.
constexpr int max_aov_samples = 64;

// Returns settings that give the same film, without the denoiser, the shadow catcher and AOVs.
Settings disable_post_processing(Settings settings) {
    settings.denoise = settings.shadow_catcher = settings.render.passes = false;
    return settings;
}

// All buffers that have the image's size.
struct RenderBuffers {
    RenderBuffers(Context& context, Size size, const FilmSettings& settings)
        : film{context, size, settings}, linear{context, "film", size.get_area()} {}

    Film film;
    Buffer<glm::vec4> linear;
    Buffer<glm::vec4> first_hits;  // allocated for the first transient frame
};

class PathTracerRenderer : public Renderer, public Accumulator, public AovReader {
public:
    PathTracerRenderer(const RendererOptions& options, int kernel)
        : context_{options.context},
          interactive_{options.interactive},
          film_only_{options.film_only},
          programs_{options},
          aov_loader_{options},
          denoiser_loader_{options} {
        programs_.request_program(get_integrator_kind(kernel), std::nullopt);
    }

    void apply_settings(const Settings& settings, const Values& values, const LoadedScene& loaded_scene,
                        UpdateResult& /*update*/) override {
        settings_ = film_only_ ? disable_post_processing(settings) : settings;
        if (integrator_ && loaded_scene_.host && loaded_scene.host->edited == loaded_scene_.host->edited &&
            loaded_scene.device_scene != loaded_scene_.device_scene)
            integrator_->set_scene(job_.scene = *loaded_scene.device_scene);
        loaded_scene_ = loaded_scene;
        if (!loaded_scene.device_scene) return;  // the previous renderer used no scene
        programs_.request_program(get_integrator_kind(settings.kernel), get_kernel_features());
        if (needs_aov_pass() || (settings_.render.passes && !interactive_))
            aov_loader_.request_program(get_kernel_features());
        lighting_tracker_.apply_settings(values, loaded_scene);
        if (settings_.denoise && !interactive_) denoiser_loader_.request_program(get_kernel_features());
    }

    void poll_results(UpdateResult& update) override {
        programs_.poll_results(update);
        const std::optional<IntegratorPrograms::BuiltProgram> best = programs_.get_best_program();
        if (!best) {
            integrator_.reset();
        } else if (!integrator_ || best->kind != active_program_->kind ||
                   best->is_fallback != active_program_->is_fallback) {
            integrator_.reset();
            integrator_.emplace(*context_, best->kind, best->program);
            update.invalidate(Change::restart);
        } else if (best->program.handle() != active_program_->program.handle()) {
            integrator_->set_program(best->program);
        }
        active_program_ = best;
        // Interactive builds run in order of priority: the integrator, the denoiser, then the AOV pass for picking.
        if (interactive_ && integrator_ && !is_fallback()) {
            if (settings_.denoise) denoiser_loader_.request_program(KernelFeatures::all());
            if (!programs_.is_busy() && !denoiser_loader_.is_busy()) aov_loader_.request_program(KernelFeatures::all());
        }
        if (denoiser_loader_.poll_results() && settings_.denoise) update.invalidate(Change::restart);
        if (aov_loader_.poll_results() && needs_aov_pass()) update.invalidate(Change::restart);
    }

    void rebuild_programs(bool bypass_cache) override { programs_.rebuild_programs(bypass_cache); }

    [[nodiscard]] RendererState get_state() const override {
        return {.is_ready = integrator_ && loaded_scene_.device_scene && (!needs_aov_pass() || aov_loader_.is_ready()),
                .is_busy = is_busy(),
                .is_fallback = is_fallback(),
                .is_provisional = denoiser_loader_.has_changed_seed() || job_.guiding_mode != GuidingMode::retrain ||
                                  !job_.primary_hits.empty(),
                .can_pick = aov_loader_.is_ready(),
                .is_finished = is_finished(),
                .sample_count = get_sample_count()};
    }

    [[nodiscard]] Capabilities get_capabilities() override {
        return {.tile_margin = get_filter_margin(settings_.film) + (settings_.denoise ? Denoiser::filter_radius : 0),
                .accumulator = settings_.view == TraceView::shaded ? this : nullptr,
                .aov_reader = this};
    }

    void report_status(Status& status) override {
        if (is_busy())
            status.activity = "Building " + (programs_.is_busy()          ? programs_.get_building_name()
                                             : denoiser_loader_.is_busy() ? "the denoiser"
                                                                          : "the AOV pass");
        status.error_message =
            programs_.get_error_message() + denoiser_loader_.get_error_message() + aov_loader_.get_error_message();
        if (!integrator_) return;
        status.kernel = tracer_names[static_cast<size_t>(active_program_->kind)];
        status.programs.push_back(make_program_status(active_program_->program));
        if (status.render_seconds > 0)
            status.rays_per_second =
                static_cast<double>(integrator_->get_ray_count() - initial_ray_count_) / status.render_seconds;
        if (!render_buffers_.empty() && is_finished())
            status.dropped_samples = render_buffers_.front().film.read_dropped_sample_count();
    }

    void restart(const RenderRegion& region) override {
        const bool is_denoising = settings_.denoise && denoiser_loader_.is_ready() && !is_fallback();
        select_render_buffers(region.tile_size);
        RenderBuffers& buffers = render_buffers_.front();
        // A transient frame has the edges of one feature ray per pixel, so its paths can start from those rays' hits.
        const bool reuses_first_hits = is_denoising && region.is_transient && settings_.camera.aperture == 0;
        FilmSettings film = settings_.film;
        if (reuses_first_hits) film.filter = PixelFilter::box;
        buffers.film.clear(film, is_denoising || region.keep_half_buffers);
        job_ = {*loaded_scene_.device_scene,
                *loaded_scene_.environment,
                settings_.camera,
                settings_.trace,
                region.tile_size,
                region.size,
                region.tile_origin};
        job_.sample_range = region.sample_indices;
        job_.diffuse_bounces = region.max_diffuse_bounces;
        if (reuses_first_hits) {
            ensure_capacity(*context_, buffers.first_hits, "denoiser", get_primary_hit_count(region.tile_size));
            job_.primary_hits = buffers.first_hits;
        }
        if (settings_.shadow_catcher) job_.shadow_catcher = loaded_scene_.host->framing_bounds;
        const bool same_lighting = lighting_tracker_.begin_frame();
        if (is_denoising)
            denoiser_loader_.restart(job_, film, region.sample_limit, same_lighting);
        else
            denoiser_loader_.release_denoiser();
        if (settings_.trace.adaptive && needs_paths() && (region.is_transient || denoiser_loader_.has_changed_seed()))
            job_.guiding_mode = same_lighting ? GuidingMode::reuse : GuidingMode::retrain_interactive;
        integrator_->restart(job_);
        if (needs_aov_pass())
            aov_loader_.get_aov_pass().restart(
                job_, film, needs_paths() ? AovView::shadow_catcher : static_cast<AovView>(settings_.view));
        sample_limit_ = std::min(region.sample_limit, !needs_paths()  ? max_aov_samples
                                                      : is_fallback() ? max_fallback_samples
                                                                      : max_samples);
        initial_ray_count_ = integrator_->get_ray_count();
    }

    bool raise_sample_limit(int limit) override {
        if (!needs_paths() || is_fallback() || integrator_->has_truncated_batch()) return false;
        sample_limit_ = limit;
        return true;
    }

    void render_step(double seconds, int max_sample_count) override {
        const int limit = std::min(sample_limit_, max_sample_count);
        // The composite pass stays one sample ahead of the paths. A camera ray with its shadow catcher costs about one
        // path.
        if (needs_aov_pass() &&
            get_aov_samples() < std::min({limit, max_aov_samples, needs_paths() ? get_path_samples() + 1 : limit}))
            aov_loader_.get_aov_pass().add_sample(
                static_cast<u32>(std::clamp(seconds / integrator_->get_seconds_per_path(), 1024.0, 1e9)));
        else if (needs_paths() && get_denoisable_samples() < limit)
            trace_paths(seconds, limit);
    }

    ResolvedImage resolve_image(ResolveTarget target) override {
        if (target == ResolveTarget::linear_output) return {resolve_with_gain(0)};
        ResolvedImage image{resolve_with_gain(std::exp2(settings_.film.exposure))};
        if (job_.settings.composites_backdrop() && job_.settings.backdrop == Backdrop::color)
            image.backdrop = job_.settings.backdrop_color;
        return image;
    }

    Film& get_film() override { return render_buffers_.front().film; }

    std::vector<AovImage> read_aovs() override {
        if (!aov_loader_.is_ready()) throw Error{"Cannot read render.passes: the AOV pass is still being built."};
        return aov_loader_.read_aovs(job_, settings_.film, std::min(get_sample_count(), max_aov_samples));
    }

    std::optional<SceneHit> pick_surface(glm::vec2 position) override {
        const std::optional<PickedTriangle> hit = aov_loader_.get_aov_pass().pick_triangle(job_, position);
        if (!hit) return std::nullopt;
        return SceneHit{static_cast<u32>(loaded_scene_.host->packed->geometry->mesh.find_instance(hit->triangle)),
                        hit->position};
    }

private:
    [[nodiscard]] bool is_busy() const {
        return programs_.is_busy() || denoiser_loader_.is_busy() || aov_loader_.is_busy();
    }
    [[nodiscard]] bool is_fallback() const { return active_program_ && active_program_->is_fallback; }

    [[nodiscard]] int get_sample_count() const {
        if (!needs_paths()) return get_aov_samples();
        return needs_aov_pass() && get_aov_samples() < max_aov_samples
                   ? std::min(get_denoisable_samples(), get_aov_samples())
                   : get_denoisable_samples();
    }

    [[nodiscard]] bool is_finished() const { return get_sample_count() >= sample_limit_; }

    // See AovPass for `display_gain`.
    const Buffer<glm::vec4>& resolve_with_gain(float display_gain) {
        RenderBuffers& buffers = render_buffers_.front();
        Denoiser* const denoiser = get_path_samples() > 0 ? denoiser_loader_.get_denoiser() : nullptr;
        const bool has_composite = needs_paths() && needs_aov_pass();
        if (denoiser != nullptr)
            denoiser->denoise(buffers.film, static_cast<u32>(get_path_samples()), buffers.linear,
                              has_composite ? aov_loader_.get_aov_pass().get_film(AovPass::Layer::depth).get_sums()
                                            : Buffer<glm::vec4>{});
        else
            (needs_paths() ? buffers.film : aov_loader_.get_aov_pass().get_film(AovPass::Layer::color))
                .resolve(buffers.linear);
        if (settings_.view == TraceView::samples) integrator_->draw_sample_counts(buffers.linear);
        if (has_composite)
            aov_loader_.get_aov_pass().composite_shadow_catcher(buffers.linear, denoiser != nullptr, display_gain);
        return buffers.linear;
    }

    void trace_paths(double seconds, int limit) {
        if (Denoiser* denoiser = denoiser_loader_.get_denoiser()) {
            // A camera ray costs at most half a path.
            const double ray_seconds = integrator_->get_seconds_per_path() / 2;
            const u64 rays =
                denoiser->trace_features(static_cast<u32>(std::min(get_path_samples() + 1, limit)),
                                         static_cast<u64>(std::clamp(seconds / ray_seconds, 1024.0, 1e12)));
            limit = static_cast<int>(std::min(static_cast<u32>(limit), denoiser->get_supported_sample_count()));
            if (2 * static_cast<double>(rays) * ray_seconds > seconds || limit <= get_path_samples()) return;
        }
        integrator_->trace_step(render_buffers_.front().film, seconds,
                                integrator_->get_sample_count() + static_cast<u32>(limit - get_path_samples()));
    }

    [[nodiscard]] KernelFeatures get_kernel_features() const {
        return loaded_scene_.host->packed->get_features(settings_.trace.is_clay());
    }
    [[nodiscard]] bool needs_paths() const {
        return settings_.view == TraceView::shaded || settings_.view == TraceView::samples;
    }
    [[nodiscard]] bool needs_aov_pass() const {
        return !needs_paths() || settings_.shadow_catcher || (settings_.trace.composites_backdrop() && !film_only_);
    }
    [[nodiscard]] int get_path_samples() const {
        return integrator_ && !render_buffers_.empty() ? render_buffers_.front().film.get_sample_count() : 0;
    }
    // Samples from a checkpoint or another device can be ahead of the denoiser's feature buffers.
    [[nodiscard]] int get_denoisable_samples() const {
        const Denoiser* denoiser = denoiser_loader_.get_denoiser();
        return denoiser ? static_cast<int>(
                              std::min(static_cast<u32>(get_path_samples()), denoiser->get_supported_sample_count()))
                        : get_path_samples();
    }
    [[nodiscard]] int get_aov_samples() const {
        return aov_loader_.is_ready() ? static_cast<int>(aov_loader_.get_aov_pass().get_sample_count()) : 0;
    }

    [[nodiscard]] TracerKind get_integrator_kind(int kernel) const {
        return kernel == 0 ? select_default_tracer(context_->get_device()) : static_cast<TracerKind>(kernel - 1);
    }

    // Interactive use alternates between the full size and a reduced one, so two sizes are cached.
    void select_render_buffers(Size size) {
        const auto cached =
            std::ranges::find(render_buffers_, size, [](const RenderBuffers& buffers) { return buffers.film.size(); });
        if (cached != render_buffers_.end())
            return render_buffers_.splice(render_buffers_.begin(), render_buffers_, cached);
        while (render_buffers_.size() > (interactive_ ? 1 : 0)) render_buffers_.pop_back();
        render_buffers_.emplace_front(*context_, size, settings_.film);
    }

    std::shared_ptr<Context> context_;
    bool interactive_;
    bool film_only_;
    IntegratorPrograms programs_;
    AovPassLoader aov_loader_;
    DenoiserLoader denoiser_loader_;
    LightingTracker lighting_tracker_;
    Settings settings_;
    LoadedScene loaded_scene_;
    std::optional<IntegratorPrograms::BuiltProgram> active_program_;
    std::optional<PathTracer> integrator_;
    TraceJob job_;
    std::list<RenderBuffers> render_buffers_;  // most recently used first
    int sample_limit_ = 1;
    u64 initial_ray_count_ = 0;
};

}  // namespace

std::unique_ptr<Renderer> make_path_tracer_renderer(const RendererOptions& options, int kernel) {
    return std::make_unique<PathTracerRenderer>(options, kernel);
}

}  // namespace clview::detail

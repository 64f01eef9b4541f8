#include "job/render_job.h"

#include <algorithm>

#include <fmt/core.h>

#include "bake/dilation.h"
#include "denoise/denoiser.h"
#include "film/film.h"
#include "job/saved_view.h"

namespace clview::detail {
namespace {

// Up to 3840 x 2160 pixels, an image and all its buffers fit in 2 GB of device memory. The denoiser doubles that.
constexpr size_t max_untiled_pixels = size_t{3840} * 2160;
constexpr int default_tile_side = 2048;

// Below this sample count, the noise estimate is unreliable.
constexpr int first_noise_check = 16;

constexpr double first_checkpoint_seconds = 10;
constexpr size_t max_unsaved_pixels = size_t{1} << 25U;

u64 count_buffer_pixels(const DeviceInfo& device, bool denoised) {
    const u64 bytes_per_pixel = denoised ? 64 : 20;  // of the largest buffer, including padding
    return device.max_buffer_bytes / bytes_per_pixel;
}

int choose_tile_side(Size size, const DeviceInfo& device, bool denoised, int margin) {
    const u64 pixels_per_buffer = count_buffer_pixels(device, denoised);
    if (size.get_area() <= std::min<u64>(max_untiled_pixels / (denoised ? 2 : 1), pixels_per_buffer))
        return max_image_dimension;
    const int side = static_cast<int>(std::sqrt(pixels_per_buffer)) - 2 * margin;
    return std::clamp(side / 64 * 64, 64, default_tile_side);
}

// Film files and checkpoints always get the denoiser's margin, because they may be denoised when merged or resumed.
Tiling choose_tiling(const Engine& engine, bool for_film, bool for_checkpoint) {
    const Settings& settings = engine.get_settings();
    const Size size = settings.render.get_image_size();
    const bool adds_denoiser_margin = for_film || (for_checkpoint && !settings.denoise);
    const int margin =
        engine.get_capabilities().tile_margin.value_or(0) + (adds_denoiser_margin ? Denoiser::filter_radius : 0);
    const int side = settings.render.tile > 0 ? settings.render.tile
                                              : choose_tile_side(size, engine.get_context().get_device(),
                                                                 settings.denoise || for_film, margin);
    if (engine.get_capabilities().tile_margin == std::nullopt || side >= std::max(size.width, size.height))
        return {size, max_image_dimension, 0};
    return {size, side, margin};
}

// Whether a job can resume tiles of `stored` instead of using `chosen`. All shards of a job must have the same tiling.
bool can_reuse_tiling(const Engine& engine, const Tiling& stored, const Tiling& chosen, bool for_film) {
    if (stored == chosen) return true;
    const Settings& settings = engine.get_settings();
    const Size size = stored.size;
    const int film_side = stored.side + 2 * stored.margin;
    const Size largest_film{std::min(film_side, size.width), std::min(film_side, size.height)};
    return !for_film && size == chosen.size && (settings.render.tile == 0 || stored.side == chosen.side) &&
           (stored.get_tile_count() == 1 || stored.margin >= engine.get_capabilities().tile_margin.value_or(0)) &&
           largest_film.get_area() <= count_buffer_pixels(engine.get_context().get_device(), settings.denoise);
}

bool supports_checkpoint(const Engine& engine) {
    return engine.has_film() && engine.get_settings().render.checkpoint_seconds > 0;
}

void add_tile_status(Status& total, Status tile) {
    const double seconds = total.render_seconds + tile.render_seconds;
    const double weight = seconds > 0 ? tile.render_seconds / seconds : 1;
    tile.samples_per_second = std::lerp(total.samples_per_second, tile.samples_per_second, weight);
    tile.rays_per_second = std::lerp(total.rays_per_second, tile.rays_per_second, weight);
    tile.render_seconds = seconds;
    tile.dropped_samples += total.dropped_samples;
    add_kernel_times(tile.kernel_times, total.kernel_times);
    for (const auto& [owner, bytes] : total.memory) tile.memory[owner] = std::max(tile.memory[owner], bytes);
    total = std::move(tile);
}

}  // namespace

RenderJob::RenderJob(Engine& engine, fs::path path, const RenderJobOptions& options)
    : engine_{engine},
      path_{std::move(path)},
      options_{options},
      tiling_{options.input_film
                  ? options.input_film->tiling
                  : choose_tiling(engine, is_film_file(path_), options.checkpoint && supports_checkpoint(engine))},
      criteria_{get_stop_criteria(engine.get_settings().render)},
      sample_range_{options.shard.get_subrange({0, criteria_.samples})},
      tile_samples_{sample_range_.size()} {
    const RenderSettings& render = engine.get_settings().render;
    const bool has_film = engine.has_film();
    if (!has_film && (is_film_file(path_) || render.noise > 0))
        throw UsageError{"A .film output or render.noise requires the path tracer's shaded view."};
    if (sample_range_.size() == 0)
        throw UsageError{fmt::format("{} samples are too few for {} shards.", criteria_.samples, options.shard.count)};
    if (!supports_checkpoint(engine)) options_.checkpoint = nullptr;
    next_checkpoint_seconds_ = std::min<double>(render.checkpoint_seconds, first_checkpoint_seconds);
    begin_tile();
}

StoredFilm RenderJob::make_empty_film() {
    return {options_.checkpoint ? options_.checkpoint->compute_fingerprint(engine_) : Fingerprinter{}(engine_), tiling_,
            criteria_.samples < max_samples ? criteria_.samples : 0};
}

// A checkpoint's fingerprint also includes the shard, which selects the sample range.
StoredFilm RenderJob::make_empty_checkpoint() {
    StoredFilm film = make_empty_film();
    film.fingerprint.values[checkpoint_shard_key] =
        fmt::format("{}/{}", options_.shard.index + 1, options_.shard.count);
    return film;
}

std::string RenderJob::find_mismatch(const StoredFilm& stored) {
    if (std::string cause = describe_difference(stored.fingerprint, make_empty_checkpoint().fingerprint);
        !cause.empty())
        return cause;
    if (stored.fingerprint.format == 1)
        for (const StopCriteria& job : stored.unfinished_jobs)
            if (std::string cause = find_format_1_sample_mismatch(job, criteria_); !cause.empty()) return cause;
    const bool is_tiling_compatible = tile_index_ == 0
                                          ? can_reuse_tiling(engine_, stored.tiling, tiling_, is_film_file(path_))
                                          : stored.tiling == tiling_;
    if (!is_tiling_compatible) return "its tiling differs";
    const TileFilm& tile = stored.tiles.at(tile_index_);
    if (tile.film.sample_count > sample_range_.size())
        return fmt::format("it has {} samples, more than the {} of this render", tile.film.sample_count,
                           sample_range_.size());
    // With trace.learn, shards of another sample count use an independent random stream. Without it, samples would
    // repeat.
    if (const int first = tile.ranges.front().first;
        first != sample_range_.first && !engine_.get_settings().trace.adaptive)
        return fmt::format("its shard begins at sample {}, not {}", first, sample_range_.first);
    // Every later tile gets as many samples as the first.
    if (tile_index_ == 0 && stored.tiling.get_tile_count() > 1 && criteria_.seconds > 0 &&
        tile.seconds > criteria_.seconds && !std::ranges::contains(stored.unfinished_jobs, criteria_))
        return fmt::format("its first tile took {:.0f} s, more than render.seconds", tile.seconds);
    return "";
}

std::optional<TileFilm> RenderJob::load_checkpoint_tile() {
    std::optional<StoredFilm> stored =
        options_.checkpoint->load_tile(tile_index_, [this](const StoredFilm& header) { return find_mismatch(header); });
    if (!stored) return std::nullopt;
    tiling_ = stored->tiling;
    for (const StopCriteria& job : stored->unfinished_jobs)
        if (!criteria_.includes(job) && !std::ranges::contains(other_jobs_, job)) other_jobs_.push_back(job);
    TileFilm& tile = stored->tiles.at(tile_index_);
    tile.is_complete = tile.is_complete && stored->unfinished_jobs == std::vector{criteria_};
    return std::move(tile);
}

void RenderJob::begin_tile() {
    std::optional<TileFilm> resumed_tile;
    if (options_.input_film) resumed_tile = std::move(options_.input_film->tiles.at(tile_index_));
    if (options_.checkpoint) resumed_tile = load_checkpoint_tile();
    if (tile_index_ == 0 && !options_.input_film)
        seconds_per_tile_ = criteria_.seconds * static_cast<double>(tiling_.get_tile(0).size.get_area()) /
                            static_cast<double>(tiling_.size.get_area());
    tile_resumed_samples_ = resumed_tile ? resumed_tile->film.sample_count : 0;
    tile_resumed_seconds_ = resumed_tile ? resumed_tile->seconds : 0;
    resumed_samples_ = std::max(resumed_samples_, tile_resumed_samples_);
    const bool is_tile_complete = resumed_tile && (resumed_tile->is_complete || options_.input_film != nullptr);
    sample_limit_ = is_tile_complete ? tile_resumed_samples_ : std::max(tile_samples_, tile_resumed_samples_);

    const Settings& settings = engine_.get_settings();
    const Tile tile = tiling_.get_tile(tile_index_);
    RenderRegion region{tiling_.size, tile.film_origin, tile.film_size, sample_limit_};
    region.sample_indices = {.first = static_cast<u32>(sample_range_.first + tile_resumed_samples_),
                             .count = static_cast<u32>(std::max(sample_range_.size() - tile_resumed_samples_, 1)),
                             .stride = static_cast<u32>(criteria_.samples)};
    // Under a time limit, a training pass could use up the whole limit.
    region.sample_indices.has_training_pass =
        region.sample_indices.count < region.sample_indices.stride && criteria_.seconds == 0;
    if (settings.trace.adaptive && options_.shard.count > 1)
        region.sample_indices.stream = region.sample_indices.stride * 0x9e3779b1U;
    // Before the checkpoint, adaptive sampling may have used any of the following sample indices.
    if (settings.trace.adaptive && resumed_tile) region.sample_indices.stream += region.sample_indices.first;
    region.keep_half_buffers = is_film_file(path_) || criteria_.noise > 0 || options_.checkpoint != nullptr;
    engine_.restart(region);
    if (resumed_tile) engine_.get_film().add_raw_film(resumed_tile->film);

    const bool checks_noise = criteria_.noise > 0 && !is_tile_complete;
    next_noise_check_ = checks_noise ? std::max(first_noise_check, tile_resumed_samples_) : max_samples;
    tile_stopwatch_ = {};
}

TileFilm RenderJob::read_tile_film(bool is_tile_complete) const {
    RawFilm film = engine_.get_film().read_raw_film();
    // Multiple devices can overshoot; the extra samples belong to no other shard.
    film.sample_count = std::min(film.sample_count, sample_range_.size());
    const Interval range{sample_range_.first, sample_range_.first + film.sample_count};
    return {std::move(film), {range}, tile_resumed_seconds_ + tile_stopwatch_.get_elapsed_seconds(), is_tile_complete};
}

// Whether the current tile satisfies the stop criteria `job`.
bool RenderJob::has_reached(const StopCriteria& job) const {
    const Film& film = engine_.get_film();
    const double seconds = (tile_resumed_seconds_ + tile_stopwatch_.get_elapsed_seconds()) * tiling_.get_tile_count();
    return film.get_sample_count() >= options_.shard.get_subrange({0, job.samples}).size() ||
           job.is_time_limit_reached(seconds, film.get_sample_count()) ||
           (job.noise > 0 && estimate_noise(film.read_raw_film()) <= job.get_shard_noise(options_.shard.count));
}

void RenderJob::save_checkpoint(bool is_finished) {
    const Stopwatch stopwatch;
    StoredFilm film = make_empty_checkpoint();
    film.tiles = std::exchange(unsaved_tiles_, {});
    film.unfinished_jobs = other_jobs_;
    if (!is_finished) film.unfinished_jobs.push_back(criteria_);
    is_checkpoint_saved_ =
        options_.checkpoint->save_tiles(std::move(film), make_image_view(engine_, tiling_.size, sample_range_.size()));
    // The interval is at most the time rendered so far, but long enough to keep saving under 5% of the total time.
    const double interval =
        std::min<double>(since_start_.get_elapsed_seconds(), engine_.get_settings().render.checkpoint_seconds);
    next_checkpoint_seconds_ =
        since_start_.get_elapsed_seconds() + std::max(interval, 20 * stopwatch.get_elapsed_seconds());
}

// After the last tile the output is written, so the samples are saved only if another job needs them.
void RenderJob::checkpoint_tile(bool is_tile_complete, bool is_finished) {
    const auto is_reached = [this](const StopCriteria& job) { return has_reached(job); };
    if (is_tile_complete && !std::ranges::all_of(other_jobs_, is_reached)) keeps_checkpoint_ = true;
    if (is_finished && !keeps_checkpoint_) return options_.checkpoint->release_tiles();
    if (engine_.get_film().get_sample_count() > tile_resumed_samples_)
        unsaved_tiles_[tile_index_] = read_tile_film(is_tile_complete && other_jobs_.empty());
    if (is_finished || is_stop_requested_ ||
        unsaved_tiles_.size() * tiling_.get_tile(0).film_size.get_area() > max_unsaved_pixels)
        save_checkpoint(is_finished);
}

void RenderJob::end_tile(bool is_tile_complete) {
    engine_.pause_rendering();
    const bool is_last = !is_tile_complete || tile_index_ + 1 == tiling_.get_tile_count();
    if (options_.checkpoint) checkpoint_tile(is_tile_complete, is_tile_complete && is_last);
    if (is_film_file(path_)) {
        films_[tile_index_] = read_tile_film(is_tile_complete);
    } else {
        RenderedImage tile_image = read_rendered_image(engine_, path_.empty() ? "in-memory.exr" : path_);
        if (options_.adds_display_image) tile_image.bytes = engine_.read_display_image();
        tiling_.paste_tile(image_.bytes, tile_index_, std::move(tile_image.bytes));
        tiling_.paste_tile(image_.linear, tile_index_, std::move(tile_image.linear));
        image_.pixel_aspect_ratio = tile_image.pixel_aspect_ratio;
        for (size_t i = 0; i < tile_image.passes.size(); ++i) {
            if (i == image_.passes.size())
                image_.passes.push_back({tile_image.passes[i].name, tile_image.passes[i].channels});
            tiling_.paste_tile(image_.passes[i].image, tile_index_, std::move(tile_image.passes[i].image));
        }
    }
    Status tile_status = engine_.get_status();
    if (tile_status.samples > 0)
        tile_status.samples_per_second *= std::max(1 - 1.0 * tile_resumed_samples_ / tile_status.samples, 0.0);
    add_tile_status(status_, std::move(tile_status));
    if (const Film* film = engine_.has_film() ? &engine_.get_film() : nullptr)
        status_.samples = std::min(film->get_sample_count(), sample_limit_);

    // Under a time limit, the first tile sets the sample count of all tiles, so that their noise levels match.
    if (tile_index_ == 0 && criteria_.seconds > 0 && criteria_.noise == 0) tile_samples_ = status_.samples;
    if (criteria_.noise == 0) seconds_per_tile_ = 0;
    time_limited_samples_ = max_samples;
    if (is_tile_complete) ++tile_index_;
    has_ended_ = is_last || is_stop_requested_;
    if (const PackedScene* scene = engine_.get_host_scene().packed.get();
        has_ended_ && scene != nullptr && scene->bake) {
        dilate_uv_islands(image_.bytes, *scene->bake, engine_.get_settings().bake.padding, glm::u8vec4{0, 0, 0, 255});
        dilate_uv_islands(image_.linear, *scene->bake, engine_.get_settings().bake.padding, glm::vec4{0});
    }
}

double RenderJob::get_time_fraction() const {
    return seconds_per_tile_ > 0 ? (tile_resumed_seconds_ + tile_stopwatch_.get_elapsed_seconds()) / seconds_per_tile_
                                 : 0;
}

// Also updates time_limited_samples_, which keeps the next step from overshooting the limit.
bool RenderJob::is_time_limit_reached(int samples_before, double step) {
    const int samples = engine_.get_sample_count();
    if (seconds_per_tile_ == 0 || samples == samples_before) return false;
    const double predicted_samples = samples / (get_time_fraction() + step / seconds_per_tile_);
    time_limited_samples_ = static_cast<int>(std::clamp<double>(predicted_samples, samples + 1, max_samples + 1));
    if (get_time_fraction() < 0.5) time_limited_samples_ = max_samples;
    return samples >= tile_resumed_samples_ &&
           criteria_.is_time_limit_reached(get_time_fraction() * criteria_.seconds, samples);
}

// The sample counts of the checks depend only on the noise estimates, which keeps the image reproducible.
bool RenderJob::is_noise_target_reached() {
    if (next_noise_check_ == max_samples) return false;
    const int samples = engine_.get_sample_count();
    if (samples < std::min(next_noise_check_, sample_limit_)) return false;
    const double target_noise = criteria_.get_shard_noise(options_.shard.count);
    const double noise = estimate_noise(engine_.get_film().read_raw_film());
    if (noise <= target_noise || samples >= sample_limit_) {
        if (std::isfinite(noise)) noise_ = std::max(noise_, noise);
        return true;
    }
    const double growth = std::clamp(0.9 * noise * noise / (target_noise * target_noise), 1.1, 2.0);
    next_noise_check_ = std::min(static_cast<int>(samples * growth) / 4 * 4 + 4, max_samples - 1);
    return false;
}

bool RenderJob::advance(double seconds) {
    if (has_ended_) return false;
    // Steps shrink near the time limit, because one step is always queued behind the running one.
    if (seconds_per_tile_ > 0)
        seconds = std::clamp((1 - get_time_fraction()) * seconds_per_tile_ / 3, std::min(seconds, 0.005), seconds);
    const int samples_before = engine_.get_sample_count();
    if (!is_stop_requested_ || samples_before == 0)
        engine_.render_step(seconds, std::min(time_limited_samples_, next_noise_check_));
    const bool is_tile_complete =
        is_noise_target_reached() || engine_.is_finished() || is_time_limit_reached(samples_before, seconds);
    if (is_tile_complete || (is_stop_requested_ && engine_.get_sample_count() > 0)) {
        end_tile(is_tile_complete);
        if (!has_ended_) begin_tile();
    } else if (options_.checkpoint && since_start_.get_elapsed_seconds() > next_checkpoint_seconds_ &&
               engine_.get_sample_count() > samples_before && engine_.get_sample_count() > tile_resumed_samples_) {
        unsaved_tiles_[tile_index_] = read_tile_film(false);
        save_checkpoint(false);
    }
    return !has_ended_;
}

RunStatistics RenderJob::run(const JobCallbacks& callbacks) {
    callbacks.on_sampling_start();
    RunStatistics statistics;
    for (bool is_running = true; is_running;) {
        if (callbacks.stop_token.stop_requested()) stop();
        is_running = advance(step_seconds);
        if (statistics.first_image_seconds == 0 && engine_.get_sample_count() > 0)
            statistics.first_image_seconds = get_process_seconds();
        for (const LogMessage& message : engine_.take_log_messages()) callbacks.log(message.text);
        callbacks.progress(get_progress());
    }
    statistics.frame_ms = 1000 * status_.render_seconds / std::max(status_.samples - resumed_samples_, 1);
    statistics.extra_values["resumed_samples"] = resumed_samples_;
    if (noise_ > 0) statistics.extra_values["noise"] = noise_;
    return statistics;
}

float RenderJob::get_progress() const {
    if (is_complete()) return 1;
    const double samples = engine_.get_sample_count();
    const double tile_fraction = std::min(std::max(get_time_fraction(), samples / sample_limit_), 1.0);
    return static_cast<float>((tile_index_ + tile_fraction) / tiling_.get_tile_count());
}

std::function<void()> RenderJob::make_output_writer(const fs::path& other_path) {
    const fs::path& path = other_path.empty() ? path_ : other_path;
    if (!is_film_file(path_))
        return [path, image = std::make_shared<RenderedImage>(std::move(image_)), view = make_view()] {
            write_rendered_image(path, *image, view);
        };
    const auto film = std::make_shared<StoredFilm>(make_empty_film());
    film->tiles = std::move(films_);
    film->view = serialize_view(path, make_view());
    return [path, film] { write_film(path, *film); };
}

}  // namespace clview::detail

#include "job/merge_job.h"

#include <algorithm>

#include <fmt/core.h>

#include "compute/device_selection.h"
#include "core/numbered_files.h"
#include "core/text.h"
#include "job/checkpoint_migration.h"
#include "job/engine_factory.h"
#include "job/saved_view.h"
#include "job/still_job.h"
#include "settings/setting_flags.h"
#include "settings/view_migration.h"

namespace clview::detail {
namespace {

void log_missing_samples(const StoredFilm& film, const LogCallback& log) {
    if (film.get_sample_count() >= film.job_samples) return;
    const auto least_sampled_tile =
        std::ranges::min_element(film.tiles, {}, [](const auto& tile) { return tile.second.film.sample_count; });
    std::vector<Interval> ranges =
        film.get_sample_count() > 0 ? least_sampled_tile->second.ranges : std::vector<Interval>{};
    ranges.push_back({film.job_samples, film.job_samples});
    std::vector<std::string> gaps;
    int next = 0;
    for (const Interval& range : ranges) {
        if (range.first > next) gaps.push_back(fmt::format("{} to {}", next, range.first - 1));
        next = range.end;
    }
    log(fmt::format("The films contain {} of the job's {} samples; {} are missing.", film.get_sample_count(),
                    film.job_samples, join_text(gaps, ", ")));
}

bool requires_scene(const Settings& settings, const fs::path& output) {
    return settings.denoise || settings.bake.mode != BakeMode::off || settings.shadow_catcher ||
           settings.trace.composites_backdrop() || (settings.render.passes && get_lower_extension(output) == ".exr");
}

// Resolves the film without loading the scene. An EXR output needs no device either.
RenderedImage resolve_film_without_scene(StoredFilm& film, const Settings& settings, const ViewOptions& options) {
    RenderedImage image;
    for (const auto& [index, tile] : film.tiles) film.tiling.paste_tile(image.linear, index, resolve_film(tile.film));
    if (get_lower_extension(options.output) == ".exr") return image;

    Context context{select_device(options.device)};
    DisplayTransform display_transform{context};
    image.bytes = ByteImage{film.tiling.size};
    constexpr size_t chunk_pixel_count = size_t{1} << 22U;
    for (size_t first = 0; first < image.bytes.pixels.size(); first += chunk_pixel_count) {
        const size_t count = std::min(chunk_pixel_count, image.bytes.pixels.size() - first);
        const Buffer<glm::vec4> linear{context, "film", std::span{image.linear.pixels}.subspan(first, count)};
        const Buffer<glm::u8vec4> bytes{context, "frames", count};
        display_transform.to_bytes(linear, {static_cast<int>(count), 1}, settings.film, bytes);
        bytes.read(std::span{image.bytes.pixels}.subspan(first, count));
    }
    return {.bytes = std::move(image.bytes)};
}

// No samples are added, so changes in light transport and settings that the film lacks are ignored.
std::string describe_scene_change(const StoredFilm& film, const Engine& engine) {
    if (!engine.has_film()) return "its renderer has no film";
    Fingerprint current = Fingerprinter{}(engine);
    current.film_1_differences.clear();
    std::erase_if(current.values, [&](const auto& entry) { return !film.fingerprint.values.contains(entry.first); });
    return describe_difference(current, film.fingerprint);
}

void finish_with_scene(StoredFilm& film, const View& view, const ViewOptions& options, const JobCallbacks& callbacks) {
    const Hint hint{
        "List the films' model after the film files. With --reference it is required only "
        "for AOVs, a bake, or a transparent or colour backdrop."};
    for (const std::string& file : view.inputs.get_paths())
        if (!fs::exists(file) && list_numbered_files(file).empty())
            throw Error{fmt::format("Resolving the films requires {}, which does not exist.", file), hint};
    const std::unique_ptr<Engine> engine = EngineFactory{{options.device, options.fresh}, callbacks}.start_engine(
        {view.inputs, apply_fingerprint_settings(film.fingerprint, view.values)});
    wait_for_engine(*engine, callbacks.log);
    const std::string cause = describe_scene_change(film, *engine);
    if (!cause.empty()) throw Error{fmt::format("The scene does not match the films: {}.", cause), hint};
    render_still(*engine, options.output, {}, {.input_film = &film}, callbacks);
}

bool is_checkpoint_path(const fs::path& path) {
    return std::ranges::any_of(path, [](const fs::path& part) { return part.extension() == ".checkpoint"; });
}

// Removes film files, checkpoint directories and tile files from `files`, and returns the paths to read.
std::vector<fs::path> extract_film_paths(std::vector<std::string>& files) {
    std::vector<fs::path> paths;
    std::erase_if(files, [&paths](const std::string& file) {
        if (is_checkpoint_path(file) && fs::is_directory(file))
            paths.append_range(list_checkpoint_tiles(file));
        else if (is_film_file(file) || fs::path{file}.extension().string().starts_with(".tile-"))
            paths.emplace_back(file);
        else
            return false;
        return true;
    });
    return paths;
}

// A checkpoint of format 1 has no view, so the model that the denoiser needs must be given explicitly.
View read_film_view(const StoredFilm& film, const fs::path& path, bool has_model) {
    if (!film.view.empty()) return parse_saved_view(film.view, path);
    View view{.values = apply_fingerprint_settings(film.fingerprint, get_view_1_defaults())};
    for (const auto& [key, value] : film.fingerprint.values)
        if (is_edit_key(key) || key.starts_with("camera.") || key == "trace.denoise") view.values[key] = value;
    if (!has_model) view.values["trace.denoise"] = "false";
    return view;
}

// Fills the tiles that a checkpoint's job had not started with black.
void add_missing_tiles(StoredFilm& film) {
    int samples = max_samples;
    for (const auto& [index, tile] : film.tiles) samples = std::min(samples, tile.film.sample_count);
    for (int index = 0; index < film.tiling.get_tile_count(); ++index) {
        if (film.tiles.contains(index)) continue;
        const FloatImage black{film.tiling.get_tile(index).film_size, {0, 0, 0, 1}};
        film.tiles[index] = {.film = {.sums = black, .sample_count = samples}, .ranges = {{0, samples}}};
    }
}

}  // namespace

void merge_to_file(ViewOptions options, const JobCallbacks& callbacks) {
    const std::vector<fs::path> paths = extract_film_paths(options.files);
    if (paths.empty())
        throw UsageError{"The inputs contain no film file or checkpoint.",
                         Hint{"`clview render -o NAME.film` writes one."}};
    check_output_extension(options.output);
    check_writable(options.output);
    for (const auto& entry : options.values) {
        Settings settings;
        if (!is_edit_key(entry.first)) find_param(describe_params(settings), entry.first);
        if (affects_samples(entry.first))
            throw UsageError{fmt::format("{} affects the samples, so it cannot be changed when merging.", entry.first)};
    }
    JobFiles files{{{"--output", options.output}}, options.files};
    files.inputs.append_range(paths);
    View first_view = read_film_view(read_film_header(paths.front()), paths.front(), true);
    if (!options.environment.empty()) first_view.inputs.environment = options.environment;
    check_file_conflicts(files, first_view);

    StoredFilm film = merge_films(paths);
    const auto has_format_1 = [](const fs::path& path) { return read_film_header(path).fingerprint.format == 1; };
    if (const auto old_film = std::ranges::find_if(paths, has_format_1); old_film != paths.end())
        callbacks.log(format_unverified_model_warning(*old_film));
    log_missing_samples(film, callbacks.log);
    const bool lacks_model = film.view.empty() && options.files.empty();
    const View saved = read_film_view(film, paths.front(), !lacks_model);
    const auto log_output = [&] {
        callbacks.log(fmt::format("Wrote {}: {}, {} samples.", options.output.string(), to_string(film.tiling.size),
                                  film.get_sample_count()));
    };
    if (is_film_file(options.output)) {
        View view = film.view.empty() ? override_view(saved, paths.front(), options, callbacks.log) : saved;
        for (const auto& [key, value] : options.values) view.values[key] = value;
        film.view = serialize_view(options.output, view);
        write_film(options.output, film);
        return log_output();
    }
    if (std::ranges::all_of(paths, is_checkpoint_path)) add_missing_tiles(film);
    if (film.get_sample_count() == 0) throw Error{"The films have no samples for at least one tile."};

    View view = override_view(saved, paths.front(), options, callbacks.log);
    view.values["render.samples"] = std::to_string(film.get_sample_count());
    if (const Settings settings = resolve_settings({}, view.values); !requires_scene(settings, options.output)) {
        write_rendered_image(options.output, resolve_film_without_scene(film, settings, options), view);
        return log_output();
    }
    if (lacks_model)
        throw Error{
            fmt::format("{} does not record its model, which is required to resolve it.", paths.front().string()),
            Hint{"List the model after the checkpoint, with the --env of its render."}};
    finish_with_scene(film, view, options, callbacks);
}

}  // namespace clview::detail

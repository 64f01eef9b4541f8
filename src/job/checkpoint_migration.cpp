#include "job/checkpoint_migration.h"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "core/numbered_files.h"
#include "job/engine_factory.h"
#include "job/saved_view.h"
#include "job/scene_frames.h"
#include "render/film_migration.h"
#include "settings/view_migration.h"

namespace clview::detail {
namespace {

// The settings of a run, at one of its frames.
struct Format1Run {
    int frame = 0;
    Fingerprint settings{.format = 1};  // with the stop criteria and trace.denoise; no values if none are stored
};

// Reads the settings from the view in a numbered PNG. Returns nullopt if it has no view or other inputs than `engine`.
std::optional<Fingerprint> read_png_settings(const Engine& engine, const fs::path& image) {
    try {
        const Inputs& inputs = engine.get_host_scene().request.inputs;
        View view = load_view(image, inputs.get_paths());
        // A stored view has no model_loader.
        if (view.inputs.files != inputs.files || view.inputs.environment != inputs.environment) return std::nullopt;
        // A view stores the sample count that was reached, and no time limit.
        if (const RenderSettings& render = engine.get_settings().render; render.seconds > 0 || render.noise > 0) {
            view.values["render.samples"] = std::to_string(render.samples);
            view.values["render.seconds"] = fmt::format("{}", render.seconds);
        }
        const Settings defaults{.camera = engine.get_settings().camera,
                                .lighting = choose_view_1_lighting(engine.get_host_scene().model->scene)};
        return Fingerprint{.values = expand_values(resolve_settings(defaults, view.values), view.values), .format = 1};
    } catch (const Error&) {
        return std::nullopt;
    }
}

bool has_png_view(const fs::path& image) { return get_lower_extension(image) == ".png" && contains_view(image); }

// The first tile of each frame, from the last frame to the first.
std::vector<Format1Run> list_tile_runs(const fs::path& directory) {
    std::vector<Format1Run> runs;
    for (const fs::path& path : list_checkpoint_tiles(directory)) {
        if (path.extension() != ".tile-0") continue;
        try {
            StoredFilm header = read_film_header(path);
            header.fingerprint.values.erase(checkpoint_shard_key);
            if (header.fingerprint.format == 1)
                runs.push_back({parse_checkpoint_frame(path), std::move(header.fingerprint)});
        } catch (const Error&) {
            continue;  // loading the tile reports it
        }
    }
    std::ranges::sort(runs, std::greater{}, &Format1Run::frame);
    return runs;
}

// For a sequence that was stopped between two frames. Its records hold no settings, but a numbered PNG does.
std::optional<Format1Run> find_frame_run(const Engine& engine, const fs::path& directory, const fs::path& pattern) {
    const std::map<int, FrameRecord> records = list_format_1_frames(directory);
    if (records.empty()) return std::nullopt;
    if (get_lower_extension(pattern) != ".png") return Format1Run{.frame = records.begin()->first};
    for (const auto& [frame, record] : records) {
        const fs::path copy = directory / fmt::format("frame-{}{}", frame, pattern.extension().string());
        const fs::path image = fs::exists(copy) ? copy : make_numbered_path(pattern, frame);
        if (std::optional<Fingerprint> settings = read_png_settings(engine, image))
            return Format1Run{frame, std::move(*settings)};
    }
    return std::nullopt;
}

// For frames without stored settings. The render that uses and then removes them may be a different job, such as a
// preview.
void back_up_checkpoint(const fs::path& directory, const LogCallback& log) {
    const fs::path backup = directory.string() + ".unverified";
    fs::copy(directory, backup, fs::copy_options::recursive | fs::copy_options::skip_existing);
    log(fmt::format("{} stores no settings, so its frames may belong to another job. A backup is kept in {}.",
                    directory.string(), backup.string()));
}

void apply_engine_values(Engine& engine, Values values, const LogCallback& log) {
    engine.set_values(std::move(values));
    wait_for_engine(engine, log);
}

// Returns the camera of a run before the turntable rotation of `frame`.
Camera find_start_camera(Engine& engine, const Values& stored_values, std::optional<int> frame) {
    if (!frame || engine.get_settings().render.turntable_seconds == 0)
        return resolve_settings({}, stored_values).camera;
    const Values original = engine.get_values();
    Values values = original;
    for (const char* key : {"camera.eye", "camera.target"})
        if (stored_values.contains(key)) values[key] = stored_values.at(key);
    engine.set_values(std::move(values));
    Camera camera;
    apply_values(describe_params(camera), SceneFrames{engine}.get_frame_values(-*frame));
    engine.set_values(original);
    return camera;
}

// Format 1 framed the whole model about the centre of its bounds. Any other stored target was set by the user or
// belongs to another model, and is not applied.
void apply_stored_framing(Engine& engine, const Values& stored_values, std::optional<int> frame, bool is_orbit) {
    const Scene& scene = engine.get_host_scene().edited->scene;
    if (!scene.cameras.empty() && !is_orbit) return;
    Camera stored = find_start_camera(engine, stored_values, frame);
    const Camera& current = engine.get_settings().camera;
    const Bounds bounds = compute_world_bounds(scene);
    const auto is_stored_target = [&](glm::dvec3 point) {
        return glm::distance(point, stored.target) <= 1e-4 * bounds.get_radius();
    };
    if (!is_stored_target(bounds.get_center()) && (is_orbit || !is_stored_target(current.target))) return;
    Values values = engine.get_values();
    if (is_orbit) {
        const auto get_direction = [](const Camera& camera) { return glm::normalize(camera.eye - camera.target); };
        if (glm::distance(get_direction(stored), get_direction(current)) > 1e-6) return;
        values.erase("camera.eye");
        values.erase("camera.target");
    }
    const Values framing = get_values(describe_params(stored));
    for (const char* key : {"camera.eye", "camera.target"}) values.insert(*framing.find(key));
    engine.set_values(std::move(values));
}

}  // namespace

Format1Frames apply_format_1_view(Engine& engine, Checkpoint& checkpoint, const MigrationOptions& options,
                                  const LogCallback& log) {
    if (engine.get_settings().render.checkpoint_seconds == 0 || !engine.has_film()) return {};
    const fs::path& directory = checkpoint.get_directory();
    const bool is_sequence = !options.frame_pattern.empty();
    std::vector<Format1Run> runs = list_tile_runs(directory);
    const bool has_tiles = !runs.empty();
    if (is_sequence && !has_tiles)
        if (std::optional<Format1Run> run = find_frame_run(engine, directory, options.frame_pattern))
            runs.push_back(std::move(*run));
    if (runs.empty()) return {};

    const Values explicit_values = engine.get_values();
    std::string cause;
    for (const Format1Run& run : runs) {
        const bool has_settings = !run.settings.values.empty();
        if (has_settings) {
            cause = find_format_1_sample_mismatch(parse_stop_criteria(run.settings.values),
                                                  get_stop_criteria(engine.get_settings().render));
            if (!cause.empty()) continue;
        }
        Values values = explicit_values;
        values.insert_range(get_view_1_defaults());
        apply_engine_values(engine, std::move(values), log);
        const std::optional<int> frame = is_sequence ? run.frame : options.still_frame;
        if (has_settings) apply_stored_framing(engine, run.settings.values, frame, options.is_orbit);

        const Values start_values = engine.get_values();
        if (frame) apply_engine_values(engine, SceneFrames{engine}.get_frame_values(*frame), log);
        Fingerprint current = checkpoint.describe_frame(engine);
        current.film_1_differences = list_film_1_differences(engine);
        const Fingerprint stored = has_settings ? run.settings : Fingerprint{.values = current.values, .format = 1};
        if (!has_tiles && !stored.values.contains(light_range_key)) current.values.erase(light_range_key);
        cause = describe_difference(stored, current);
        apply_engine_values(engine, cause.empty() ? start_values : explicit_values, log);
        if (!cause.empty()) continue;

        log(format_unverified_model_warning(directory));
        if (!has_settings) back_up_checkpoint(directory, log);
        const FrameMatch match = match_frame(stored, current);
        if (!has_tiles) return {std::numeric_limits<int>::max(), match};
        // A later run of a sequence may find this frame finished, and then never loads the tiles.
        if (is_sequence && match != FrameMatch::other_job)
            for (const fs::path& path : list_checkpoint_tiles(directory))
                if (parse_checkpoint_frame(path) == run.frame) checkpoint.claim_file(path);
        return {run.frame, match};
    }
    log(fmt::format("{} belongs to another job: {}. Starting from sample 0. That checkpoint is kept{}.",
                    directory.string(), cause, has_tiles ? ", and `clview merge` can resolve it to an image" : ""));
    return {};
}

std::string format_unverified_model_warning(const fs::path& path) {
    return fmt::format(
        "{} has film format 1, whose scene hash cannot be recomputed. It is matched on its stored "
        "settings, so the model is unverified.",
        path.string());
}

FrameMatch match_format_1_frame(const Engine& engine, Fingerprint current, const Format1Frames& frames, int frame,
                                const fs::path& image) {
    if (frame >= frames.end_frame) return FrameMatch::other_job;
    if (has_png_view(image)) {
        const std::optional<Fingerprint> stored = read_png_settings(engine, image);
        current.values.erase(light_range_key);  // views do not store it
        return stored ? match_frame(*stored, current) : FrameMatch::other_job;
    }
    const Size size = is_film_file(image) ? read_film_header(image).tiling.size : read_byte_image(image).size;
    return size == engine.get_settings().render.get_image_size() ? frames.match : FrameMatch::other_job;
}

}  // namespace clview::detail

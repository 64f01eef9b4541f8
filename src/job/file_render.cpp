#include "job/file_render.h"

#include <fmt/core.h>

#include "core/numbered_files.h"
#include "io/video/frame_sink.h"
#include "job/engine_factory.h"
#include "job/orbit.h"
#include "job/scene_frames.h"
#include "job/scene_sequence.h"
#include "job/still_job.h"

namespace clview::detail {
namespace {

[[noreturn]] void throw_invalid_shard_output() {
    throw UsageError{"--shard requires a .film output or numbered frames.",
                     Hint{"Use -o 'part-{shard}.film' or -o frame%04d.png."}};
}

// Narrows render.frames to the shard's subrange. Returns false if that is empty.
bool restrict_frames_to_shard(Engine& engine, Shard shard) {
    const FrameRange range = parse_frame_range(engine.get_settings().render.frames);
    if (!range.last) throw UsageError{"--shard with a user kernel requires --frames FIRST:LAST."};
    const Interval frame_range = shard.get_subrange({range.first, *range.last + 1});
    Values values = engine.get_values();
    values["render.frames"] = fmt::format("{}:{}", frame_range.first, frame_range.end - 1);
    if (frame_range.size() > 0) engine.set_values(std::move(values));
    return frame_range.size() > 0;
}

// Without frames to number, a %d in the name is literal.
bool is_still_output(Engine& engine, const fs::path& output) {
    if (make_numbered_path(output, 0).empty()) return !output.empty() && !is_frame_sink(output);
    if (!engine.get_settings().render.frames.empty()) return false;
    auto* renderer = engine.get_capabilities().user_kernel;
    return renderer != nullptr ? !renderer->get_workbench().is_time_varying() : !SceneFrames{engine}.is_animated();
}

bool render_sequence(Engine& engine, FrameSequence& sequence, const ViewOptions& options,
                     const JobCallbacks& callbacks) {
    const SequenceResult result = SequenceJob{sequence, engine.get_status()}.run(callbacks);
    if (!result.is_complete) return false;
    if (!options.stats.empty()) write_statistics(options.stats, result.status, result.statistics);
    callbacks.log(fmt::format("{} {} frame{} in {:.2f} s on {}.", options.output.empty() ? "Ran" : "Wrote",
                              result.frame_count, result.frame_count == 1 ? "" : "s", result.status.render_seconds,
                              result.status.device));
    return true;
}

bool render_requested_still(Engine& engine, const FileRenderRequest& request, const JobCallbacks& callbacks) {
    return render_still(engine, request.view.output, request.view.stats,
                        {.shard = resolve_film_shard(request.shard, engine)}, callbacks);
}

bool render_user_kernel_files(Engine& engine, UserKernelRenderer& renderer, const FileRenderRequest& request,
                              bool is_still, const JobCallbacks& callbacks) {
    const fs::path& output = request.view.output;
    const Shard shard = is_still ? Shard{} : resolve_shard(request.shard);
    if (is_film_file(output)) throw UsageError{"A .film output requires the path tracer's shaded view."};
    if (shard.count > 1 && !restrict_frames_to_shard(engine, shard)) {
        callbacks.log("This shard has no frames.");
        return true;
    }
    const FrameRange range = prepare_user_kernel_frames(engine, renderer, output, request.outputs, callbacks);
    if (callbacks.stop_token.stop_requested()) return false;
    bool is_complete = false;
    if (is_still) {
        is_complete = render_requested_still(engine, request, callbacks);
    } else {
        const auto sequence =
            make_user_kernel_sequence(engine, renderer, range, output, request.outputs, callbacks.log);
        is_complete = render_sequence(engine, *sequence, request.view, callbacks);
    }
    // A stopped still has written its partial image, which the buffers match.
    if (is_complete || is_still) write_user_kernel_results(renderer, request.outputs, callbacks.log);
    return is_complete;
}

bool render_scene_files(Engine& engine, const FileRenderRequest& request, bool is_still,
                        const JobCallbacks& callbacks) {
    if (!request.outputs.saved_buffers.empty() || request.outputs.raw_format)
        throw UsageError{"--save and --raw-out require a user kernel."};
    const fs::path& output = request.view.output;
    const bool is_orbit = request.orbit.has_value();
    if (is_still) {
        seek_to_still_frame(engine, output, is_orbit, callbacks.log);
        return render_requested_still(engine, request, callbacks);
    }
    const auto sequence = make_scene_sequence(engine, output, resolve_shard(request.shard), is_orbit, callbacks.log);
    return render_sequence(engine, *sequence, request.view, callbacks);
}

}  // namespace

void check_file_render_request(const FileRenderRequest& request) {
    const ViewOptions& view = request.view;
    if (view.output.empty() && request.outputs.saved_buffers.empty())
        throw UsageError{"--output is required.", Hint{"Give -o FILE, or for a kernel's buffer --save NAME=FILE."}};
    if (request.orbit && (view.values.contains("camera.eye") || view.values.contains("camera.target")))
        throw UsageError{"--orbit sets the camera, so it cannot be combined with --eye or --target."};
    if (const Settings settings = resolve_settings({}, view.values); settings.reference && settings.render.noise > 0)
        throw UsageError{"--noise cannot be combined with --reference, because adaptive stopping is biased.",
                         Hint{"To disable only the denoiser, use --set trace.denoise=off."}};
}

View prepare_file_render(const FileRenderRequest& request, const LogCallback& log) {
    check_file_render_request(request);
    const fs::path& output = request.view.output;
    if (request.shard.is_partial() && !is_film_file(output) && make_numbered_path(output, 0).empty())
        throw_invalid_shard_output();
    JobFiles files;
    for (const auto& [name, path] : request.outputs.saved_buffers) files.outputs.push_back({"--save " + name, path});
    return load_job_view(request.view, std::move(files), log);
}

bool render_to_files(Engine& engine, const FileRenderRequest& request, const JobCallbacks& callbacks) {
    wait_for_engine(engine, callbacks.log);
    if (request.orbit) apply_orbit(engine, *request.orbit, callbacks.log);
    const bool is_still = is_still_output(engine, request.view.output);
    if (is_still && request.shard.is_partial() && !is_film_file(request.view.output)) throw_invalid_shard_output();
    auto* renderer = engine.get_capabilities().user_kernel;
    return renderer != nullptr ? render_user_kernel_files(engine, *renderer, request, is_still, callbacks)
                               : render_scene_files(engine, request, is_still, callbacks);
}

}  // namespace clview::detail

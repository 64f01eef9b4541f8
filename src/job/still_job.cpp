#include "job/still_job.h"

#include <fmt/core.h>

#include "core/text.h"

namespace clview::detail {
namespace {

std::string format_resume_hint(const RenderJob& job, const Checkpoint& checkpoint) {
    if (!job.is_checkpoint_saved()) return "Interrupted.";
    return fmt::format("Interrupted. The same command resumes from {}.", checkpoint.get_directory().string());
}

}  // namespace

bool render_still(Engine& engine, const fs::path& output, const fs::path& statistics_path, RenderJobOptions options,
                  const JobCallbacks& callbacks) {
    Checkpoint checkpoint = open_checkpoint(output, callbacks.log);
    if (options.input_film == nullptr) options.checkpoint = &checkpoint;
    RenderJob job{engine, output, options};
    if (options.input_film == nullptr && job.get_resumed_samples() > 0)
        callbacks.log(fmt::format("Resuming from {}, at {} samples.", checkpoint.get_directory().string(),
                                  job.get_resumed_samples()));
    const RunStatistics statistics = job.run(callbacks);
    fs::path written_path = output;
    if (job.is_complete())
        job.write_output();
    else
        written_path =
            checkpoint.write_partial_output(output, [&job](const fs::path& path) { job.write_output(path); });
    if (job.is_complete() && options.input_film == nullptr) checkpoint.remove();

    const Status& status = job.get_status();
    if (!statistics_path.empty()) write_statistics(statistics_path, status, statistics);
    if (status.dropped_samples > 0)
        callbacks.log(fmt::format("{} samples were NaN or infinite, and were discarded.", status.dropped_samples));
    if (written_path != output)
        callbacks.log(fmt::format("{} is not replaced by an unfinished render.", output.string()));
    if (!written_path.empty())
        callbacks.log(fmt::format(
            "Wrote {}: {}, {} sample{}{}{}.", written_path.string(),
            to_string(engine.get_settings().render.get_image_size()), status.samples, status.samples == 1 ? "" : "s",
            job.get_noise() > 0 ? fmt::format(" (noise {:.3g})", job.get_noise()) : "",
            options.input_film ? "" : fmt::format(" in {:.2f} s on {}", status.render_seconds, status.device)));
    if (!job.is_complete())
        callbacks.log(format_resume_hint(job, checkpoint));
    else if (job.keeps_checkpoint())
        callbacks.log(
            fmt::format("{} is kept for the longer render that it belongs to.", checkpoint.get_directory().string()));
    return job.is_complete();
}

}  // namespace clview::detail

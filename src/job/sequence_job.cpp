#include "job/sequence_job.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/clock.h"

namespace clview::detail {

SequenceResult SequenceJob::run(const JobCallbacks& callbacks) {
    const FrameRange range = sequence_.get_range();
    const Stopwatch stopwatch;
    SequenceResult result{.is_complete = true, .status = initial_status_};
    std::vector<KernelStatus> kernel_times;
    int restored_count = 0;
    int frame = range.first;
    for (; frame <= range.last.value_or(frame); ++frame) {
        result.is_complete = !callbacks.stop_token.stop_requested();
        if (!result.is_complete || !sequence_.seek_to_frame(frame)) break;
        if (sequence_.restore_frame(frame)) {
            ++restored_count;
            continue;
        }
        JobCallbacks frame_callbacks = callbacks;
        if (range.last)
            frame_callbacks = callbacks.make_item_callbacks(frame - range.first, *range.last + 1 - range.first);
        else
            frame_callbacks.progress = [](double) {};
        std::optional<Status> status = sequence_.render_frame(frame, frame_callbacks);
        if (!status) {
            result.is_complete = false;
            break;
        }
        result.status = std::move(*status);
        add_kernel_times(kernel_times, result.status.kernel_times);
        if (result.statistics.first_image_seconds == 0) result.statistics.first_image_seconds = get_process_seconds();
    }
    if (restored_count > 0) callbacks.log(fmt::format("An earlier run had finished {} of the frames.", restored_count));
    sequence_.finish(result.is_complete);
    if (!result.is_complete)
        callbacks.log(fmt::format("Interrupted at frame {}.{}", frame,
                                  sequence_.is_resumable() ? " The same command resumes from that frame." : ""));

    result.frame_count = frame - range.first;
    result.status.kernel_times = std::move(kernel_times);
    result.status.render_seconds = stopwatch.get_elapsed_seconds();
    result.statistics.frame_ms = 1000 * result.status.render_seconds / std::max(result.frame_count - restored_count, 1);
    result.statistics.extra_values = {{"frames", result.frame_count}, {"resumed_frames", restored_count}};
    return result;
}

}  // namespace clview::detail

// The frame loop that animations, turntables and user kernels share.
#pragma once

#include <optional>

#include "job/job_callbacks.h"
#include "job/run_statistics.h"
#include "render/engine.h"

namespace clview::detail {

// What differs between kinds of sequence. SequenceJob visits the frames of get_range() in order.
class FrameSequence {
public:
    virtual ~FrameSequence() = default;

    // Without a last frame, the sequence runs until its input ends.
    [[nodiscard]] virtual FrameRange get_range() const = 0;

    // Whether finished frames are recorded in a checkpoint.
    [[nodiscard]] virtual bool is_resumable() const = 0;

    // Makes `frame` the current frame. Returns false if the input has ended.
    virtual bool seek_to_frame(int frame) = 0;

    // Returns true if an earlier run has finished the current frame, which is then part of the output.
    virtual bool restore_frame(int frame) = 0;

    // Renders the current frame and starts writing it. Returns nullopt if it was stopped first.
    virtual std::optional<Status> render_frame(int frame, const JobCallbacks& callbacks) = 0;

    // Waits for pending writes. If `is_complete`, also finalizes the output and removes the checkpoint.
    virtual void finish(bool is_complete) = 0;
};

struct SequenceResult {
    bool is_complete = false;
    int frame_count = 0;  // including restored frames
    Status status;        // of the last rendered frame, with render_seconds and kernel_times over all frames
    RunStatistics statistics;
};

class SequenceJob {
public:
    // `initial_status` is the result's status if no frame is rendered.
    SequenceJob(FrameSequence& sequence, Status initial_status)
        : sequence_{sequence}, initial_status_{std::move(initial_status)} {}

    SequenceResult run(const JobCallbacks& callbacks);

private:
    FrameSequence& sequence_;
    Status initial_status_;
};

}  // namespace clview::detail

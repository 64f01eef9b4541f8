#pragma once

#include "integrator/trace_job.h"
#include "shared/camera_sample.h"

namespace clview::detail {

// Owns and trains the path guiding structure of kernels/guiding/path_guiding.h. It is updated only at fixed path
// counts, so the image does not depend on how the work is divided into launches.
class PathGuiding {
public:
    explicit PathGuiding(Context& context);

    // Resets or reuses the cells according to job.guiding_mode. `paths_per_sample` is the path count of one sample per
    // pixel.
    void restart(const TraceJob& job, const TraceFrame& frame, u64 paths_per_sample, bool is_enabled);

    // The total path count at which update() is due; UINT64_MAX once training has ended.
    [[nodiscard]] u64 get_next_update() const { return view_.is_training != 0 ? next_update_ : UINT64_MAX; }
    void update(u64 traced_path_count);
    void stop_training() { view_.is_training = 0; }

    [[nodiscard]] const GuidingView& get_view() const { return view_; }

    // The arguments for GUIDING_PARAMETERS.
    struct Buffers {
        Buffer<u32> keys;
        Buffer<GuidingCell> cells;
        Buffer<u32> claims;
        Buffer<GuidingSums> sums;
    };
    [[nodiscard]] const Buffers& get_buffers() const { return buffers_; }

private:
    void reset_cells(const TraceJob& job, const TraceFrame& frame);
    void reuse_cells(u64 path_count);
    void update_distributions();
    void schedule_next_update();

    Context* context_;
    Buffers buffers_;
    GuidingView view_{};
    LightPrior prior_{};
    u64 paths_per_sample_ = 1;
    u64 first_iteration_paths_ = 1;
    u64 next_update_ = 0;
    int update_count_ = 0;
    bool has_cells_ = false;
    u32 reused_frame_count_ = 0;
    u32 trained_frame_count_ = 0;
    Kernel<Buffer<u32>, Buffer<GuidingCell>, Buffer<u32>, GuidingView, LightPrior> reset_;
    Kernel<Buffer<u32>, Buffer<u32>, Buffer<GuidingSums>, GuidingView> subdivide_;
    Kernel<Buffer<u32>, Buffer<GuidingSums>, GuidingView> decay_;
    Kernel<Buffer<u32>, Buffer<GuidingSums>, Buffer<GuidingCell>, GuidingView, LightPrior> rebuild_;
};

}  // namespace clview::detail

#pragma once

#include "film/film.h"
#include "integrator/trace_job.h"
#include "shared/denoise.h"

namespace clview::detail {

// The filter is independent of the scene, so it is a separate program.
ProgramRequest make_denoiser_program_request(const DeviceInfo& device);
ProgramRequest make_feature_program_request(const DeviceInfo& device, const KernelFeatures& features);

// Denoises a film, guided by feature buffers from its own camera rays. Its strength falls with the sample count, so the
// result converges to the film. No member blocks on the queue.
class Denoiser {
public:
    // The largest distance in pixels at which one pixel affects another.
    static constexpr int filter_radius = 1 + FIREFLY_RADIUS + ((1 << ATROUS_PASSES) - 1) + 2 * WINDOW_RADIUS;

    // `keeps_history` enables temporal reprojection from the previous frame.
    Denoiser(Context& context, const Program& filter_program, const Program& feature_program, bool keeps_history);

    // Clears the feature buffers. `only_view_changed` means that the scene and its lighting are as at the last restart;
    // the camera, size and bounce limit may differ. History has no weight from `sample_limit` samples on.
    void restart(TraceJob job, const FilmSettings& film, u32 sample_limit, bool only_view_changed);

    // Whether a restart with `only_view_changed` would have history to reproject.
    [[nodiscard]] bool has_history() const { return current_history_.valid || previous_history_.valid; }

    // Enqueues about `max_ray_count` feature rays at most, until the feature buffers support `sample_count` samples per
    // pixel. Returns the number of rays.
    u64 trace_features(u32 sample_count, u64 max_ray_count);

    // The largest film sample count that the current feature buffers support. Their edges must be less noisy than the
    // film's while the filter is strong.
    [[nodiscard]] u32 get_supported_sample_count() const;

    // Writes the denoised image of `film`, which must keep its half buffer and have `sample_count` >= 1 samples. Alpha
    // is 1, unless `coverage_sums` holds the film's coverage sums in y and their weights in w: then it is the denoised
    // coverage.
    void denoise(const Film& film, u32 sample_count, const Buffer<glm::vec4>& linear,
                 const Buffer<glm::vec4>& coverage_sums = {});

private:
    using Planes = Buffer<float>;
    using Pixels = Buffer<glm::vec4>;

    struct History {
        Buffer<HistoryPixel> pixels;
        CameraView camera{};
        Size size;
        bool valid = false;
    };

    void allocate_planes(Size size);

    Context* context_;
    bool keeps_history_;
    TraceJob job_;
    TraceFrame frame_{};
    FilmSettings film_;
    u32 feature_sample_count_ = 0;
    u32 history_end_sample_ = 0;  // sample count at which history has no weight
    PlaneShape shape_{};
    Buffer<ShadingTables> tables_;
    Planes features_, raw_, clamped_;
    std::array<Planes, 2> scratch_;
    History previous_history_, current_history_;

    SceneKernel<Planes, PlaneShape, glm::vec2, u32, Pixels> trace_features_;
    Kernel<Planes, Planes, Pixels, Pixels, Planes, PlaneShape, float, Buffer<HistoryPixel>, Reprojection> demodulate_;
    Kernel<Planes, Planes, Planes, PlaneShape, u32> clamp_fireflies_;
    Kernel<Buffer<HistoryPixel>, Planes, Planes, Planes, PlaneShape> store_history_;
    Kernel<Planes, Planes, Planes, int, Planes, PlaneShape, int, u32> filter_atrous_;
    Kernel<Planes, Planes, Planes, PlaneShape> compute_residuals_;
    Kernel<Planes, Planes, PlaneShape> fit_rows_;
    Kernel<Planes, Planes, Planes, Planes, Planes, PlaneShape> remodulate_;
    Kernel<Planes, PlaneShape> sum_error_rows_;
    Kernel<Pixels, Planes, Planes, Planes, Pixels, PlaneShape, float, u32> blend_;
};

}  // namespace clview::detail

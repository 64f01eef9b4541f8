#pragma once

#include <deque>

#include "integrator/adaptive_sampler.h"
#include "integrator/schedule.h"

namespace clview::detail {

enum class TracerKind { wavefront, megakernel, preview };

inline const std::vector<std::string> tracer_names{"wavefront", "megakernel", "preview"};

// Returns the faster full-featured schedule for `device`.
TracerKind select_default_tracer(const DeviceInfo& device);

// With KernelFeatures::all(), the program traces any scene.
ProgramRequest make_tracer_program_request(TracerKind kind, const DeviceInfo& device, const KernelFeatures& features);

// Extends a tracer program to call the `surface` function of a user file.
ProgramRequest add_user_surface(ProgramRequest tracer, SourceFile surface);

// A program for make_shading_tables() when no tracer is built.
ProgramRequest make_shading_tables_program_request(const DeviceInfo& device);

// Accumulates path-traced samples into a Film. It blocks on the device only for the variance estimates of adaptive
// sampling.
class PathTracer {
public:
    PathTracer(Context& context, TracerKind kind, const Program& program);
    PathTracer(const PathTracer&) = delete;
    PathTracer& operator=(const PathTracer&) = delete;
    ~PathTracer();

    // Both keep the accumulated samples: `program` must be another build of the same kind, and `scene` the same scene
    // with another BVH.
    void set_program(const Program& program);
    void set_scene(DeviceScene scene) { job_.scene = std::move(scene); }

    // Restarts at sample 0; the caller clears the film.
    void restart(TraceJob job);

    // Enqueues about `seconds` of work, and adds each completed batch to `film`. Batch sizes are fixed, at up to a
    // quarter of the samples so far, so the image does not depend on `seconds`. Only `sample_limit`, at which tracing
    // stops, can truncate a batch.
    void trace_step(Film& film, double seconds, u32 sample_limit);

    [[nodiscard]] bool has_truncated_batch() const { return has_truncated_batch_; }

    // Mean samples per pixel in the film, once the enqueued work has finished.
    [[nodiscard]] u32 get_sample_count() const {
        return is_training_pass_ ? 0 : sampler_.get_sample_count() - training_sample_count_;
    }

    void draw_sample_counts(const Buffer<glm::vec4>& linear) { sampler_.draw_sample_counts(linear); }

    // Closest-hit and shadow rays of all finished launches since construction.
    u64 get_ray_count();

    // A moving average of the device time per path.
    [[nodiscard]] double get_seconds_per_path() const { return seconds_per_path_; }

private:
    struct PendingLaunch {
        cl::Event first, last;
        u64 paths = 0;
        u32 ray_count = 0;  // the device's counter, which wraps
    };

    void end_training_pass_if_due();
    void begin_batch(u32 sample_limit);
    [[nodiscard]] float get_batch_confidence() const;
    u64 launch(u64 max_path_count);
    void collect_finished_launches();

    Context* context_;
    TracerKind kind_;
    std::unique_ptr<Schedule> schedule_;
    PathGuiding guiding_;
    AdaptiveSampler sampler_;
    Buffer<ShadingTables> tables_;
    Buffer<CameraSample> samples_;
    Buffer<u32> ray_count_;
    TraceJob job_;
    TraceFrame frame_{};
    u64 paths_per_sample_ = 1;
    bool has_truncated_batch_ = false;
    bool is_training_pass_ = false;
    u32 training_sample_count_ = 0;  // traced, but not added to the film
    std::deque<PendingLaunch> pending_launches_;
    u64 total_ray_count_ = 0;
    double seconds_per_path_;
};

}  // namespace clview::detail

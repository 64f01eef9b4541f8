#include "integrator/path_guiding.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "integrator/sampling_program.h"

namespace clview::detail {
namespace {

// A GPU needs large launches, and traces enough paths to train more and smaller cells.
struct TrainingConfig {
    u32 slot_count;
    float cell_size;  // of the coarsest cells, as a fraction of the image height
    u64 first_iteration_paths;
    u64 interactive_first_iteration_paths;
    u64 total_paths;
};

TrainingConfig get_training_config(const DeviceInfo& device) {
    TrainingConfig config = device.is_cpu() ? TrainingConfig{1U << 14U, 1.2F, 1U << 12U, 1U << 12U, 1U << 20U}
                                            : TrainingConfig{MAX_GUIDING_SLOTS, 0.5F, 1U << 17U, 1U << 21U, 1U << 25U};
    const u64 max_slot_count =
        std::min(device.memory_bytes / 16, device.max_buffer_bytes) / (sizeof(GuidingSums) + sizeof(GuidingCell));
    config.slot_count = static_cast<u32>(std::min<u64>(config.slot_count, max_slot_count));
    return config;
}

// Distributes `probability` over one group of clusters: mostly by brightness, with a uniform part for all clusters that
// emit.
void assign_prior_weights(std::span<const float> brightness, float probability, float* weights) {
    const float total = std::reduce(brightness.begin(), brightness.end());
    const auto emitting_count =
        static_cast<float>(std::ranges::count_if(brightness, [](float value) { return value > 0; }));
    for (const float value : brightness)
        *weights++ = value > 0 ? probability * (0.92F * value / total + 0.08F / emitting_count) : 0;
}

}  // namespace

PathGuiding::PathGuiding(Context& context) : context_{&context} {
    const size_t slots = view_.slot_count = get_training_config(context.get_device()).slot_count;
    buffers_ = {
        {context, "guide", slots}, {context, "guide", slots + 1}, {context, "guide", slots}, {context, "guide", slots}};
    const Program program = context.get_program(make_sampling_program_request());
    reset_ = {*context_, program, "reset_guiding_cells", "learn"};
    subdivide_ = {*context_, program, "subdivide_guiding_cells", "learn"};
    decay_ = {*context_, program, "decay_guiding_cells", "learn"};
    rebuild_ = {*context_, program, "rebuild_guiding_distributions", "learn"};
}

void PathGuiding::restart(const TraceJob& job, const TraceFrame& frame, u64 paths_per_sample, bool is_enabled) {
    const TrainingConfig config = get_training_config(context_->get_device());
    const bool trains = is_enabled && frame.has_lights != 0;
    // Interactive frames use more aggressive Russian roulette, trading a little noise for fewer rays.
    view_.roulette_threshold = job.guiding_mode == GuidingMode::reuse ? 1.4F : 0.35F;
    view_.cell_size_per_distance = config.cell_size * 2 * std::clamp(frame.camera.half_height, 0.1F, 1.0F);
    if (std::exchange(has_cells_, trains) && trains && job.guiding_mode == GuidingMode::reuse)
        return reuse_cells(paths_per_sample);

    view_.is_training = trains ? 1 : 0;
    reset_cells(job, frame);
    paths_per_sample_ = paths_per_sample;
    first_iteration_paths_ = job.guiding_mode == GuidingMode::retrain ? config.first_iteration_paths
                                                                      : config.interactive_first_iteration_paths;
    next_update_ = 0;
    update_count_ = 0;
    schedule_next_update();
}

// Cells are not updated within a reusing frame: its samples train the next one. Training is costly, so at large
// resolutions only some frames record samples.
void PathGuiding::reuse_cells(u64 path_count) {
    constexpr u32 decay_interval = 8;
    if (view_.is_training != 0) {
        if (trained_frame_count_++ % decay_interval == 1)
            decay_.launch(cl::NDRange{view_.slot_count}, buffers_.keys, buffers_.sums, view_);
        update_distributions();
    }
    const u64 period = std::min<u64>(1 + path_count / (1U << 18U), 8);
    view_.is_training = ++reused_frame_count_ % period == 0 ? 1 : 0;
    next_update_ = UINT64_MAX;
}

void PathGuiding::reset_cells(const TraceJob& job, const TraceFrame& frame) {
    const float environment_brightness =
        frame.environment.strength * std::reduce(job.environment.brightness.begin(), job.environment.brightness.end());
    const float emitter_brightness = std::reduce(job.scene.brightness.begin(), job.scene.brightness.end());
    const float environment_probability =
        environment_brightness == 0 ? 0
        : emitter_brightness == 0
            ? 1
            : std::clamp(environment_brightness / (environment_brightness + emitter_brightness), 0.25F, 0.75F);
    assign_prior_weights(job.environment.brightness, environment_probability, prior_.weights);
    assign_prior_weights(job.scene.brightness, 1 - environment_probability, prior_.weights + ENVIRONMENT_CLUSTERS);

    view_.radiance_scale = std::max((environment_brightness + emitter_brightness) / 8, 1e-20F);
    view_.max_cell_size = std::max(2 * job.scene.radius, 1e-12F);
    view_.min_cell_size = view_.max_cell_size * 0x1p-16F;
    reused_frame_count_ = trained_frame_count_ = 0;
    reset_.launch(cl::NDRange{buffers_.cells.size()}, buffers_.keys, buffers_.cells, buffers_.claims, view_, prior_);
}

// Cached radiance propagates by one bounce per iteration, so several short iterations precede the geometric growth.
void PathGuiding::schedule_next_update() {
    const u64 first_iteration = std::min(first_iteration_paths_, paths_per_sample_);
    next_update_ += std::max(first_iteration, next_update_ / 2);
    const u64 granularity = 2 * next_update_ > paths_per_sample_ ? paths_per_sample_ : TILE_PIXELS;
    next_update_ = (next_update_ + granularity - 1) / granularity * granularity;
}

void PathGuiding::update_distributions() {
    const cl::NDRange slots{view_.slot_count};
    subdivide_.launch(slots, buffers_.keys, buffers_.claims, buffers_.sums, view_);
    rebuild_.launch(slots, buffers_.keys, buffers_.sums, buffers_.cells, view_, prior_);
}

void PathGuiding::update(u64 traced_path_count) {
    next_update_ = traced_path_count;
    update_distributions();
    if (++update_count_ >= 6 && next_update_ >= get_training_config(context_->get_device()).total_paths)
        view_.is_training = 0;
    schedule_next_update();
}

}  // namespace clview::detail

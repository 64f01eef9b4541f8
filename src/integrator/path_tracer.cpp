#include "integrator/path_tracer.h"

#include <bit>
#include <numeric>

namespace clview::detail {
namespace {

// The maximum path count of a batch, limited by device memory and by the latency of image updates.
u64 get_batch_capacity(const DeviceInfo& device) {
    const u64 max_sample_count = std::min(device.memory_bytes / 16, device.max_buffer_bytes) / sizeof(CameraSample);
    return std::min<u64>(max_sample_count, device.is_cpu() ? 1U << 22U : 1U << 25U);
}

// Tiled rendering exists to save memory, so tiles use smaller batches and launches.
bool is_tile(const TraceJob& job) { return job.image_size.get_area() > job.size.get_area(); }
constexpr u64 tile_batch_capacity = 1U << 24U;
constexpr u64 tile_launch_capacity = 1U << 21U;

constexpr u32 training_stream = UINT32_MAX;

u32 get_stream_seed(const TraceJob& job, u32 stream) { return make_trace_frame(job).seed + stream * 0xc2b2ae35U; }

// Returns a stride that visits every tile once and spreads consecutive indices over the whole image.
u32 compute_coprime_stride(u64 tiles) {
    u64 stride = std::max<u64>(1, static_cast<u64>(static_cast<double>(tiles) * 0.618034));
    while (std::gcd(stride, tiles) != 1) ++stride;
    return static_cast<u32>(stride);
}

}  // namespace

TracerKind select_default_tracer(const DeviceInfo& device) {
    return device.traits.uses_packets() ? TracerKind::megakernel : TracerKind::wavefront;
}

ProgramRequest make_tracer_program_request(TracerKind kind, const DeviceInfo& device, const KernelFeatures& features) {
    SourceFile source =
        load_embedded_source(kind == TracerKind::wavefront ? "integrator/wavefront.cl" : "integrator/megakernel.cl");
    ProgramRequest request =
        make_scene_program_request(tracer_names[static_cast<size_t>(kind)], std::move(source), device.traits, features);
    request.defines["PREVIEW"] = std::to_string(kind == TracerKind::preview ? 1 : 0);
    return request;
}

ProgramRequest add_user_surface(ProgramRequest tracer, SourceFile surface) {
    tracer.defines.emplace("USER_SURFACE", "1");
    tracer.source.text += "#include \"user surface\"\n";
    tracer.includes.emplace("user surface", std::move(surface));
    return tracer;
}

ProgramRequest make_shading_tables_program_request(const DeviceInfo& device) {
    return make_scene_program_request("shading tables", load_embedded_source("shading/tables.cl"), device.traits,
                                      KernelFeatures::all());
}

PathTracer::PathTracer(Context& context, TracerKind kind, const Program& program)
    : context_{&context},
      kind_{kind},
      schedule_{kind == TracerKind::wavefront ? make_wavefront(context) : make_megakernel(context)},
      guiding_{context},
      sampler_{context},
      ray_count_{context, "paths", std::vector<u32>{0}},
      seconds_per_path_{(context.get_device().is_cpu() ? 4e-6 : 1e-6) / context.get_device().compute_units} {
    set_program(program);
}

// Waits for the pending reads, which would otherwise write ray counts into freed memory.
PathTracer::~PathTracer() {
    if (!pending_launches_.empty()) clWaitForEvents(1, &pending_launches_.back().last());
}

void PathTracer::set_program(const Program& program) {
    tables_ = make_shading_tables(*context_, program);
    schedule_->set_program(program);
}

void PathTracer::restart(TraceJob job) {
    job_ = std::move(job);
    frame_ = make_trace_frame(job_);
    if (job_.settings.user_values) write_user_values(tables_, *job_.settings.user_values);
    const bool is_adaptive = job_.settings.adaptive && kind_ != TracerKind::preview;
    is_training_pass_ = is_adaptive && job_.sample_range.has_training_pass;
    training_sample_count_ = 0;
    has_truncated_batch_ = false;
    frame_.seed = get_stream_seed(job_, is_training_pass_ ? training_stream : job_.sample_range.stream);
    sampler_.restart(job_.size, is_adaptive, is_training_pass_ ? SampleRange{} : job_.sample_range);
    paths_per_sample_ = sampler_.get_batch_path_count();
    guiding_.restart(job_, frame_, paths_per_sample_, is_adaptive);
}

// Without a training pass, each shard of a render would spend most of its samples on training, and shards with
// different guiding distributions would lose their joint stratification. So all shards first trace the same few paths,
// discard them, and freeze the result.
void PathTracer::end_training_pass_if_due() {
    const u32 min_variance_samples = std::clamp(job_.sample_range.count / 8, 4U, 16U);  // for adaptive sampling
    const bool is_trained = guiding_.get_view().is_training == 0 && sampler_.get_sample_count() >= min_variance_samples;
    if (!is_trained && sampler_.get_sample_count() < job_.sample_range.stride / 2) return;
    guiding_.stop_training();
    is_training_pass_ = false;
    training_sample_count_ = sampler_.get_sample_count();
    frame_.seed = get_stream_seed(job_, job_.sample_range.stream);
    sampler_.set_sample_range(job_.sample_range);
}

void PathTracer::begin_batch(u32 sample_limit) {
    if (is_training_pass_) end_training_pass_if_due();
    const u32 traced = sampler_.get_sample_count();
    const u64 capacity =
        std::min(get_batch_capacity(context_->get_device()), is_tile(job_) ? tile_batch_capacity : UINT64_MAX);
    const u64 max_sample_count = std::clamp<u64>(capacity / paths_per_sample_, 1, 256);
    // Small batches show progress early; large ones fill a GPU and let adaptive sampling concentrate more.
    const u32 preferred_count = traced < 4 ? 1 : traced < 8 ? 2 : std::max(std::bit_floor(traced / 4), 4U);
    sampler_.begin_batch(static_cast<u32>(std::min<u64>(
        {preferred_count, max_sample_count, is_training_pass_ ? preferred_count : sample_limit - get_sample_count()})));
    has_truncated_batch_ =
        has_truncated_batch_ || sampler_.get_batch_sample_count() < std::min<u64>(preferred_count, max_sample_count);
    frame_.run_count = sampler_.get_batch_path_count() / TILE_PIXELS;
    // If guiding is updated within a batch, each launch should sample the whole image.
    const bool trains_within_batch =
        sampler_.get_batch_sample_count() == 1 && guiding_.get_next_update() < (traced + 1) * paths_per_sample_;
    frame_.run_stride = trains_within_batch ? compute_coprime_stride(frame_.run_count) : 1;
    if (samples_.size() < sampler_.get_batch_path_count())
        ensure_capacity(*context_, samples_, "samples",
                        std::min(max_sample_count * paths_per_sample_, u64{4} * sampler_.get_batch_path_count()));
}

// Samples taken early in training have higher variance, and so get a lower weight.
float PathTracer::get_batch_confidence() const {
    if (guiding_.get_view().is_training == 0) return 1;
    const u64 full_confidence_paths = 2 * std::max<u64>(paths_per_sample_, 1U << 17U);
    return std::min(
        0.3F + static_cast<float>(get_sample_count() * paths_per_sample_) / static_cast<float>(full_confidence_paths),
        1.0F);
}

u64 PathTracer::launch(u64 max_path_count) {
    const u64 capacity =
        std::min(get_launch_capacity(context_->get_device()), is_tile(job_) ? tile_launch_capacity : UINT64_MAX);
    frame_.path_count = static_cast<u32>(
        std::min<u64>({sampler_.get_batch_path_count() - frame_.first_path, max_path_count, capacity}));
    frame_.guiding = guiding_.get_view();
    const Buffer<glm::vec4> primary_hits = sampler_.get_sample_count() == 0 ? job_.primary_hits : Buffer<glm::vec4>{};
    const cl::Event first = schedule_->launch({{job_.scene, job_.environment, tables_, frame_},
                                               guiding_.get_buffers(),
                                               sampler_.get_runs(),
                                               samples_,
                                               primary_hits,
                                               ray_count_,
                                               capacity});
    PendingLaunch& pending = pending_launches_.emplace_back(PendingLaunch{first, {}, frame_.path_count});
    pending.last = ray_count_.read_async(std::span{&pending.ray_count, 1});
    frame_.first_path += frame_.path_count;
    return frame_.path_count;
}

void PathTracer::trace_step(Film& film, double seconds, u32 sample_limit) {
    collect_finished_launches();
    const u64 budget = static_cast<u64>(std::clamp(seconds / seconds_per_path_, 1024.0, 1e12));
    for (u64 launched_paths = 0;
         2 * launched_paths <= budget && (frame_.first_path > 0 || get_sample_count() < sample_limit);) {
        const u64 position = sampler_.get_sample_count() * paths_per_sample_ + frame_.first_path;
        if (position >= guiding_.get_next_update() &&
            (frame_.first_path == 0 || sampler_.get_batch_sample_count() == 1))
            guiding_.update(position);
        if (frame_.first_path == 0) begin_batch(sample_limit);
        // The rest of the batch is split into equal launches, since a small launch costs a GPU nearly as much as a
        // large one.
        const u64 remaining_runs = (sampler_.get_batch_path_count() - frame_.first_path) / TILE_PIXELS;
        const u64 launches = std::max<u64>(
            (remaining_runs * TILE_PIXELS + (budget - launched_paths) * 3 / 4) / (budget - launched_paths), 1);
        const u64 paths_per_launch = (remaining_runs + launches - 1) / launches * TILE_PIXELS;
        launched_paths += launch(sampler_.get_batch_sample_count() == 1
                                     ? std::min(paths_per_launch, guiding_.get_next_update() - position)
                                     : paths_per_launch);
        if (frame_.first_path < sampler_.get_batch_path_count()) continue;
        if (!is_training_pass_) sampler_.add_batch(film, samples_, get_batch_confidence());
        sampler_.end_batch(samples_);
        frame_.first_path = 0;
    }
    context_->flush();
}

void PathTracer::collect_finished_launches() {
    for (; !pending_launches_.empty(); pending_launches_.pop_front()) {
        const PendingLaunch& pending = pending_launches_.front();
        if (pending.last.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() != CL_COMPLETE) break;
        total_ray_count_ += static_cast<u32>(pending.ray_count - static_cast<u32>(total_ray_count_));
        const cl_ulong nanoseconds = pending.last.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                     pending.first.getProfilingInfo<CL_PROFILING_COMMAND_START>();
        if (nanoseconds < 1000) continue;  // the driver has no profiling timer; keep the initial estimate
        const double measured =
            std::max(1e-9 * static_cast<double>(nanoseconds) / static_cast<double>(pending.paths), 1e-12);
        // Averaging prevents a cheap launch over the background from making the next one, over the model, far too long.
        seconds_per_path_ = 0.5 * (seconds_per_path_ + measured);
    }
}

u64 PathTracer::get_ray_count() {
    collect_finished_launches();
    return total_ray_count_;
}

}  // namespace clview::detail

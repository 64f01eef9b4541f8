#include "integrator/schedule.h"

#include "compute/device_error.h"

namespace clview::detail {
namespace {

template <typename... Args>
using PathKernel = SceneKernel<Buffer<u32>, Buffer<GuidingCell>, Buffer<u32>, Buffer<GuidingSums>, Buffer<SampleRun>,
                               Buffer<CameraSample>, Buffer<glm::vec4>, Args...>;

template <typename... Args>
cl::Event launch_paths(PathKernel<Args...>& kernel, size_t item_count, size_t group_size, const PathLaunch& paths,
                       const Args&... args) {
    const PathGuiding::Buffers& guiding = paths.guiding;
    return kernel.launch(item_count, group_size, paths.scene, guiding.keys, guiding.cells, guiding.claims, guiding.sums,
                         paths.runs, paths.samples, paths.primary_hits, args...);
}

class Megakernel final : public Schedule {
public:
    explicit Megakernel(Context& context)
        : context_{&context}, next_path_counters_{context, "paths", std::vector<u32>{0, 0}} {}

    void set_program(const Program& program) override { kernel_ = {*context_, program, "megakernel", "trace"}; }

    cl::Event launch(const PathLaunch& paths) override {
        const bool uses_packets = context_->get_device().traits.uses_packets();
        const u32 count = paths.scene.frame.path_count, compute_units = context_->get_device().compute_units;
        // With packets, work items fetch all their paths dynamically. There are more items than cores, since the
        // runtime may assign several to one core.
        const u32 paths_per_item = uses_packets ? 0 : std::clamp<u32>(count / compute_units / 4096, 1, 16);
        const size_t items = uses_packets ? size_t{4} * compute_units : (count + paths_per_item - 1) / paths_per_item;
        cl::Event event = launch_paths(kernel_, items, uses_packets ? 1 : 64, paths, paths.ray_count,
                                       next_path_counters_, counter_index_, paths_per_item);
        counter_index_ = 1 - counter_index_;
        return event;
    }

private:
    Context* context_;
    Buffer<u32> next_path_counters_;
    u32 counter_index_ = 0;
    PathKernel<Buffer<u32>, Buffer<u32>, u32, u32> kernel_;
};

constexpr size_t queue_bytes_per_path = (3 * QUEUE_ENTRY_WORDS + 1) * sizeof(glm::vec4);
constexpr size_t bytes_per_path = queue_bytes_per_path + sizeof(CameraSample);

class Wavefront final : public Schedule {
public:
    explicit Wavefront(Context& context)
        : context_{&context}, counters_{context, "paths", std::vector<BounceCounters>(MAX_BOUNCES + 2)} {}

    void set_program(const Program& program) override {
        camera_ = {*context_, program, "wavefront_camera", "camera"};
        intersect_ = {*context_, program, "wavefront_intersect", "intersect"};
        shade_ = {*context_, program, "wavefront_shade", "shade"};
        shadow_ = {*context_, program, "wavefront_shadow", "shadow"};
        finish_ = {*context_, program, "wavefront_finish", "shade"};
    }

    // If the queues cannot hold all paths, the range is traced in parts, which gives the same samples.
    cl::Event launch(const PathLaunch& paths) override {
        const TraceFrame& frame = paths.scene.frame;
        reserve_queues(frame.path_count, paths.capacity);
        cl::Event first;
        PathLaunch part = paths;
        for (u32 offset = 0; offset < frame.path_count; offset += part.scene.frame.path_count) {
            part.scene.frame.first_path = frame.first_path + offset;
            part.scene.frame.path_count = std::min(frame.path_count - offset, static_cast<u32>(hits_.size()));
            const cl::Event event = launch_stages(part);
            if (offset == 0) first = event;
        }
        return first;
    }

private:
    using Words = Buffer<glm::vec4>;
    using Stage = PathKernel<Words, Words, Words, Words, Buffer<BounceCounters>, u32, u32>;

    cl::Event launch_stages(const PathLaunch& paths) {
        const TraceFrame& frame = paths.scene.frame;
        const DeviceInfo& device = context_->get_device();
        // Enough work items to fill the device; each loops until its queue is empty.
        const size_t resident_items =
            std::min<size_t>(frame.path_count, size_t{device.compute_units} * device.traits.items_per_compute_unit);
        const size_t group_size = device.traits.uses_packets() ? 32 : 128;
        const auto launch_stage = [&](Stage& stage, size_t items, u32 bounce) {
            return launch_paths(stage, items, group_size, paths, paths_[bounce % 2], paths_[1 - bounce % 2], hits_,
                                shadows_, counters_, static_cast<u32>(hits_.size()), bounce);
        };
        cl::Event first = launch_stage(camera_, frame.path_count, 0);
        for (u32 bounce = 0; bounce <= frame.bounces; ++bounce) {
            if (bounce > 0) launch_stage(intersect_, resident_items, bounce);
            launch_stage(shade_, resident_items, bounce);
            if (bounce < frame.bounces) launch_stage(shadow_, resident_items, bounce);
        }
        finish_.launch(cl::NDRange{1}, counters_, frame.bounces, frame.path_count, paths.ray_count);
        return first;
    }

    // Other processes may hold device memory, so a failed allocation lowers the context's budget and is retried.
    void reserve_queues(size_t count, size_t max_count) {
        ScratchBudget& budget = context_->get_scratch_budget();
        for (;;) {
            const size_t limit = std::max(budget.limit_bytes, ScratchBudget::min_bytes) / queue_bytes_per_path /
                                 TILE_PIXELS * TILE_PIXELS;
            if (std::min(count, limit) <= hits_.size()) return;
            // Geometric growth limits allocations to the first launches.
            const size_t capacity = std::min({max_count, 4 * count, limit});
            budget.requested_bytes = capacity * queue_bytes_per_path;
            try {
                return allocate_queues(capacity);
            } catch (const DeviceMemoryError&) {
                release_queues();
                if (budget.requested_bytes <= ScratchBudget::min_bytes) throw;
                budget.limit_bytes = budget.requested_bytes / 4;
            }
        }
    }

    void release_queues() {
        for (Words* queue : {paths_.data(), &paths_[1], &shadows_, &hits_}) *queue = {};
    }

    void allocate_queues(size_t capacity) {
        release_queues();
        context_->finish();  // queued launches keep the old buffers allocated
        const glm::vec4 word{0};
        for (Words* queue : {paths_.data(), &paths_[1], &shadows_, &hits_}) {
            *queue = {*context_, "paths", queue == &hits_ ? capacity : QUEUE_ENTRY_WORDS * capacity};
            queue->write(std::span{&word, 1});  // NVIDIA's driver allocates, and fails, only at the first use
        }
    }

    Context* context_;
    std::array<Words, 2> paths_;
    Words hits_, shadows_;
    Buffer<BounceCounters> counters_;
    Stage camera_, intersect_, shade_, shadow_;
    Kernel<Buffer<BounceCounters>, u32, u32, Buffer<u32>> finish_;
};

}  // namespace

std::unique_ptr<Schedule> make_megakernel(Context& context) { return std::make_unique<Megakernel>(context); }
std::unique_ptr<Schedule> make_wavefront(Context& context) { return std::make_unique<Wavefront>(context); }

u64 get_launch_capacity(const DeviceInfo& device) {
    const u64 max_path_count = std::min(device.memory_bytes / 4 / bytes_per_path,
                                        device.max_buffer_bytes / (QUEUE_ENTRY_WORDS * sizeof(glm::vec4)));
    return std::min<u64>(max_path_count, device.is_cpu() ? 1U << 18U : 1U << 25U) / TILE_PIXELS * TILE_PIXELS;
}

}  // namespace clview::detail

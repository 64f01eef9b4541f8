#pragma once

#include <functional>

#include <glm/vec2.hpp>

#include "shared/camera_view.h"
#include "shared/watch_list.h"
#include "user_kernel/run/param_values.h"
#include "user_kernel/run/resource_storage.h"
#include "user_kernel/run/sample_accumulator.h"
#include "user_kernel/run/sliced_launch.h"

namespace clview::detail {

// The per-frame values of the built-in arguments.
struct FrameInputs {
    int frame = 0;
    double time = 0;
    double time_step = 0;
    u32 seed = 0;
    glm::dvec4 mouse{0};  // x and y in [0, 1] across the output, then the left and right buttons
    glm::dvec2 pan{0};
    double zoom = 1;
    CameraView camera{};
    glm::ivec2 tile_origin{0};
    Size full_size;  // zero unless the output is a tile

    // Sets all scene arguments, starting at argument index `first`.
    std::function<void(cl::Kernel&, cl_uint first)> bind_scene;
};

// Owns a user kernel's buffers and launches its passes. A round is one execution of all passes. A frame is one round,
// or any number of rounds for a progressive kernel.
class UserKernelRunner {
public:
    // `label_prefix` is prepended to each kernel name in the context's timer.
    UserKernelRunner(Context& context, std::shared_ptr<const UserKernel> user_kernel,
                     const std::string& label_prefix = {});

    [[nodiscard]] const UserKernel& get_user_kernel() const { return *user_kernel_; }

    // Returns whether a parameter changed. A change to a parameter of a @once pass resets the state in the next frame.
    // Throws UsageError without modifying the runner.
    bool set_values(const Values& values);

    // These take effect in the next frame. A change in any buffer's size resets the state.
    void set_size(Size size) { size_ = size; }
    void set_input(size_t index, std::shared_ptr<const HostFrame> frame);

    // The next frame reinitialises all buffers and runs the @once passes.
    void request_reset() { needs_reset_ = true; }

    // Whether the buffers are still valid for the current size and parameter values.
    [[nodiscard]] bool can_reuse_buffers() const;

    void begin_frame(const FrameInputs& inputs, const FilmSettings& film);

    // The pixel that watch() records from the next round on, in [0, 1] across the output.
    void set_watch_position(std::optional<glm::dvec2> position) { watch_position_ = position; }

    // Runs for about `seconds` and waits for the queue. Returns true if a round completed.
    bool run_for(double seconds);

    [[nodiscard]] int get_round_count() const { return round_count_; }  // in the current frame

    [[nodiscard]] double get_round_seconds() const { return round_seconds_; }  // device time of the last round

    // The maximum over all passes of CL_KERNEL_LOCAL_MEM_SIZE and CL_KERNEL_PRIVATE_MEM_SIZE.
    [[nodiscard]] std::pair<u64, u64> query_local_and_private_bytes();

    // The current output. For a kernel without image output, this is the first buffer that it writes.
    DeviceFrame get_output();
    [[nodiscard]] Size get_output_size() const;

    ResourceStorage& get_storage(std::string_view name) { return storage_.at(user_kernel_->get_resource_index(name)); }

    // These wait for the queue.
    std::vector<std::string> read_watches() const;  // "label = value" for each watch() call of the last round
    [[nodiscard]] u64 get_dropped_sample_count() const;

private:
    [[nodiscard]] Extent resolve_extent(const SizeRule& rule) const {
        return param_values_.resolve_extent(rule, size_);
    }
    [[nodiscard]] Extent resolve_extent(const KernelResource& resource) const;
    [[nodiscard]] Size get_target_size() const;
    [[nodiscard]] glm::dvec2 compute_jitter() const;
    [[nodiscard]] std::vector<double> get_builtin_value(const ArgumentBinding& binding, const KernelPass& pass) const;

    void prepare_storage();
    void prepare_accumulator(const FilmSettings& settings);
    void begin_round();
    bool begin_launch();
    void end_launch();
    void end_round();
    void set_argument(cl_uint index, const ArgumentBinding& binding);
    void set_value(cl_uint index, const ArgumentBinding& binding, const std::string& bytes);

    Context* context_;
    std::shared_ptr<const UserKernel> user_kernel_;
    std::vector<SlicedLaunch> launches_;  // one per pass
    ParamValues param_values_;
    Size size_;
    FrameInputs inputs_;
    std::optional<glm::dvec2> watch_position_;

    struct InputFrame {
        std::shared_ptr<const HostFrame> frame;
        bool is_uploaded = false;
    };
    std::vector<InputFrame> input_frames_;
    std::vector<ResourceStorage> storage_;        // one per resource
    std::map<std::string, RawBuffer> constants_;  // structs passed by pointer
    cl::Sampler sampler_;
    Buffer<ClviewWatchList> watch_list_;
    PixelConverter converter_;
    std::optional<SampleAccumulator> accumulator_;  // for a progressive kernel

    bool needs_reset_ = true;
    bool is_first_round_ = false;  // since the last reset
    bool is_in_round_ = false;
    size_t pass_index_ = 0;
    size_t iteration_ = 0;
    int round_count_ = 0;
    double elapsed_seconds_ = 0;
    double round_seconds_ = 0;
};

}  // namespace clview::detail

#include "job/user_kernel_sequence.h"

#include <fmt/core.h>

#include "core/hash.h"
#include "core/numbered_files.h"
#include "io/video/ffmpeg.h"
#include "io/video/frame_sink.h"
#include "job/render_job.h"
#include "process/fields.h"
#include "user_kernel/parse/user_kernel.h"

namespace clview::detail {
namespace {

// Returns false if it was stopped before reaching the sample count or the time limit.
bool render_user_kernel_frame(Engine& engine, const std::stop_token& stop_token) {
    RenderSettings render = engine.get_settings().render;
    render.noise = 0;  // a user kernel has no film to estimate it from
    const StopCriteria criteria = get_stop_criteria(render);
    engine.restart(RenderRegion::make_full_frame(render.get_image_size(), criteria.samples));
    const Stopwatch stopwatch;
    while (!engine.is_finished() &&
           !criteria.is_time_limit_reached(stopwatch.get_elapsed_seconds(), engine.get_sample_count())) {
        if (stop_token.stop_requested()) return false;
        engine.render_step(RenderJob::step_seconds);
    }
    return true;
}

class UserKernelSequence final : public FrameSequence {
public:
    UserKernelSequence(Engine& engine, UserKernelRenderer& renderer, FrameRange range, fs::path output,
                       UserKernelOutputs outputs, LogCallback log)
        : engine_{engine},
          renderer_{renderer},
          output_{std::move(output)},
          outputs_{std::move(outputs)},
          range_{range},
          converter_{engine.get_context()},
          stream_options_{make_stream_options()},
          job_hash_{compute_job_hash()},
          checkpoint_{open_checkpoint(output_, range.first, range.last.value_or(0), std::move(log))} {
        if (!output_.empty()) sink_.emplace(output_, FrameSinkOptions{stream_options_, get_raw_format()});
    }

    [[nodiscard]] FrameRange get_range() const override { return range_; }
    [[nodiscard]] bool is_resumable() const override { return !job_hash_.empty(); }

    bool seek_to_frame(int frame) override {
        return frame == range_.first || renderer_.advance_frame(1 / stream_options_.frames_per_second);
    }

    // The last frame is always rendered, because write_user_kernel_results() reads its output.
    bool restore_frame(int frame) override {
        return is_resumable() && !has_rendered_frame_ && frame < range_.last &&
               checkpoint_.has_frame(frame, job_hash_, make_numbered_path(output_, frame));
    }

    std::optional<Status> render_frame(int frame, const JobCallbacks& callbacks) override {
        if (!render_user_kernel_frame(engine_, callbacks.stop_token)) return std::nullopt;
        if (sink_) {
            const DeviceFrame pixels = convert_frame(sink_->get_format());
            HostFrame& host_frame = sink_->acquire_frame(pixels.size);
            pixels.pixels.read_bytes(host_frame.bytes.data(), host_frame.bytes.size(), 0, true);
            if (const FrameSource* video = find_video_input())
                host_frame.timestamp_microseconds = video->get_frame()->timestamp_microseconds;
            sink_->submit_frame(frame);
        }
        // submit_frame() returns once the previous frame is on disk.
        if (is_resumable() && has_rendered_frame_)
            checkpoint_.save_frame(frame - 1, job_hash_, make_numbered_path(output_, frame - 1));
        has_rendered_frame_ = true;
        callbacks.progress(1);
        return engine_.get_status();
    }

    void finish(bool is_complete) override {
        if (is_complete && sink_) sink_->finish();
        sink_.reset();
        if (is_complete && is_resumable()) checkpoint_.remove();
    }

private:
    [[nodiscard]] PixelFormat get_raw_format() const {
        const std::string& input = renderer_.get_workbench().get_settings().raw_layout;
        return outputs_.raw_format.value_or(input.empty() ? display_rgba : parse_raw_layout(input).format);
    }

    // Formats of up to 8 bits per channel get the display transform; deeper formats get the kernel's output unchanged.
    DeviceFrame convert_frame(const PixelFormat& format) {
        const FilmSettings& film = engine_.get_settings().film;
        const bool is_identity_transform = film.exposure == 0 && film.tone_map == ToneMap::none && film.gamma == 0 &&
                                           (!film.opaque || format.channels < 4 || is_video_file(output_));
        const std::optional<DeviceFrame> raw_frame = renderer_.get_workbench().get_unmodified_output();
        if (raw_frame && (format.bits > 8 || (is_identity_transform && !raw_frame->format.is_float)))
            return converter_.convert_to_format(*raw_frame, format);

        const DeviceImage image = engine_.resolve_device_image();
        if (format.bits > 8) return converter_.convert_to_format({image.size, linear_rgba, image.linear}, format);
        if (bytes_.size() != image.size.get_area()) bytes_ = {engine_.get_context(), "frames", image.size.get_area()};
        image.display_transform.to_bytes(image.linear, image.size, film, bytes_);
        return converter_.convert_to_format({image.size, display_rgba, bytes_}, format);
    }

    // Returns "" unless the frames are numbered files that depend only on the kernel's source and the values.
    [[nodiscard]] std::string compute_job_hash() const {
        const UserKernel& user_kernel = renderer_.get_user_kernel();
        if (make_numbered_path(output_, 0).empty() || !range_.last ||
            engine_.get_settings().render.checkpoint_seconds == 0 || !outputs_.saved_buffers.empty() ||
            user_kernel.is_stateful || user_kernel.get_input_count() > 0 ||
            user_kernel.has_argument(ArgumentRole::scene) || engine_.get_scene_info().inputs.files.size() > 1)
            return "";
        Fields parts{user_kernel.name};
        for (const auto& [key, value] : engine_.get_values()) {
            if (key.starts_with(buffer_key_prefix)) return "";
            parts.insert(parts.end(), {key, value});
        }
        for (const fs::path& file : user_kernel.watched_files)
            if (std::error_code ignored; fs::is_regular_file(file, ignored)) parts.push_back(read_file(file));
        return compute_content_hash(pack_fields(parts));
    }

    // The first input that is a video, or nullptr.
    [[nodiscard]] const FrameSource* find_video_input() const {
        for (const auto& input : renderer_.get_workbench().get_loaded_kernel().inputs)
            if (input->get_video_info()) return input.get();
        return nullptr;
    }

    [[nodiscard]] StreamOptions make_stream_options() const {
        StreamOptions options{renderer_.get_frames_per_second(), renderer_.get_output_properties()};
        const FrameSource* const video = find_video_input();
        if (video == nullptr) return options;
        options.source = video->get_video_info();
        if (video->get_frames_per_second() == options.frames_per_second)
            options.source_timing = range_.first == 0 && !range_.last ? SourceTiming::whole : SourceTiming::range;
        return options;
    }

    Engine& engine_;
    UserKernelRenderer& renderer_;
    fs::path output_;
    UserKernelOutputs outputs_;
    FrameRange range_;
    PixelConverter converter_;
    StreamOptions stream_options_;
    std::string job_hash_;
    Checkpoint checkpoint_;
    Buffer<glm::u8vec4> bytes_;
    std::optional<FrameSink> sink_;
    bool has_rendered_frame_ = false;
};

}  // namespace

FrameRange prepare_user_kernel_frames(Engine& engine, UserKernelRenderer& renderer, const fs::path& output,
                                      const UserKernelOutputs& outputs, const JobCallbacks& callbacks) {
    FrameRange range = parse_frame_range(engine.get_settings().render.frames);
    const bool is_still = !output.empty() && !is_frame_sink(output);
    if (!range.last && (is_still || !renderer.get_workbench().has_stream())) {
        if (is_frame_sink(output) && renderer.get_user_kernel().is_animated())
            throw UsageError{fmt::format("{} has no last frame.", renderer.get_user_kernel().name),
                             Hint{"Give --frames FIRST:LAST."}};
        range.last = range.first;
    }
    if (is_still) check_single_frame(output, range.last.value_or(range.first) - range.first + 1);
    for (const auto& saved : outputs.saved_buffers) renderer.get_user_kernel().get_resource_index(saved.first);
    renderer.get_workbench().clock.time_step = 1 / renderer.get_frames_per_second();

    for (int frame = 0; frame < range.first && !callbacks.stop_token.stop_requested(); ++frame) {
        if (renderer.get_user_kernel().is_stateful) render_user_kernel_frame(engine, callbacks.stop_token);
        if (!renderer.advance_frame(1 / renderer.get_frames_per_second()))
            throw Error{fmt::format("The input ends with frame {}, before frame {}.", frame, range.first)};
        callbacks.progress(1.0 * frame / range.first);
    }
    return range;
}

std::unique_ptr<FrameSequence> make_user_kernel_sequence(Engine& engine, UserKernelRenderer& renderer, FrameRange range,
                                                         const fs::path& output, const UserKernelOutputs& outputs,
                                                         const LogCallback& log) {
    return std::make_unique<UserKernelSequence>(engine, renderer, range, output, outputs, log);
}

void write_user_kernel_results(UserKernelRenderer& renderer, const UserKernelOutputs& outputs, const LogCallback& log) {
    Workbench& workbench = renderer.get_workbench();
    for (const auto& [name, path] : outputs.saved_buffers)
        save_array(path, workbench.get_runner().get_storage(name).read_array(),
                   workbench.get_user_kernel().resources[workbench.get_user_kernel().get_resource_index(name)].element);
    for (const std::string& line : workbench.collect_readouts()) log(line);
}

}  // namespace clview::detail

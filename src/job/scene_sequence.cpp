#include "job/scene_sequence.h"

#include <cstring>
#include <future>

#include <fmt/core.h>

#include "core/numbered_files.h"
#include "io/video/frame_sink.h"
#include "io/video/video_format.h"
#include "job/checkpoint_migration.h"
#include "job/engine_factory.h"
#include "job/render_job.h"
#include "job/scene_frames.h"

namespace clview::detail {
namespace {

SceneFrames make_animated_frames(const Engine& engine) {
    SceneFrames frames{engine};
    if (!frames.is_animated())
        throw UsageError{"The scene has no animation, so it has no frames.",
                         Hint{"Add --turntable SECONDS, or write a single image."}};
    return frames;
}

void apply_frame_values(Engine& engine, const SceneFrames& frames, int frame, const LogCallback& log) {
    engine.set_values(frames.get_frame_values(frame));
    wait_for_engine(engine, log);
}

bool can_store_alpha(const fs::path& stream) {
    const VideoFormat* format = find_video_format(stream);
    return format == nullptr || format->codec.color_encoding == ColorEncoding::palette ||
           format->alpha_codec.pixel_format != format->codec.pixel_format;
}

Interval get_shard_frames(const SceneFrames& frames, Shard shard) {
    return shard.get_subrange({frames.get_first_frame(), frames.get_last_frame() + 1});
}

// Writes each frame and records it in the checkpoint while the next one renders.
class SceneSequence final : public FrameSequence {
public:
    SceneSequence(Engine& engine, fs::path output, Shard shard, bool is_orbit, LogCallback log)
        : engine_{engine},
          output_{std::move(output)},
          log_{std::move(log)},
          frames_{make_animated_frames(engine)},
          range_{get_shard_frames(frames_, shard)},
          checkpoint_{open_checkpoint(output_, range_.first, range_.end - 1, log_)},
          is_resumable_{output_ != "-" && engine.get_settings().render.checkpoint_seconds > 0} {
        checkpoint_.link_finished_frames(output_);
        format_1_frames_ =
            apply_format_1_view(engine, checkpoint_, {.frame_pattern = output_, .is_orbit = is_orbit}, log_);
        frames_ = SceneFrames{engine};  // the migration may have changed the camera
        // Numbered images are written like stills, with their AOVs and views.
        if (!make_numbered_path(output_, 0).empty()) return;
        const StreamOptions options{frames_.get_frame_rate(),
                                    {.has_alpha = engine.get_settings().trace.backdrop == Backdrop::transparent}};
        stream_.emplace(output_, FrameSinkOptions{options});
    }

    [[nodiscard]] FrameRange get_range() const override { return {range_.first, range_.end - 1}; }
    [[nodiscard]] bool is_resumable() const override { return is_resumable_; }

    bool seek_to_frame(int frame) override {
        apply_frame_values(engine_, frames_, frame, log_);
        return true;
    }

    bool restore_frame(int frame) override {
        if (!is_resumable_) return false;
        checkpoint_.set_frame(frame);
        fingerprint_ = checkpoint_.describe_frame(engine_);
        const auto match = [&](const FrameRecord& record, const fs::path& image) {
            return record.fingerprint.format == 1
                       ? match_format_1_frame(engine_, fingerprint_, format_1_frames_, frame, image)
                       : match_frame(record.fingerprint, fingerprint_);
        };
        const std::optional<fs::path> image =
            checkpoint_.find_frame(stream_ ? fs::path{} : get_frame_path(frame), match);
        if (!image) return false;
        if (stream_) send_to_stream(read_byte_image(*image), frame);
        return true;
    }

    std::optional<Status> render_frame(int frame, const JobCallbacks& callbacks) override {
        RenderJob job{engine_, get_frame_path(frame), {.checkpoint = is_resumable_ ? &checkpoint_ : nullptr}};
        if (job.get_resumed_samples() > 0)
            log_(fmt::format("Resuming frame {} from {}, at {} samples.", frame, checkpoint_.get_directory().string(),
                             job.get_resumed_samples()));
        job.run(callbacks);
        if (!job.is_complete()) return std::nullopt;
        if (stream_)
            write_stream_frame(std::move(job.get_image().bytes), frame);
        else
            write_numbered_file(job, frame);
        return job.get_status();
    }

    void finish(bool is_complete) override {
        wait_for_pending_write();
        if (!is_complete) return;
        if (stream_) stream_->finish();
        checkpoint_.remove();
    }

private:
    [[nodiscard]] fs::path get_frame_path(int frame) const {
        return stream_ ? output_ : make_numbered_path(output_, frame);
    }

    void wait_for_pending_write() {
        if (pending_write_.valid()) pending_write_.get();
    }

    void send_to_stream(const ByteImage& image, int frame) {
        std::string& bytes = stream_->acquire_frame(image.size).bytes;
        std::memcpy(bytes.data(), image.pixels.data(), bytes.size());
        stream_->submit_frame(frame);
    }

    void write_stream_frame(ByteImage image, int frame) {
        if (!can_store_alpha(output_)) composite_over_white(image);
        send_to_stream(image, frame);
        // A frame that rendered faster than the previous one was stored is not worth checkpointing.
        const bool is_busy =
            pending_write_.valid() && pending_write_.wait_for(std::chrono::seconds{0}) != std::future_status::ready;
        if (!is_resumable_ || is_busy) return;
        wait_for_pending_write();
        pending_write_ =
            std::async(std::launch::async, checkpoint_.make_frame_saver(fingerprint_, {}, std::move(image)));
    }

    void write_numbered_file(RenderJob& job, int frame) {
        wait_for_pending_write();
        std::function<void()> save =
            is_resumable_ ? checkpoint_.make_frame_saver(fingerprint_, get_frame_path(frame)) : nullptr;
        std::function<void()> task = [write = job.make_output_writer(), save = std::move(save)] {
            write();
            if (save) save();
        };
        pending_write_ = std::async(std::launch::async, std::move(task));
    }

    Engine& engine_;
    fs::path output_;
    LogCallback log_;
    SceneFrames frames_;
    Interval range_;
    Checkpoint checkpoint_;
    bool is_resumable_;
    Format1Frames format_1_frames_;
    Fingerprint fingerprint_;  // of the current frame, with all settings
    std::optional<FrameSink> stream_;
    std::future<void> pending_write_;
};

}  // namespace

void seek_to_still_frame(Engine& engine, const fs::path& output, bool is_orbit, const LogCallback& log) {
    const RenderSettings& render = engine.get_settings().render;
    std::optional<int> frame;
    if (!render.frames.empty() || render.turntable_seconds > 0) {
        const SceneFrames frames = make_animated_frames(engine);
        check_single_frame(output, frames.get_last_frame() - frames.get_first_frame() + 1);
        frame = frames.get_first_frame();
    }
    Checkpoint checkpoint = open_checkpoint(output, log);
    apply_format_1_view(engine, checkpoint, {.still_frame = frame, .is_orbit = is_orbit}, log);
    if (frame) apply_frame_values(engine, SceneFrames{engine}, *frame, log);
}

std::unique_ptr<FrameSequence> make_scene_sequence(Engine& engine, const fs::path& output, Shard shard, bool is_orbit,
                                                   const LogCallback& log) {
    return std::make_unique<SceneSequence>(engine, output, shard, is_orbit, log);
}

}  // namespace clview::detail

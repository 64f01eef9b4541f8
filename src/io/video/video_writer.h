#pragma once

#include <cstdint>
#include <optional>

#include "core/atomic_file.h"
#include "io/video/ffmpeg.h"
#include "io/video/pixel_format.h"
#include "io/video/video_format.h"
#include "io/video/video_info.h"

namespace clview::detail {

// How the frames of an output correspond to those of the input video.
enum class SourceTiming {
    ignored,  // the frames are evenly spaced
    range,    // the frames carry the input's timestamps; the output starts at the first
    whole,    // the frames carry the input's timestamps, and its audio is kept in sync
};

struct StreamOptions {
    double frames_per_second = 30;
    MediaProperties properties;
    std::optional<VideoInfo> source;  // the input video, whose colour tags are kept
    SourceTiming source_timing = SourceTiming::ignored;
};

// Encodes frames by the extension of `path`. The file appears, or is replaced, only in finish().
class VideoWriter {
public:
    VideoWriter(const fs::path& path, StreamOptions options);

    // RGBA of 8 or 16 bits.
    [[nodiscard]] const PixelFormat& get_frame_format() const { return frame_format_; }

    // Blocks SIGPIPE on the calling thread.
    void write_frame(const HostFrame& frame);

    // Requires at least one frame.
    void finish();

private:
    [[nodiscard]] bool keeps_audio() const;
    [[nodiscard]] std::string make_video_filters(Size size) const;
    void add_audio_options(FfmpegCommand& command) const;
    void start_encoder(const HostFrame& first_frame);
    void send_bytes(std::string_view bytes);

    fs::path path_;
    StreamOptions options_;
    const VideoFormat* format_;
    const VideoCodec* codec_;
    PixelFormat frame_format_;
    std::int64_t first_timestamp_microseconds_ = 0;
    std::int64_t next_timestamp_microseconds_ = 0;  // the earliest allowed, relative to the first
    AtomicFile file_;
    std::optional<FfmpegProcess> encoder_;
};

}  // namespace clview::detail

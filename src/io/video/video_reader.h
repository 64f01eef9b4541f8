#pragma once

#include <cstdint>
#include <optional>

#include "io/video/ffmpeg.h"
#include "io/video/pixel_format.h"
#include "io/video/video_info.h"

namespace clview::detail {

// Decodes every frame once, as RGBA with a timestamp. HDR and wide-gamut video is converted to linear floats.
class VideoReader {
public:
    explicit VideoReader(VideoInfo info);

    // Returns false at the end of the video.
    bool read_frame(HostFrame& frame);

private:
    std::int64_t read_timestamp();

    VideoInfo info_;
    PixelFormat decoded_format_;
    std::optional<ColorTransform> color_transform_;
    HostFrame decoded_frame_;  // the input of color_transform_
    FileDescriptor timestamp_socket_;
    std::optional<FfmpegProcess> decoder_;
};

}  // namespace clview::detail

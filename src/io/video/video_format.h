// The container and codec settings of each video file extension.
#pragma once

#include <string_view>

#include "core/file.h"

namespace clview::detail {

enum class ColorEncoding {
    rgb,
    palette,
    tagged_yuv,
    untagged_yuv,  // the matrix is the one that players assume for the size
    bt601_yuv,
};

// Lists are separated by spaces.
struct VideoCodec {
    std::string_view options;  // for ffmpeg; {} stands for a bit rate that suits the size and the frame rate
    ColorEncoding color_encoding = ColorEncoding::tagged_yuv;
    std::string_view pixel_format = "yuv420p";
    std::string_view high_depth_pixel_format = pixel_format;
    bool requires_even_size = false;
};

struct VideoFormat {
    std::string_view extensions;
    std::string_view muxer;
    VideoCodec codec;
    VideoCodec alpha_codec = codec;
    bool has_constant_frame_rate = false;
    std::string_view audio_encoder;        // with its options; empty if the format has no audio
    std::string_view copied_audio_codecs;  // copied without re-encoding
    bool has_single_audio_stream = false;
};

// Looks up the extension of `path`. Returns nullptr if it is not a video extension.
const VideoFormat* find_video_format(const fs::path& path);

}  // namespace clview::detail

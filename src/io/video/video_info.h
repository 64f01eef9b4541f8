// The properties of a video file, from ffprobe.
#pragma once

#include <string>
#include <vector>

#include "core/file.h"
#include "io/image/color_space.h"
#include "io/video/media_properties.h"

namespace clview::detail {

// With ffmpeg's names. The defaults describe sRGB in Y'CbCr.
struct VideoColorTags {
    std::string matrix = "bt709";
    std::string primaries = "bt709";
    std::string transfer = "iec61966-2-1";
};

struct AudioStream {
    int index = 0;  // among all streams of the file
    std::string codec;
};

struct VideoInfo {
    fs::path path;
    int stream_index = 0;
    std::string decoder;  // empty for ffmpeg's default
    Size size;            // after rotation
    double frames_per_second = 0;
    double time_base_seconds = 0;
    MediaProperties properties;  // has_alpha is false for paletted video, whose pixel format does not indicate it
    std::string matrix;          // of the stored Y'CbCr, as the scale filter's in_color_matrix
    ColorSpace color_space;      // of the decoded RGB
    VideoColorTags output_tags;  // describe the frames that VideoReader returns
    std::vector<AudioStream> audio_streams;
};

VideoInfo probe_video(const fs::path& path);

// The matrix that players assume for a video without tags: BT.709 for HD sizes, otherwise BT.601.
std::string guess_color_matrix(Size size);

}  // namespace clview::detail

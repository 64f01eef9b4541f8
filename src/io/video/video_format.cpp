#include "io/video/video_format.h"

#include <algorithm>
#include <array>

#include "core/text.h"

namespace clview::detail {
namespace {

constexpr VideoCodec ffv1_codec{"-c:v ffv1 -level 3", ColorEncoding::rgb, "bgr0", "gbrp16le"};
constexpr VideoCodec ffv1_alpha_codec{ffv1_codec.options, ColorEncoding::rgb, "bgra", "gbrap16le"};
constexpr VideoCodec h264_codec{
    .options = "-c:v libx264 -crf 18", .high_depth_pixel_format = "yuv420p10le", .requires_even_size = true};
constexpr VideoCodec prores_alpha_codec{.options = "-c:v prores_ks -profile:v 4444", .pixel_format = "yuva444p10le"};
// By default VP9's encoder takes twice the time, for a slightly smaller file.
constexpr VideoCodec vp9_codec{.options = "-c:v libvpx-vp9 -crf 24 -b:v 0 -row-mt 1 -cpu-used 4",
                               .high_depth_pixel_format = "yuv420p10le"};
constexpr VideoCodec vp9_alpha_codec{.options = vp9_codec.options, .pixel_format = "yuva420p"};

constexpr std::array video_formats{
    VideoFormat{.extensions = ".mp4 .m4v",
                .muxer = "mp4",
                .codec = h264_codec,
                .audio_encoder = "aac",
                .copied_audio_codecs = "aac mp3 ac3 eac3 alac"},
    VideoFormat{.extensions = ".mov",
                .muxer = "mov",
                .codec = h264_codec,
                .alpha_codec = prores_alpha_codec,
                .audio_encoder = "aac",
                .copied_audio_codecs = "aac mp3 ac3 eac3 alac pcm_s16le pcm_s16be pcm_s24le pcm_s24be"},
    VideoFormat{.extensions = ".mkv",
                .muxer = "matroska",
                .codec = ffv1_codec,
                .alpha_codec = ffv1_alpha_codec,
                .audio_encoder = "flac",
                .copied_audio_codecs = "aac mp2 mp3 ac3 eac3 dts truehd alac flac opus vorbis pcm_f32le"},
    VideoFormat{.extensions = ".nut",
                .muxer = "nut",
                .codec = ffv1_codec,
                .alpha_codec = ffv1_alpha_codec,
                .audio_encoder = "pcm_s24le",
                .copied_audio_codecs = "pcm_s16le pcm_f32le"},
    VideoFormat{.extensions = ".avi",
                .muxer = "avi",
                .codec = ffv1_codec,
                .alpha_codec = ffv1_alpha_codec,
                .has_constant_frame_rate = true,
                .audio_encoder = "pcm_s16le"},
    VideoFormat{.extensions = ".webm",
                .muxer = "webm",
                .codec = vp9_codec,
                .alpha_codec = vp9_alpha_codec,
                .audio_encoder = "libopus",
                .copied_audio_codecs = "opus vorbis"},
    VideoFormat{.extensions = ".ts .mts",
                .muxer = "mpegts",
                .codec = h264_codec,
                .audio_encoder = "aac",
                .copied_audio_codecs = "aac mp2 mp3 ac3 eac3"},
    VideoFormat{.extensions = ".flv",
                .muxer = "flv",
                .codec = {.options = h264_codec.options, .requires_even_size = true},
                .audio_encoder = "aac",
                .copied_audio_codecs = "aac",
                .has_single_audio_stream = true},
    VideoFormat{.extensions = ".mpg .mpeg",
                .muxer = "vob",
                .codec = {"-c:v mpeg2video -q:v 2"},
                .has_constant_frame_rate = true,
                .audio_encoder = "mp2"},
    // The default encoder is Theora or VP8, depending on how ffmpeg was built.
    VideoFormat{.extensions = ".ogv",
                .muxer = "ogv",
                .codec = {"-b:v {}", ColorEncoding::bt601_yuv},
                .has_constant_frame_rate = true,
                .audio_encoder = "libvorbis"},
    VideoFormat{.extensions = ".wmv",
                .muxer = "asf",
                .codec = {.options = "-q:v 2", .color_encoding = ColorEncoding::untagged_yuv},
                .has_constant_frame_rate = true,
                .audio_encoder = "wmav2 -ac 2 -ar 44100"},
    VideoFormat{.extensions = ".y4m",
                .muxer = "yuv4mpegpipe",
                .codec = {"-strict unofficial", ColorEncoding::untagged_yuv, "yuv420p", "yuv420p16le"},
                .has_constant_frame_rate = true},
    VideoFormat{.extensions = ".gif",
                .muxer = "gif",
                .codec = {"", ColorEncoding::palette, "rgb24"},
                .alpha_codec = {"", ColorEncoding::palette, "bgra"}},
};

}  // namespace

const VideoFormat* find_video_format(const fs::path& path) {
    const std::string extension = get_lower_extension(path);
    for (const VideoFormat& format : video_formats)
        if (std::ranges::contains(split_text(format.extensions, " "), extension)) return &format;
    return nullptr;
}

}  // namespace clview::detail

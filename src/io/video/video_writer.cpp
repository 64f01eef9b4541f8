#include "io/video/video_writer.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <system_error>

#include <fmt/core.h>

#include "core/error.h"
#include "core/text.h"
#include "io/video/matroska_stream.h"
#include "io/video/raw_frames.h"

namespace clview::detail {
namespace {

// Float input is stored with 16 bits only losslessly, since fewer players support the lossy codecs' 10-bit profiles.
bool uses_high_depth(const VideoCodec& codec, SampleType sample_type) {
    if (sample_type == SampleType::floating_point) return codec.color_encoding == ColorEncoding::rgb;
    return sample_type == SampleType::uint16 && codec.color_encoding != ColorEncoding::palette;
}

// Repeats the last column or row of a frame with an odd width or height.
std::string make_padding_filters(Size size) {
    const int right = size.width % 2;
    const int bottom = size.height % 2;
    if (right == 0 && bottom == 0) return "";
    return fmt::format("format=gbrp16le,pad={}:{},fillborders=right={}:bottom={}:mode=smear,", size.width + right,
                       size.height + bottom, right, bottom);
}

}  // namespace

VideoWriter::VideoWriter(const fs::path& path, StreamOptions options)
    : path_{path},
      options_{std::move(options)},
      format_{find_video_format(path)},
      codec_{options_.properties.has_alpha ? &format_->alpha_codec : &format_->codec},
      frame_format_{.bits = uses_high_depth(*codec_, options_.properties.sample_type) ? 16 : 8},
      file_{path} {}

bool VideoWriter::keeps_audio() const {
    return options_.source_timing == SourceTiming::whole && !options_.source->audio_streams.empty() &&
           !format_->audio_encoder.empty();
}

std::string VideoWriter::make_video_filters(Size size) const {
    std::string filters;
    if (format_->has_constant_frame_rate) filters += fmt::format("fps={}:start_time=0,", options_.frames_per_second);
    if (codec_->requires_even_size) filters += make_padding_filters(size);
    filters += fmt::format("setsar={}:max=65535,", options_.properties.pixel_aspect_ratio);
    const std::string_view pixel_format =
        frame_format_.bits == 8 ? codec_->pixel_format : codec_->high_depth_pixel_format;
    // One palette per frame, since a global one would hold every frame in memory.
    if (codec_->color_encoding == ColorEncoding::palette)
        return fmt::format("{}format={},split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1", filters,
                           pixel_format);

    VideoColorTags tags = options_.source ? options_.source->output_tags : VideoColorTags{};
    if (codec_->color_encoding == ColorEncoding::untagged_yuv) tags.matrix = guess_color_matrix(size);
    if (codec_->color_encoding == ColorEncoding::bt601_yuv) tags.matrix = "bt470bg";
    const bool is_rgb = codec_->color_encoding == ColorEncoding::rgb;
    // Without full_chroma_inp, ffmpeg 5.1 computes wrong chroma for the last column of an odd width.
    if (!is_rgb)
        filters += fmt::format("scale=out_color_matrix={}:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_inp,",
                               tags.matrix);
    // The encoder takes its tags from the frames; ffmpeg 9 overrides the output options for them.
    return fmt::format("{}format={},setparams=colorspace={}:range={}:color_primaries={}:color_trc={}", filters,
                       pixel_format, is_rgb ? "gbr" : tags.matrix, is_rgb ? "pc" : "tv", tags.primaries, tags.transfer);
}

void VideoWriter::add_audio_options(FfmpegCommand& command) const {
    int output_index = 0;
    for (const AudioStream& stream : options_.source->audio_streams) {
        command.add_arguments(fmt::format("-map 1:{} -c:a:{}", stream.index, output_index));
        if (std::ranges::contains(split_text(format_->copied_audio_codecs, " "), stream.codec)) {
            command.add_arguments("copy");
        } else {
            // Silence fills the gaps in the timestamps, which not every container can represent. The encoders accept
            // these channel layouts, but not their variants such as 5.1(side).
            command.add_arguments(
                fmt::format("{} -filter:a:{} aresample=async=1:first_pts=0,aformat=channel_layouts=mono|stereo|5.1|7.1",
                            format_->audio_encoder, output_index));
        }
        if (format_->has_single_audio_stream) break;
        ++output_index;
    }
}

void VideoWriter::start_encoder(const HostFrame& first_frame) {
    const Size size = first_frame.size;
    const bool has_timestamps = options_.source_timing != SourceTiming::ignored;
    const bool reads_source = options_.source_timing == SourceTiming::whole;
    first_timestamp_microseconds_ = first_frame.timestamp_microseconds;

    FfmpegCommand command{"ffmpeg -v error -y"};
    if (keeps_audio()) command.add_arguments(fmt::format("-itsoffset {}us", first_timestamp_microseconds_));
    if (has_timestamps)
        command.add_arguments("-f matroska -i pipe:0");
    else
        command.add_arguments(fmt::format("-f rawvideo -pix_fmt {} -s {}x{} -framerate {} -i pipe:0",
                                          frame_format_.bits == 8 ? "rgba" : "rgba64le", size.width, size.height,
                                          options_.frames_per_second));
    if (reads_source) {
        command.add_input_file(options_.source->path);
        command.add_arguments("-map_metadata 1");
    }
    command.add_arguments("-map 0:v -vf " + make_video_filters(size));
    command.add_arguments(format_->has_constant_frame_rate ? "-fps_mode cfr" : "-fps_mode passthrough");
    if (has_timestamps && !format_->has_constant_frame_rate)
        command.add_arguments(fmt::format("-enc_time_base:v {}", options_.source->time_base_seconds));
    constexpr double bits_per_pixel = 0.5;
    const double bit_rate = bits_per_pixel * static_cast<double>(size.get_area()) * options_.frames_per_second;
    command.add_arguments(fmt::format(fmt::runtime(codec_->options), std::llround(std::clamp(bit_rate, 1e6, 1e8))));
    if (keeps_audio()) add_audio_options(command);
    command.add_arguments(fmt::format("-f {}", format_->muxer));
    command.add_output_file(file_.get_child_path());
    if (keeps_audio()) command.add_null_output(*options_.source, 1);

    encoder_.emplace(command, STDIN_FILENO, "Cannot write " + path_.string());
    if (has_timestamps) send_bytes(encode_matroska_header(size, frame_format_, options_.frames_per_second));
}

void VideoWriter::send_bytes(std::string_view bytes) {
    const int error_number = write_raw_bytes(encoder_->get_socket(), bytes);
    if (error_number == 0) return;
    encoder_->finish();
    throw Error{fmt::format("Cannot write {}: {}.", path_.string(), std::generic_category().message(error_number))};
}

void VideoWriter::write_frame(const HostFrame& frame) {
    if (!encoder_) start_encoder(frame);
    if (options_.source_timing != SourceTiming::ignored) {
        // A damaged input can repeat timestamps, which encoders refuse.
        const std::int64_t timestamp =
            std::max(frame.timestamp_microseconds - first_timestamp_microseconds_, next_timestamp_microseconds_);
        next_timestamp_microseconds_ =
            timestamp + std::max<std::int64_t>(std::llround(1e6 * options_.source->time_base_seconds) - 1, 1000);
        send_bytes(encode_matroska_frame_header(timestamp, frame.bytes.size()));
    }
    send_bytes(frame.bytes);
}

void VideoWriter::finish() {
    encoder_->finish();
    file_.commit();
}

}  // namespace clview::detail

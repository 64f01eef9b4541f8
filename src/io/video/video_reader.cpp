#include "io/video/video_reader.h"

#include <unistd.h>

#include <cstdlib>
#include <span>

#include <fmt/core.h>

#include "core/error.h"
#include "io/video/raw_frames.h"
#include "process/channel.h"

namespace clview::detail {
namespace {

constexpr int timestamp_descriptor = 3;

FfmpegCommand make_decode_command(const VideoInfo& info, const PixelFormat& format) {
    FfmpegCommand command{"ffmpeg -v error -nostdin"};
    if (!info.decoder.empty()) command.add_arguments(fmt::format("-c:{} {}", info.stream_index, info.decoder));
    command.add_input_file(info.path);
    // The metadata filter prints a frame's timestamp, if the frame has an entry, before it passes the frame on.
    command.add_arguments(fmt::format(
        R"(-map 0:{} -vf settb=1/1000000,metadata=add:key=k:value=1,metadata=print:key=k:direct=1:file=pipe\\:{},)"
        "scale={}:{}:in_color_matrix={}:flags=bicubic+accurate_rnd+full_chroma_int -fps_mode passthrough "
        "-enc_time_base 1/1000000 -f rawvideo -pix_fmt {} pipe:1",
        info.stream_index, timestamp_descriptor, info.size.width, info.size.height, info.matrix,
        format.bits == 8 ? "rgba" : "rgba64le"));
    command.add_null_output(info, 0);
    return command;
}

}  // namespace

VideoReader::VideoReader(VideoInfo info) : info_{std::move(info)} {
    if (!info_.color_space.is_srgb()) color_transform_.emplace(info_.color_space, 16);
    if (color_transform_ || info_.properties.sample_type != SampleType::uint8) decoded_format_.bits = 16;
    auto [parent_end, child_end] = make_socket_pair();
    decoder_.emplace(make_decode_command(info_, decoded_format_), STDOUT_FILENO, "Cannot read " + info_.path.string(),
                     Redirect{child_end.get(), timestamp_descriptor});
    timestamp_socket_ = std::move(parent_end);
}

// A record is "frame:0 pts:40000 pts_time:0.04\nk=1\n".
std::int64_t VideoReader::read_timestamp() {
    std::string record;
    while (!record.ends_with("k=1\n")) {
        char character = 0;
        if (read_fully(timestamp_socket_.get(), {&character, 1}) == 0)
            throw Error{fmt::format("Cannot read {}: ffmpeg gave no timestamp for a frame.", info_.path.string())};
        record += character;
    }
    constexpr std::string_view key = "pts:";
    return std::strtoll(&record.at(record.find(key) + key.size()), nullptr, 10);
}

bool VideoReader::read_frame(HostFrame& frame) {
    if (!read_raw_frame(decoder_->get_socket(), {info_.size, decoded_format_}, info_.path.string(),
                        color_transform_ ? decoded_frame_ : frame)) {
        decoder_->finish();
        return false;
    }
    frame.timestamp_microseconds = read_timestamp();
    if (!color_transform_) return true;
    frame.size = info_.size;
    frame.format = linear_rgba;
    frame.bytes.resize(linear_rgba.get_frame_bytes(frame.size));
    color_transform_->convert_pixels(
        std::span{reinterpret_cast<const glm::u16vec4*>(decoded_frame_.bytes.data()), frame.size.get_area()},
        std::span{reinterpret_cast<glm::vec4*>(frame.bytes.data()), frame.size.get_area()});
    return true;
}

}  // namespace clview::detail

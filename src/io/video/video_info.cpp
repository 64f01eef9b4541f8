#include "io/video/video_info.h"

#include <unistd.h>

#include <cmath>
#include <map>
#include <set>

#include <fmt/core.h>

#include "core/error.h"
#include "core/regex.h"
#include "core/text.h"
#include "io/limits.h"
#include "io/video/ffmpeg.h"
#include "process/channel.h"

namespace clview::detail {
namespace {

// By the last component of the key, in lower case. An entry that ffprobe omits reads as empty.
using StreamEntries = std::map<std::string, std::string>;

// Parses "N", "N/D" or "N:D". Returns 0 for anything else.
double parse_ratio(const std::string& text) {
    char* end = nullptr;
    const double numerator = std::strtod(text.c_str(), &end);
    const double denominator = *end == '/' || *end == ':' ? std::strtod(end + 1, nullptr) : 1;
    return denominator > 0 ? numerator / denominator : 0;
}

// By stream index.
std::map<int, StreamEntries> probe_streams(const fs::path& path) {
    FfmpegCommand command{
        "ffprobe -v error -of flat -show_entries stream=codec_type,codec_name,sample_rate,width,height,pix_fmt,"
        "avg_frame_rate,r_frame_rate,time_base,sample_aspect_ratio,color_space,color_primaries,color_transfer"
        ":stream_side_data=rotation:stream_tags=alpha_mode:stream_disposition=attached_pic"};
    command.add_input_file(path);
    FfmpegProcess run{command, STDOUT_FILENO, "Cannot read " + path.string()};
    std::string output(1 << 20, '\0');
    output.resize(read_fully(run.get_socket(), output));
    run.finish();

    constexpr const char* entry = R"re(streams\.stream\.(\d{1,6})\.(?:[\w.]*\.)?(\w+)="?([^"]*)"?)re";
    std::map<int, StreamEntries> streams;
    for (const std::string_view line : split_text(output, "\n")) {
        const std::string text{line.substr(0, 200)};
        if (const auto match = match_regex(text, entry))
            streams[std::stoi(match->at(1))].emplace(to_lower_case(match->at(2)), match->at(3));
    }
    return streams;
}

// Returns the H.273 code point of ffmpeg's `name`, or 2 (unspecified).
int find_cicp_code(const std::map<std::string, int>& codes, const std::string& name) {
    const auto found = codes.find(name);
    return found == codes.end() ? 2 : found->second;
}

void read_color_entries(StreamEntries& stream, VideoInfo& info) {
    static const std::map<std::string, int> converted_primaries{
        {"bt470m", 4}, {"film", 8}, {"bt2020", 9}, {"smpte431", 11}, {"smpte432", 12}};
    static const std::map<std::string, int> converted_transfers{{"linear", 8}, {"smpte2084", 16}, {"arib-std-b67", 18}};
    static const std::set<std::string> kept_tags{"bt709", "bt470bg", "smpte170m", "smpte240m"};
    const std::string& matrix = stream["color_space"];
    const std::string& primaries = stream["color_primaries"];
    const std::string& transfer = stream["color_transfer"];
    info.color_space = get_cicp_color_space(find_cicp_code(converted_primaries, primaries),
                                            find_cicp_code(converted_transfers, transfer));
    if (kept_tags.contains(matrix)) info.output_tags.matrix = matrix;
    if (kept_tags.contains(primaries)) info.output_tags.primaries = primaries;
    if (kept_tags.contains(transfer) || transfer == "bt470m") info.output_tags.transfer = transfer;
    if (transfer.starts_with("bt2020")) info.output_tags.transfer = "bt709";  // the same curve

    if (kept_tags.contains(matrix) || matrix == "fcc")
        info.matrix = matrix;
    else if (matrix.starts_with("bt2020") || primaries == "bt2020" || info.color_space.is_hdr())
        info.matrix = "bt2020";
    else  // Theora defines only BT.601
        info.matrix = stream["codec_name"] == "theora" ? "bt470bg" : guess_color_matrix(info.size);
}

void read_pixel_format_entries(StreamEntries& stream, VideoInfo& info) {
    constexpr const char* high_depth = "(?!(rgb|bgr)(565|555|444)).*[lb]e";
    constexpr const char* alpha = "(yuva|gbrap|ya|rgba|bgra|argb|abgr|ayuv|vuya|uyva).*";
    const std::string& codec = stream["codec_name"];
    if (match_regex(stream["pix_fmt"], high_depth)) info.properties.sample_type = SampleType::uint16;
    if (info.color_space.is_hdr()) info.properties.sample_type = SampleType::floating_point;
    // ffmpeg's own VP8 and VP9 decoders ignore WebM's alpha plane.
    if (stream["alpha_mode"] == "1" && (codec == "vp8" || codec == "vp9"))
        info.decoder = codec == "vp8" ? "libvpx" : "libvpx-vp9";
    info.properties.has_alpha = !info.decoder.empty() || (codec != "gif" && match_regex(stream["pix_fmt"], alpha));
}

void read_video_entries(StreamEntries& stream, VideoInfo& info) {
    info.size = {static_cast<int>(parse_ratio(stream["width"])), static_cast<int>(parse_ratio(stream["height"]))};
    info.frames_per_second = parse_ratio(stream["avg_frame_rate"]);
    if (info.frames_per_second <= 0) info.frames_per_second = parse_ratio(stream["r_frame_rate"]);
    if (info.frames_per_second <= 0) info.frames_per_second = 25;  // as ffmpeg assumes
    info.time_base_seconds = parse_ratio(stream["time_base"]);
    read_color_entries(stream, info);
    read_pixel_format_entries(stream, info);
    double& aspect_ratio = info.properties.pixel_aspect_ratio;
    if (const double ratio = parse_ratio(stream["sample_aspect_ratio"]); ratio > 0) aspect_ratio = ratio;
    if (std::abs(std::lround(parse_ratio(stream["rotation"]))) % 180 == 90) {  // ffmpeg rotates the frames
        std::swap(info.size.width, info.size.height);
        aspect_ratio = 1 / aspect_ratio;
    }
}

}  // namespace

std::string guess_color_matrix(Size size) { return size.width >= 1280 || size.height > 576 ? "bt709" : "smpte170m"; }

VideoInfo probe_video(const fs::path& path) {
    // The file is opened by both ffprobe and ffmpeg, and again for each loop, so it cannot be a pipe.
    if (std::error_code ignored; fs::exists(path, ignored) && !fs::is_regular_file(path, ignored))
        throw Error{fmt::format("Cannot read {}: it is not a regular file.", path.string()),
                    Hint{"Use --raw to read frames from a pipe."}};
    VideoInfo info{.path = path};
    for (auto& [index, stream] : probe_streams(path)) {
        if (stream["codec_type"] == "audio" && parse_ratio(stream["sample_rate"]) > 0)
            info.audio_streams.push_back({index, stream["codec_name"]});
        if (stream["codec_type"] != "video" || stream["attached_pic"] == "1" || info.size.get_area() > 0) continue;
        info.stream_index = index;
        read_video_entries(stream, info);
    }
    if (info.size.get_area() == 0 || info.size.get_area() > max_image_pixels)
        throw Error{fmt::format("Cannot read {}: the video size is {}; expected a video stream of 1 to {} pixels.",
                                path.string(), to_string(info.size), max_image_pixels)};
    return info;
}

}  // namespace clview::detail

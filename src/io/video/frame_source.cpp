#include "io/video/frame_source.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/core.h>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "core/error.h"
#include "core/file_descriptor.h"
#include "core/numbered_files.h"
#include "core/text.h"
#include "io/image/image_file.h"
#include "io/video/ffmpeg.h"
#include "io/video/video_reader.h"

namespace clview::detail {
namespace {

template <typename Pixel>
void assign_image(HostFrame& frame, const Image<Pixel>& image, const PixelFormat& format) {
    frame.size = image.size;
    frame.format = format;
    frame.bytes.assign(reinterpret_cast<const char*>(image.pixels.data()), image.pixels.size() * sizeof(Pixel));
}

// The result's has_alpha is not set.
MediaProperties read_still(const fs::path& path, HostFrame& frame) {
    ColorImage image = read_color_image(path);
    const MediaProperties properties{.sample_type = image.sample_type,
                                     .has_additive_pixels = image.is_premultiplied,
                                     .pixel_aspect_ratio = image.pixel_aspect_ratio};
    unpremultiply_alpha(image);
    if (const auto* bytes = std::get_if<ByteImage>(&image.pixels))
        assign_image(frame, *bytes, display_rgba);
    else
        assign_image(frame, std::get<FloatImage>(image.pixels), linear_rgba);
    return properties;
}

template <typename Sample>
bool has_alpha_below(const std::string& rgba, Sample opaque) {
    for (size_t offset = 3 * sizeof(Sample); offset < rgba.size(); offset += 4 * sizeof(Sample)) {
        Sample alpha{};
        std::memcpy(&alpha, &rgba[offset], sizeof alpha);
        if (alpha < opaque) return true;
    }
    return false;
}

// False for formats other than those of stills.
bool has_transparent_pixel(const HostFrame& frame) {
    if (frame.format == linear_rgba) return has_alpha_below(frame.bytes, 1.0F);
    return frame.format == display_rgba && has_alpha_below(frame.bytes, u8{255});
}

MediaProperties get_raw_properties(const PixelFormat& format) {
    return {.sample_type = format.is_float   ? SampleType::floating_point
                           : format.bits > 8 ? SampleType::uint16
                                             : SampleType::uint8,
            .has_alpha = format.channels == 4};
}

FrameSource::Reader make_raw_reader(const fs::path& path, const std::string& raw_layout) {
    const std::string name = path == standard_input_path ? "Standard input" : path.string();
    if (raw_layout.empty())
        throw UsageError{name + " contains raw frames of unknown size.",
                         Hint{"Give --raw WxH:FORMAT, such as 1920x1080:rgb24."}};
    // O_NONBLOCK moves the wait for a FIFO's writer from open() to read_fully(), which can be cancelled.
    const auto file = std::make_shared<FileDescriptor>(path == standard_input_path
                                                           ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                           : ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (file->get() < 0) throw Error{fmt::format("Cannot read {}: {}.", name, std::generic_category().message(errno))};
    fcntl(file->get(), F_SETPIPE_SZ, 1 << 20);
    return [file, name, layout = parse_raw_layout(raw_layout)](HostFrame& frame) {
        return read_raw_frame(file->get(), layout, name, frame);
    };
}

FrameSource::Reader make_video_reader(const VideoInfo& info) {
    return [reader = std::make_shared<VideoReader>(info)](HostFrame& frame) { return reader->read_frame(frame); };
}

// Reads the first file immediately to determine `properties`.
FrameSource::Reader make_sequence_reader(std::vector<fs::path> files, MediaProperties& properties) {
    HostFrame first;
    properties = read_still(files[0], first);
    properties.has_alpha = has_transparent_pixel(first) || std::ranges::any_of(files, may_have_alpha_channel);
    const Size size = first.size;
    return [files = std::move(files), first = std::move(first), next = size_t{0}, size](HostFrame& frame) mutable {
        if (next == files.size()) return false;
        if (next == 0)
            frame = std::exchange(first, {});
        else
            read_still(files[next], frame);
        if (frame.size != size)
            throw Error{fmt::format("{} has size {}; expected {}, the size of the first frame.", files[next].string(),
                                    to_string(frame.size), to_string(size))};
        ++next;
        return true;
    };
}

glm::vec3 compute_test_pattern_color(glm::vec2 position) {
    const float distance = glm::length(position);
    const glm::vec3 hue = 0.5F + 0.5F * glm::cos(std::atan2(position.y, position.x) + glm::vec3{0, 2.1F, 4.2F});
    if (distance < 0.2F) return glm::vec3{std::cos(1500 * distance * distance) > 0 ? 0.95F : 0.05F};
    if (distance < 0.4F) return hue;
    const glm::ivec2 square = glm::floor(position * 12.0F);
    return glm::vec3{(square.x + square.y) % 2 == 0 ? 0.2F : 0.55F + 0.4F * position.x};
}

}  // namespace

bool is_frame_source(const fs::path& path) {
    return path == standard_input_path || get_lower_extension(path) == ".raw" || is_image_file(path) ||
           is_video_file(path);
}

FrameSource::FrameSource(fs::path path, std::string raw_layout)
    : path_{std::move(path)}, raw_layout_{std::move(raw_layout)}, frame_{std::make_shared<HostFrame>()} {
    open_reader();
    if (is_still())
        properties_ = read_still(path_, *frame_);
    else if (!advance_frame())
        throw Error{
            fmt::format("{} contains no frames.", path_ == standard_input_path ? "Standard input" : path_.string())};
    properties_.has_alpha = properties_.has_alpha || has_transparent_pixel(*frame_);
}

FrameSource FrameSource::make_test_pattern() {
    ByteImage image{{960, 540}};
    for (int y = 0; y < image.size.height; ++y)
        for (int x = 0; x < image.size.width; ++x)
            image.at(x, y) = {255.0F * compute_test_pattern_color(glm::vec2{x - 480, y - 270} / 540.0F), 255};
    FrameSource source;
    source.frame_ = std::make_shared<HostFrame>();
    assign_image(*source.frame_, image, display_rgba);
    return source;
}

void FrameSource::open_reader() {
    if (path_ == standard_input_path || get_lower_extension(path_) == ".raw") {
        reader_ = std::make_shared<Reader>(make_raw_reader(path_, raw_layout_));
        properties_ = get_raw_properties(parse_raw_layout(raw_layout_).format);
    } else if (is_video_file(path_)) {
        if (!video_info_) {
            video_info_ = probe_video(path_);
            properties_ = video_info_->properties;
        }
        reader_ = std::make_shared<Reader>(make_video_reader(*video_info_));
    } else if (std::vector<fs::path> files = fs::exists(path_) ? std::vector<fs::path>{} : list_numbered_files(path_);
               !files.empty()) {
        reader_ = std::make_shared<Reader>(make_sequence_reader(std::move(files), properties_));
    }
    if (reader_) prefetch_frame(std::make_shared<HostFrame>());
}

void FrameSource::prefetch_frame(std::shared_ptr<HostFrame> destination) {
    next_frame_ = std::make_shared<std::shared_ptr<HostFrame>>();
    prefetch_thread_ = TaskThread{[reader = reader_, frame = std::move(destination), result = next_frame_] {
        if ((*reader)(*frame)) *result = frame;
    }};
}

bool FrameSource::is_next_frame_ready() const { return prefetch_thread_.is_finished(); }

bool FrameSource::advance_frame() {
    if (is_still()) return true;
    prefetch_thread_.join();
    std::shared_ptr<HostFrame> next = std::move(*next_frame_);
    if (!next) return false;
    prefetch_frame(previous_.use_count() == 1 ? std::move(previous_) : std::make_shared<HostFrame>());
    previous_ = std::exchange(frame_, std::move(next));
    return true;
}

void FrameSource::rewind() {
    if (!is_still() && path_ != standard_input_path) open_reader();
}

}  // namespace clview::detail

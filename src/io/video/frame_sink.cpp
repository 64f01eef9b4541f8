#include "io/video/frame_sink.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include <fmt/core.h>

#include "core/atomic_file.h"
#include "core/error.h"
#include "core/numbered_files.h"
#include "io/image/image_file.h"
#include "io/video/ffmpeg.h"
#include "io/video/raw_frames.h"

namespace clview::detail {
namespace {

bool is_raw_sink(const fs::path& path) { return path == "-" || get_lower_extension(path) == ".raw"; }

template <typename Pixel>
Image<Pixel> to_image(const HostFrame& frame) {
    Image<Pixel> image{frame.size};
    std::memcpy(static_cast<void*>(image.pixels.data()), frame.bytes.data(), frame.bytes.size());
    return image;
}

}  // namespace

void check_single_frame(const fs::path& path, int frame_count) {
    if (frame_count == 1) return;
    throw UsageError{fmt::format("{} can hold only one frame, not {}.", path.string(), frame_count),
                     Hint{"Name a video, or a pattern such as frame%04d.png."}};
}

bool is_frame_sink(const fs::path& path) {
    return is_raw_sink(path) || is_video_file(path) || !make_numbered_path(path, 0).empty();
}

FrameSink::FrameSink(const fs::path& path, const FrameSinkOptions& options)
    : path_{path}, properties_{options.stream.properties} {
    if (is_raw_sink(path)) format_ = options.raw_format;
    if (path == "-") {
        if (isatty(STDOUT_FILENO) != 0)
            throw UsageError{"Cannot write raw frames: standard output is a terminal.",
                             Hint{"Pipe them to a program or a file."}};
        standard_output_ = FileDescriptor{fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)};
        fcntl(standard_output_.get(), F_SETPIPE_SZ, 1 << 20);
        dup2(STDERR_FILENO, STDOUT_FILENO);  // keeps kernel printf output out of the frames
    } else if (is_raw_sink(path)) {
        raw_file_.emplace(path);
    } else if (is_video_file(path)) {
        format_ = video_.emplace(path, options.stream).get_frame_format();
    } else if (needs_linear_image(path, properties_)) {
        format_ = linear_rgba;
    }
}

FrameSink::~FrameSink() {
    if (pending_write_.valid()) pending_write_.wait();
}

HostFrame& FrameSink::acquire_frame(Size size) {
    back_frame_.size = size;
    back_frame_.format = format_;
    back_frame_.bytes.resize(format_.get_frame_bytes(size));
    return back_frame_;
}

void FrameSink::submit_frame(int frame_number) {
    if (pending_write_.valid()) pending_write_.get();
    std::swap(back_frame_, front_frame_);
    pending_write_ = std::async(std::launch::async, [this, frame_number] { write_frame(front_frame_, frame_number); });
}

void FrameSink::write_numbered_image(const HostFrame& frame, int frame_number) const {
    const fs::path path = make_numbered_path(path_, frame_number);
    const double aspect_ratio = properties_.pixel_aspect_ratio;
    if (!format_.is_float) return write_image(path, to_image<glm::u8vec4>(frame), {}, aspect_ratio);
    FloatImage image = to_image<glm::vec4>(frame);
    convert_alpha_for_file(image, path, properties_);
    if (get_lower_extension(path) == ".png")
        write_16_bit_png(path, convert_to_srgb_words(image), {}, aspect_ratio);
    else
        write_exr(path, {{.image = &image}}, ExrPrecision::single, aspect_ratio);
}

void FrameSink::write_frame(const HostFrame& frame, int frame_number) {
    if (video_) return video_->write_frame(frame);
    if (!is_raw_sink(path_)) return write_numbered_image(frame, frame_number);
    const int descriptor = raw_file_ ? raw_file_->get_descriptor() : standard_output_.get();
    if (const int error_number = write_raw_bytes(descriptor, frame.bytes); error_number != 0)
        throw Error{fmt::format("Cannot write {}: {}.", raw_file_ ? path_.string() : "to standard output",
                                std::generic_category().message(error_number))};
}

void FrameSink::finish() {
    if (!pending_write_.valid()) return;
    pending_write_.get();
    if (video_) video_->finish();
    if (raw_file_) raw_file_->commit();
}

}  // namespace clview::detail

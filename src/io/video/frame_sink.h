#pragma once

#include <future>
#include <optional>

#include "core/atomic_file.h"
#include "io/video/video_writer.h"

namespace clview::detail {

struct FrameSinkOptions {
    StreamOptions stream;
    PixelFormat raw_format = display_rgba;
};

// Whether `path` accepts multiple frames: a pattern with %d or %04d, a video, a .raw file, or "-" for standard output.
bool is_frame_sink(const fs::path& path);

// For a `path` that is not a frame sink. Throws UsageError unless `frame_count` is 1.
void check_single_frame(const fs::path& path, int frame_count);

// Writes each frame asynchronously while the next one is rendered. A video or .raw file is committed atomically by
// finish().
class FrameSink {
public:
    // If `path` is "-", all other writes to standard output are redirected to standard error from here on.
    FrameSink(const fs::path& path, const FrameSinkOptions& options);
    FrameSink(const FrameSink&) = delete;
    FrameSink& operator=(const FrameSink&) = delete;
    ~FrameSink();

    // The required pixel format of submitted frames.
    [[nodiscard]] const PixelFormat& get_format() const { return format_; }

    // Returns the buffer for the next frame; fill its bytes and call submit_frame().
    HostFrame& acquire_frame(Size size);

    // `frame_number` replaces the %d of a pattern. Throws if writing the previous frame failed.
    void submit_frame(int frame_number);

    void finish();

private:
    void write_frame(const HostFrame& frame, int frame_number);
    void write_numbered_image(const HostFrame& frame, int frame_number) const;

    fs::path path_;
    MediaProperties properties_;
    PixelFormat format_ = display_rgba;
    FileDescriptor standard_output_;  // at most one of these three is open, and none for a pattern
    std::optional<AtomicFile> raw_file_;
    std::optional<VideoWriter> video_;
    HostFrame back_frame_;
    HostFrame front_frame_;
    std::future<void> pending_write_;
};

}  // namespace clview::detail

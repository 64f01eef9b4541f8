#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/file.h"
#include "core/task_thread.h"
#include "io/video/raw_frames.h"
#include "io/video/video_info.h"

namespace clview::detail {

inline constexpr std::string_view standard_input_path = "/dev/stdin";

// Whether `path` can be a kernel's input: an image, a numbered image sequence, a video or raw frames.
bool is_frame_source(const fs::path& path);

// A still image, or a stream whose next frame is prefetched on another thread.
class FrameSource {
public:
    // Reads the first frame. `raw_layout` is WxH:FORMAT, and applies to .raw files and standard input.
    FrameSource(fs::path path, std::string raw_layout);

    // A generated image for filters that are given no input.
    static FrameSource make_test_pattern();

    [[nodiscard]] const std::shared_ptr<HostFrame>& get_frame() const { return frame_; }
    [[nodiscard]] bool is_still() const { return !reader_; }
    [[nodiscard]] double get_frames_per_second() const { return video_info_ ? video_info_->frames_per_second : 0; }
    [[nodiscard]] const std::optional<VideoInfo>& get_video_info() const { return video_info_; }

    // has_alpha is true for a still with a transparent pixel, and for a stream in which a frame could have one.
    [[nodiscard]] const MediaProperties& get_properties() const { return properties_; }

    // Whether advance_frame() would return without blocking.
    [[nodiscard]] bool is_next_frame_ready() const;

    // Advances to the next frame. At the end of a stream, returns false and keeps the last frame. Always true for a
    // still image.
    bool advance_frame();

    // Makes the next advance_frame() yield the first frame. Has no effect on standard input.
    void rewind();

    // Fills the frame, or returns false at the end.
    using Reader = std::function<bool(HostFrame&)>;

private:
    FrameSource() = default;
    void open_reader();
    void prefetch_frame(std::shared_ptr<HostFrame> destination);

    fs::path path_;
    std::string raw_layout_;
    std::optional<VideoInfo> video_info_;
    MediaProperties properties_;
    std::shared_ptr<Reader> reader_;
    std::shared_ptr<HostFrame> frame_;
    std::shared_ptr<HostFrame> previous_;                     // reused once this is its only reference
    std::shared_ptr<std::shared_ptr<HostFrame>> next_frame_;  // set by prefetch_thread_, unless the stream has ended
    TaskThread prefetch_thread_;
};

}  // namespace clview::detail

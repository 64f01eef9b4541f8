// Video is read and written by the ffmpeg program, as raw frames over a socket. Every command line is valid for both
// ffmpeg 5.1 and 9.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/file.h"
#include "process/child_process.h"

namespace clview::detail {

struct VideoInfo;

// Decided by the file extension.
bool is_video_file(const fs::path& path);

class FfmpegCommand {
public:
    explicit FfmpegCommand(std::string_view arguments) { add_arguments(arguments); }

    // `arguments` is split at spaces.
    void add_arguments(std::string_view arguments);
    void add_input_file(const fs::path& path);
    void add_output_file(const fs::path& path);

    // Adds an output that discards the video and audio streams of `video`, which is input number `input_index`. For
    // MPEG containers ffmpeg derives the origin of timestamps from the streams in use; with this output, a process
    // that decodes the video and one that copies the audio have the same origin.
    void add_null_output(const VideoInfo& video, int input_index);

    [[nodiscard]] const std::vector<std::string>& get_arguments() const { return arguments_; }

private:
    std::vector<std::string> arguments_;
};

// An ffmpeg or ffprobe child process with a socket as its standard input or output.
class FfmpegProcess {
public:
    // `error_prefix` starts the error message on failure: "Cannot read clip.mp4".
    FfmpegProcess(const FfmpegCommand& command, int child_descriptor, std::string error_prefix,
                  std::optional<Redirect> extra_redirect = {});

    [[nodiscard]] int get_socket() const { return process_->get_socket(); }

    // Closes the socket and waits for the process. Throws Error with its standard error output if it failed.
    void finish();

private:
    std::string error_prefix_;
    FileDescriptor log_;
    std::optional<ChildProcess> process_;
};

}  // namespace clview::detail

#include "io/video/ffmpeg.h"

#include <sys/mman.h>
#include <unistd.h>

#include <fmt/core.h>

#include "core/error.h"
#include "core/text.h"
#include "io/video/video_format.h"
#include "io/video/video_info.h"
#include "process/channel.h"

namespace clview::detail {

bool is_video_file(const fs::path& path) { return find_video_format(path) != nullptr; }

void FfmpegCommand::add_arguments(std::string_view arguments) {
    for (const std::string_view argument : split_text(arguments, " ")) arguments_.emplace_back(argument);
}

// The file: prefix keeps a path from being parsed as an option or URL; the whitelist keeps playlists off the network.
void FfmpegCommand::add_input_file(const fs::path& path) {
    arguments_.insert(arguments_.end(), {"-protocol_whitelist", "file", "-i", "file:" + path.string()});
}

void FfmpegCommand::add_output_file(const fs::path& path) { arguments_.push_back("file:" + path.string()); }

void FfmpegCommand::add_null_output(const VideoInfo& video, int input_index) {
    add_arguments(fmt::format("-map {}:{}", input_index, video.stream_index));
    for (const AudioStream& stream : video.audio_streams)
        add_arguments(fmt::format("-map {}:{}", input_index, stream.index));
    add_arguments("-c copy -f null -");
}

FfmpegProcess::FfmpegProcess(const FfmpegCommand& command, int child_descriptor, std::string error_prefix,
                             std::optional<Redirect> extra_redirect)
    : error_prefix_{std::move(error_prefix)}, log_{memfd_create("ffmpeg log", MFD_CLOEXEC)} {
    constexpr int buffer_bytes = 4 << 20;  // reduces context switches per frame
    ChildOptions options{child_descriptor, buffer_bytes, {{log_.get(), STDERR_FILENO}}};
    if (extra_redirect) options.redirects.push_back(*extra_redirect);
    try {
        process_.emplace(command.get_arguments(), options);
    } catch (const Error& error) {
        throw Error{fmt::format("{}. {}", error_prefix_, error.what()), Hint{"Video needs the package ffmpeg."}};
    }
}

void FfmpegProcess::finish() {
    process_->close_socket();
    const ExitStatus status = process_->wait();
    if (status.is_success()) return;
    std::string log_text(1000, '\0');
    lseek(log_.get(), 0, SEEK_SET);
    log_text.resize(read_fully(log_.get(), log_text));
    throw Error{fmt::format("{}: ffmpeg ended with {}.", error_prefix_, to_string(status)),
                Hint{std::string{trim_whitespace(log_text)}}};
}

}  // namespace clview::detail

#include "core/file_watcher.h"

#include <sys/stat.h>

#include <ctime>

namespace clview::detail {
namespace {

FileWatcher::Time to_time_point(timespec time) {
    return FileWatcher::Time{std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec}};
}

}  // namespace

FileWatcher::Time FileWatcher::get_file_time() {
    timespec time{};
    clock_gettime(CLOCK_REALTIME_COARSE, &time);
    return to_time_point(time);
}

FileWatcher::Version FileWatcher::read_version(const fs::path& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return {};
    // The change time, unlike the modification time, cannot be set back by `cp -p` or an archiver.
    return {true, status.st_ino, status.st_size, to_time_point(status.st_ctim)};
}

void FileWatcher::watch_files(const std::vector<fs::path>& paths, Time read_time) {
    std::map<fs::path, WatchedFile> files;
    for (const fs::path& path : paths) {
        const Version version = read_version(path);
        // A timestamp in the future comes from a file server's clock, and would cause endless reloads.
        const bool changed_since_read =
            version.change_time >= read_time && version.change_time <= std::chrono::system_clock::now();
        files[path] = {.reported = changed_since_read ? Version{} : version, .observed = version};
    }
    files_ = std::move(files);
}

std::vector<fs::path> FileWatcher::poll_changes() {
    constexpr double deletion_delay_seconds = 0.5;
    std::vector<fs::path> paths;
    if (since_poll_.get_elapsed_seconds() < interval_seconds) return paths;
    since_poll_ = {};
    for (auto& [path, file] : files_) {
        if (const Version version = read_version(path); version != file.observed) {
            file.observed = version;
            file.since_observed = {};
        } else if (version != file.reported &&
                   (version.exists || file.since_observed.get_elapsed_seconds() > deletion_delay_seconds)) {
            file.reported = version;
            paths.push_back(path);
        }
    }
    return paths;
}

}  // namespace clview::detail

#pragma once

#include <chrono>
#include <map>
#include <vector>

#include "core/clock.h"
#include "core/file.h"

namespace clview::detail {

// Detects file changes by polling stat(). Unlike inotify, this needs no special case for a rename over the file, a
// deleted directory, a symbolic link or a network share.
class FileWatcher {
public:
    using Time = std::chrono::system_clock::time_point;

    // The polling interval. More frequent calls of poll_changes() return immediately.
    static constexpr double interval_seconds = 0.02;

    // The current time on the clock used for file timestamps, which lags the system clock by up to a few milliseconds.
    static Time get_file_time();

    // Replaces the watched paths, which need not exist. `read_time` is get_file_time() from before the caller read
    // them: a file saved at or after that time counts as changed.
    void watch_files(const std::vector<fs::path>& paths, Time read_time);

    // The paths that changed since they were last reported and have then been stable for one interval. A deletion is
    // reported after a delay, as editors delete and recreate files.
    std::vector<fs::path> poll_changes();

private:
    struct Version {
        bool exists = false;
        unsigned long inode = 0;
        long bytes = 0;
        Time change_time;

        bool operator==(const Version&) const = default;
    };
    struct WatchedFile {
        Version reported;
        Version observed;
        Stopwatch since_observed;
    };

    static Version read_version(const fs::path& path);

    std::map<fs::path, WatchedFile> files_;
    Stopwatch since_poll_;
};

}  // namespace clview::detail

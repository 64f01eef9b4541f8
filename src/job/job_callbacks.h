// How a job reports to its caller, and how the caller stops it.
#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

namespace clview::detail {

using LogCallback = std::function<void(const std::string& message)>;

struct JobCallbacks {
    // Receives warnings and result summaries. Checkpoint I/O errors may arrive on a writer thread.
    LogCallback log = [](const std::string&) {};

    // Receives the completed fraction, from 0 to 1, on the job's thread. It restarts from 0 after a retry.
    std::function<void(double fraction)> progress = [](double) {};

    // After a stop request, the job saves its checkpoint and its partial output, and returns.
    std::stop_token stop_token;

    // Called before each RenderJob takes its first sample. From then on, a stop request preserves work.
    std::function<void()> on_sampling_start = [] {};

    // Called on the watchdog's thread while a hung kernel blocks the job's thread.
    LogCallback on_kernel_timeout = [](const std::string&) {};

    // See EngineOptions::on_files_opened.
    std::function<void(const std::vector<std::string>& paths)> on_files_opened;

    // Returns callbacks for item `index` of `count` equal items, whose progress maps to that part of the total.
    [[nodiscard]] JobCallbacks make_item_callbacks(int index, int count) const;
};

}  // namespace clview::detail

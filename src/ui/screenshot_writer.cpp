#include "ui/screenshot_writer.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "job/image_output.h"

namespace clview::detail {

fs::path ScreenshotWriter::reserve_path(const Inputs& inputs, std::string_view extension) {
    std::string stem = inputs.files.empty() ? "clview" : fs::path{inputs.files.front()}.stem().string();
    std::erase(stem, '%');  // or the name would contain a frame number pattern
    std::error_code ignored;
    for (int number = 1;; ++number) {
        fs::path path = fs::current_path(ignored) / fmt::format("{}-{:03}{}", stem, number, extension);
        // A reserved path may not exist on disk yet.
        if (fs::exists(fs::symlink_status(path, ignored)) || std::ranges::contains(reserved_paths_, path)) continue;
        reserved_paths_.push_back(path);
        return path;
    }
}

void ScreenshotWriter::start_write(const fs::path& path, ByteImage image, View view) {
    writes_.push_back(std::async(std::launch::async, [path, pixels = std::move(image), saved_view = std::move(view)] {
        return try_write_rendered_image(path, {.bytes = pixels}, saved_view);
    }));
}

std::vector<SaveImageResult> ScreenshotWriter::take_results() {
    std::vector<SaveImageResult> results;
    std::erase_if(writes_, [&results](std::future<SaveImageResult>& write) {
        if (write.wait_for(std::chrono::seconds{0}) != std::future_status::ready) return false;
        results.push_back(write.get());
        return true;
    });
    return results;
}

}  // namespace clview::detail

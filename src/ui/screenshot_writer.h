#pragma once

#include <future>
#include <string_view>
#include <vector>

#include "core/file.h"
#include "core/image.h"
#include "session/messages.h"

namespace clview::detail {

// Names the window's image files, and writes those that are read back from GL.
class ScreenshotWriter {
public:
    // Returns an unused path in the current directory: the name of the first input, a number and `extension`.
    [[nodiscard]] fs::path reserve_path(const Inputs& inputs, std::string_view extension);

    // Writes `image` asynchronously, with `view` embedded.
    void start_write(const fs::path& path, ByteImage image, View view);

    std::vector<SaveImageResult> take_results();
    [[nodiscard]] bool is_busy() const { return !writes_.empty(); }

private:
    std::vector<fs::path> reserved_paths_;
    std::vector<std::future<SaveImageResult>> writes_;
};

}  // namespace clview::detail

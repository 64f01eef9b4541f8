#pragma once

#include "job/save_image_result.h"
#include "render/engine.h"

namespace clview::detail {

// An image in host memory, in the form that its file format needs: `bytes` for JPEG and 8-bit PNG, otherwise `linear`.
struct RenderedImage {
    ByteImage bytes;
    FloatImage linear;
    std::vector<AovImage> passes;
    std::optional<int> sample_limit;  // for a screenshot: the user's render.samples
    double pixel_aspect_ratio = 1;
};

// Throws UsageError unless `path` ends in .png, .jpg, .jpeg or .exr.
void check_image_extension(const fs::path& path);

// Calls check_image_extension() and check_writable(), so that a job fails before it renders.
void check_image_path(const fs::path& path);

// Throws Error unless a file can be created at `path`.
void check_writable(const fs::path& path);

// Like check_writable(), but a device or a FIFO needs no writable directory.
void check_output_writable(const fs::path& path);

// Creates the parent directories of `path`, and calls check_writable().
void create_parent_directory(const fs::path& path);

// For formats without an alpha channel.
void composite_over_white(ByteImage& image);

// Reads the engine's current image in the form that the extension of `path` needs.
RenderedImage read_rendered_image(Engine& engine, const fs::path& path);

// Returns the view that reproduces an image of this size and sample count.
View make_image_view(const Engine& engine, Size size, int samples);

// A PNG also stores `view`, with file hashes in place of paths.
void write_rendered_image(const fs::path& path, const RenderedImage& image, const View& view);

// Like write_rendered_image(), but returns errors in the result, for worker threads.
SaveImageResult try_write_rendered_image(const fs::path& path, const RenderedImage& image, const View& view);

}  // namespace clview::detail

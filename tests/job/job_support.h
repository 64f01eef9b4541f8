#pragma once

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "io/image/image_file.h"
#include "support/program.h"
#include "support/small_scene.h"

namespace clview::detail {

using testing::HasSubstr;
using testing::Not;
using Arguments = std::vector<std::string>;

Arguments operator+(Arguments arguments, const Arguments& extra_arguments);

// Writes corner.obj: a diffuse floor and a wall that shadows it, so that every pixel on them has variance.
void write_corner_scene(const std::string& name = "corner.obj");

// The arguments that render corner.obj at 48x32, followed by `extra_arguments`.
Arguments make_corner_render_arguments(const Arguments& extra_arguments);

// Disables the denoiser, path guiding and adaptive sampling.
inline const Arguments unbiased_fixed_sampling{"--reference", "--set", "trace.learn=off"};

// Runs clview, expects exit status 0, and returns stderr.
std::string expect_success(const Arguments& arguments, const RunOptions& options = {});

// Runs clview, expects `status`, and returns stderr.
std::string expect_exit_status(int status, const Arguments& arguments, const RunOptions& options = {});

FloatImage read_linear_output(const std::string& name);
nlohmann::json read_json_output(const std::string& name);
bool scratch_file_exists(const std::string& name);

// The relative RMS error that --noise estimates.
double compute_relative_error(const FloatImage& image, const FloatImage& reference);

// Returns the frames of a raw RGBA file, stacked vertically.
ByteImage read_raw_frames(const std::string& name, Size size);

// Runs clview until `file` exists, and then sends `signal`.
ProcessResult run_and_signal_on_file(const Arguments& arguments, const std::string& file, int signal);

RunOptions inject_device_loss(int device, int after_launches);

}  // namespace clview::detail

#include "job/job_support.h"

#include <csignal>

#include <glm/geometric.hpp>

#include "support/faults.h"

namespace clview::detail {

Arguments operator+(Arguments arguments, const Arguments& extra_arguments) {
    arguments.append_range(extra_arguments);
    return arguments;
}

void write_corner_scene(const std::string& name) {
    const fs::path path = get_scratch_directory() / name;
    fs::create_directories(path.parent_path());
    write_file_atomically(path.parent_path() / "corner.mtl", "newmtl diffuse\nKd 0.7 0.5 0.3\nKs 0 0 0\n");
    write_file_atomically(path, R"(mtllib corner.mtl
usemtl diffuse
v -1 0 1
v 1 0 1
v 1 0 -1
v -1 0 -1
v 1 2 -1
v -1 2 -1
f 1 2 3 4
f 4 3 5 6
)");
}

Arguments make_corner_render_arguments(const Arguments& extra_arguments) {
    if (!scratch_file_exists("corner.obj")) write_corner_scene();
    return Arguments{"render", "corner.obj", "--size", "48x32", "--env", "1,1,1"} + extra_arguments;
}

std::string expect_success(const Arguments& arguments, const RunOptions& options) {
    return expect_exit_status(0, arguments, options);
}

std::string expect_exit_status(int status, const Arguments& arguments, const RunOptions& options) {
    const ProcessResult result = run_clview(arguments, options);
    EXPECT_EQ(result.status, status) << result.err;
    return result.err;
}

FloatImage read_linear_output(const std::string& name) { return read_float_image(get_scratch_directory() / name); }

nlohmann::json read_json_output(const std::string& name) {
    return nlohmann::json::parse(read_file(get_scratch_directory() / name));
}

bool scratch_file_exists(const std::string& name) { return fs::exists(get_scratch_directory() / name); }

double compute_relative_error(const FloatImage& image, const FloatImage& reference) {
    const double count = 3.0 * static_cast<double>(reference.pixels.size());
    double mean = 0;
    for (const glm::vec4& pixel : reference.pixels) mean += (pixel.r + pixel.g + pixel.b) / count;
    double total = 0;
    for (size_t i = 0; i < reference.pixels.size(); ++i) {
        const glm::dvec3 expected_color{reference.pixels[i]}, error = glm::dvec3{image.pixels.at(i)} - expected_color;
        total += glm::dot(error, error / (expected_color * expected_color + 0.01 * mean * mean));
    }
    return std::sqrt(total / count);
}

ByteImage read_raw_frames(const std::string& name, Size size) {
    ByteImage frames{size};
    read_file(get_scratch_directory() / name)
        .copy(reinterpret_cast<char*>(frames.pixels.data()), 4 * frames.pixels.size());
    return frames;
}

ProcessResult run_and_signal_on_file(const Arguments& arguments, const std::string& file, int signal) {
    RunningProgram program{Arguments{get_clview_executable()} + arguments};
    EXPECT_TRUE(wait_until([&] { return scratch_file_exists(file) || program.has_exited(); }));
    kill(program.get_pid(), signal);
    return program.wait_for_exit();
}

RunOptions inject_device_loss(int device, int after_launches) {
    return {make_fault_environment(
        {"FAULT_DEVICE=" + std::to_string(device), "FAULT_LAUNCH=" + std::to_string(after_launches)})};
}

}  // namespace clview::detail

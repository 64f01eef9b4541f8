#include "user_kernel/workbench_support.h"

#include <random>

#include "core/text.h"

namespace clview::detail {
namespace {

ArgumentList split_command(std::string_view command) {
    const std::vector<std::string_view> tokens = split_text(command, " ");
    return {tokens.begin(), tokens.end()};
}

}  // namespace

ProcessResult run_clview_command(std::string_view command, const RunOptions& options) {
    return run_clview(split_command(command), options);
}

ProcessResult run_render(const std::string& command, const RunOptions& options) {
    ProcessResult result = run_clview_command("render " + command, options);
    if (result.status != 0) throw std::runtime_error{"clview render " + command + " failed:\n" + result.err};
    return result;
}

FloatImage render_float_image(const std::string& command) {
    run_render(command + " -o out.exr");
    return read_float_image(get_scratch_directory() / "out.exr");
}

ByteImage render_byte_image(const std::string& command) {
    run_render(command + " -o out.png");
    return read_byte_image(get_scratch_directory() / "out.png");
}

void expect_render_error(const std::string& command, int status, const std::string& message) {
    const ProcessResult result = run_clview_command("render " + command + " -o out.png");
    EXPECT_EQ(result.status, status) << command;
    EXPECT_THAT(result.err, testing::HasSubstr(message)) << command;
}

std::string run_ffmpeg(const std::string& command) {
    const ProcessResult result = RunningProgram{split_command("ffmpeg -v error -y " + command)}.wait_for_exit();
    if (result.status != 0) throw std::runtime_error{"ffmpeg " + command + " failed:\n" + result.err};
    return result.out;
}

std::string make_random_bytes(size_t count) {
    std::mt19937 random{5};
    std::string bytes(count, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    return bytes;
}

ByteImage write_noise_image(const std::string& name, Size size, bool opaque) {
    ByteImage image{size};
    image.pixels = from_byte_string<glm::u8vec4>(make_random_bytes(4 * size.get_area()));
    for (glm::u8vec4& pixel : image.pixels) pixel.a = opaque ? 255 : pixel.a;
    write_image(get_scratch_directory() / name, image);
    return image;
}

}  // namespace clview::detail

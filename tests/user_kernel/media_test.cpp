// Images and video through an identity kernel. The video tests run the ffmpeg on PATH, which may be 5.1 or 9.
#include <csignal>

#include <fmt/core.h>
#include <glm/geometric.hpp>

#include "core/text.h"
#include "user_kernel/workbench_support.h"

namespace clview::detail {
namespace {

// Runs `clview render` with a kernel that copies float pixels.
void render_identity(const std::string& arguments) {
    write_scratch_file("copy.cl", R"(kernel void copy(global const float4* in, global float4* out, int2 size) {
        const int i = get_global_id(1) * size.x + get_global_id(0);
        out[i] = in[i];
    })");
    run_render("copy.cl " + arguments);
}

// The values of ffprobe's `entries`, one per line.
std::string probe_entries(const std::string& file, const std::string& entries, const std::string& stream = "v:0") {
    const ProcessResult result = RunningProgram{
        {"ffprobe", "-v", "error", "-of", "default=nw=1:nk=1", "-select_streams", stream, "-show_entries", entries,
         file}}.wait_for_exit();
    return std::string{trim_whitespace(result.out)};
}

std::vector<double> probe_frame_times(const std::string& file, const std::string& stream = "v:0") {
    const std::string lines = probe_entries(file, "frame=best_effort_timestamp_time", stream);
    std::vector<double> times;
    for (const std::string_view line : split_text(lines, "\n"))
        times.push_back(std::strtod(std::string{line}.c_str(), nullptr));
    return times;
}

std::string decode_frames(const std::string& file, const std::string& pixel_format) {
    return run_ffmpeg(
        fmt::format("-i {} -sws_flags accurate_rnd+full_chroma_int -fps_mode passthrough -f rawvideo "
                    "-pix_fmt {} -",
                    file, pixel_format));
}

float get_color_error(glm::u8vec4 actual, glm::vec3 expected) { return glm::distance(glm::vec3{actual}, expected); }

// Encodes one frame of the 10-bit code values `yuv`, and returns the pixel that clview decodes.
glm::u8vec4 decode_yuv_color(glm::ivec3 yuv, Size size, const std::string& tags) {
    std::vector<u16> planes;
    for (int i = 0; i < 3; ++i) planes.insert(planes.end(), size.get_area(), static_cast<u16>(yuv[i]));
    write_scratch_file("in.yuv", to_byte_string(planes));
    run_ffmpeg(
        fmt::format("-f rawvideo -pix_fmt yuv444p10le -s {}x{} -i in.yuv -vf setparams=range=tv{} -c:v ffv1 in.mkv",
                    size.width, size.height, tags));
    render_identity("in.mkv -o out.png");
    return read_byte_image(get_scratch_directory() / "out.png").pixels[0];
}

TEST(Images, ExrAlphaIsPremultiplied) {
    FloatImage premultiplied{{2, 1}, glm::vec4{0.5f}};
    premultiplied.at(1, 0) = {2, 1, 0, 0};
    write_exr(get_scratch_directory() / "in.exr", premultiplied);
    write_image(get_scratch_directory() / "in.png", ByteImage{{2, 1}, {255, 255, 255, 51}});
    for (const std::string pattern : {"out0", "out%d"}) {
        render_identity("in.exr --frames 0 -o " + pattern + ".png");
        EXPECT_EQ(read_byte_image(get_scratch_directory() / "out0.png").pixels[0], glm::u8vec4(255, 255, 255, 128));
        render_identity("in.exr --frames 0 -o " + pattern + ".exr");
        EXPECT_EQ(read_float_image(get_scratch_directory() / "out0.exr").pixels, premultiplied.pixels);
        render_identity("in.png --frames 0 -o " + pattern + ".exr");
        EXPECT_LT(glm::distance(read_float_image(get_scratch_directory() / "out0.exr").pixels[0], glm::vec4{0.2f}),
                  1e-6);
    }
}

TEST(Images, SixteenBitsAndPixelAspectRatioAreKept) {
    WordImage image{{5, 3}};
    image.pixels = from_byte_string<glm::u16vec4>(make_random_bytes(8 * image.size.get_area()));
    write_16_bit_png(get_scratch_directory() / "in.png", image, {}, 2);
    for (const std::string pattern : {"still0", "frame%d"}) {
        render_identity("in.png --frames 0 -o " + pattern + ".png");
        const std::string name = pattern.substr(0, 5) + "0.png";
        EXPECT_TRUE(decode_frames(name, "rgba64le") == to_byte_string(image.pixels)) << name;
    }
    for (const std::string extension : {"png", "jpg", "exr"}) {
        for (const std::string pattern : {"still0.", "frame%d."}) {
            render_identity(fmt::format("in.png --frames 0 -o {}{}", pattern, extension));
            const std::string name = fmt::format("{}0.{}", pattern.substr(0, 5), extension);
            EXPECT_EQ(probe_entries(name, "stream=sample_aspect_ratio"), "2:1") << name;
        }
    }
}

TEST(Video, EveryFormatPreservesColor) {
    write_scratch_file("red.raw", to_byte_string(std::vector<glm::u8vec4>(size_t{33} * 17 * 20, {200, 40, 40, 255})));
    for (const std::string extension : {"mp4", "webm", "ts", "y4m", "mpg", "ogv", "wmv", "flv", "gif"}) {
        render_identity("red.raw --raw 33x17:rgba -o out." + extension);
        const auto pixels = from_byte_string<glm::u8vec4>(decode_frames("out." + extension, "rgba"));
        EXPECT_LT(get_color_error(pixels.at(0), {200, 40, 40}), 4) << extension;
        EXPECT_LT(get_color_error(pixels.back(), {200, 40, 40}), 4) << extension;
    }
    EXPECT_EQ(probe_entries("out.mp4", "stream=width,height,pix_fmt,color_space,color_transfer,color_primaries"),
              "34\n18\nyuv420p\nbt709\niec61966-2-1\nbt709");
}

TEST(Video, ColorMatrixFollowsTagsOrSize) {
    const glm::vec3 red{200, 40, 40};
    const glm::ivec3 bt709_red{318, 448, 793};
    const glm::ivec3 bt601_red{366, 417, 793};
    EXPECT_LT(get_color_error(decode_yuv_color(bt709_red, {1280, 2}, ""), red), 2.5);
    EXPECT_LT(get_color_error(decode_yuv_color(bt601_red, {16, 16}, ""), red), 2.5);
    EXPECT_LT(get_color_error(decode_yuv_color(bt709_red, {16, 16}, ":colorspace=bt709"), red), 2.5);
}

TEST(Video, HdrIsConvertedAndToneMapped) {
    const auto decode = [](glm::ivec3 yuv, const std::string& transfer) {
        return decode_yuv_color(yuv, {16, 16}, ":colorspace=bt2020nc:color_primaries=bt2020:color_trc=" + transfer);
    };
    EXPECT_LT(get_color_error(decode({375, 468, 588}, "smpte2084"), {200, 40, 40}), 5);
    // Reference white is 58% in PQ and 75% in HLG, and is tone mapped to 0.875. 1000 cd/m^2 is 75% in PQ.
    EXPECT_LT(get_color_error(decode({573, 512, 512}, "smpte2084"), glm::vec3{240}), 2.5);
    EXPECT_LT(get_color_error(decode({721, 512, 512}, "arib-std-b67"), glm::vec3{240}), 2.5);
    EXPECT_LT(get_color_error(decode({723, 512, 512}, "smpte2084"), glm::vec3{253}), 2);
}

TEST(Video, TagsAndPixelAspectRatioAreKept) {
    run_ffmpeg(
        "-f lavfi -i color=s=72x48:r=30000/1001:d=0.1 -metadata title=clip -vf "
        "setsar=32/27,setparams=colorspace=bt470bg:color_primaries=bt470bg:color_trc=bt709 in.mp4");
    render_identity("in.mp4 -o out.mp4");
    const std::string entries =
        "stream=sample_aspect_ratio,color_space,color_transfer,color_primaries,avg_frame_rate,duration"
        ":format_tags=title";
    EXPECT_THAT(probe_entries("in.mp4", entries), testing::StartsWith("32:27\nbt470bg\nbt709\nbt470bg\n30000/1001"));
    EXPECT_EQ(probe_entries("out.mp4", entries), probe_entries("in.mp4", entries));
}

TEST(Video, LosslessOutputKeepsAlphaAndSixteenBits) {
    for (const auto& [stored, raw] : {std::pair{"bgra", "rgba"}, {"gbrap16le", "rgba64le"}}) {
        write_scratch_file("in.raw", make_random_bytes(size_t{16} * 16 * 8 * 2));
        run_ffmpeg(fmt::format("-f rawvideo -pix_fmt {} -s 16x16 -i in.raw -c:v ffv1 -pix_fmt {} in.mkv", raw, stored));
        render_identity("in.mkv -o out.mkv");
        EXPECT_TRUE(decode_frames("out.mkv", stored) == decode_frames("in.mkv", stored)) << stored;
    }
}

TEST(Video, WebmAndMovKeepAlpha) {
    write_image(get_scratch_directory() / "in0.png", ByteImage{{16, 16}, {200, 40, 40, 100}});
    for (const std::string name : {"out.webm", "out.mov"}) {
        render_identity("in%d.png -o " + name);
        render_identity(name + " -o out.png");
        const glm::u8vec4 pixel = read_byte_image(get_scratch_directory() / "out.png").pixels[0];
        EXPECT_LT(glm::distance(glm::vec4{pixel}, {200, 40, 40, 100}), 4) << name;
    }
}

TEST(Video, VariableFrameRateAndStartOffsetStayInSync) {
    // Frames at 1, 1.1, 1.4 and 1.9 s; the audio starts at 0.
    run_ffmpeg(
        "-f lavfi -i testsrc=s=32x32:r=10:d=0.4 -f lavfi -i sine=d=2:r=8000 -vf setpts=(1+N*N/10)/TB+0.5 "
        "-fps_mode passthrough -c:v libx264 -c:a flac in.mkv");
    const std::vector<double> expected{1, 1.1, 1.4, 1.9};
    for (const std::string name : {"out.mkv", "out.mp4"}) {
        render_identity("in.mkv -o " + name);
        EXPECT_THAT(probe_frame_times(name), testing::Pointwise(testing::DoubleNear(1e-3), expected)) << name;
        EXPECT_NEAR(probe_frame_times(name, "a:0").at(0), 0, 1e-3) << name;
    }
    EXPECT_EQ(probe_entries("out.mkv", "stream=codec_name", "a:0"), "flac");

    render_identity("in.mkv -o out.avi");  // has a constant frame rate, so frames are repeated
    const auto frames = from_byte_string<std::array<char, size_t{32} * 32>>(decode_frames("out.avi", "gray"));
    const std::vector<double> times = probe_frame_times("out.avi");
    EXPECT_NEAR(times.at(std::ranges::find(frames, frames.back()) - frames.begin()), 1.9, 0.051);
}

TEST(Video, TransportStreamKeepsStartOffset) {
    run_ffmpeg(
        "-itsoffset 0.5 -f lavfi -i testsrc=s=32x32:r=10:d=0.5 -f lavfi -i sine=d=1 -fps_mode passthrough "
        "-c:v libx264 -c:a aac in.ts");
    render_identity("in.ts -o out.mkv");
    const auto get_offset = [](const std::string& name) {
        return probe_frame_times(name).at(0) - probe_frame_times(name, "a:0").at(0);
    };
    EXPECT_GT(get_offset("in.ts"), 0.4);
    EXPECT_NEAR(get_offset("out.mkv"), get_offset("in.ts"), 2e-3);
}

TEST(Video, SurroundAudioIsEncodedForWebm) {
    run_ffmpeg("-f lavfi -i color=s=16x16:d=0.1 -f lavfi -i anullsrc=cl=5.1(side):d=0.1 -c:a ac3 in.mkv");
    render_identity("in.mkv -o out.webm");
    EXPECT_EQ(probe_entries("out.webm", "stream=codec_name,channels", "a:0"), "opus\n6");
}

TEST(Video, RewriteKeepsPermissionsAndSigkillLeavesNoPartialFile) {
    const fs::path output = get_scratch_directory() / "output" / "v.mkv";
    fs::create_directory(output.parent_path());
    write_scratch_file("output/v.mkv", "old");
    const fs::perms permissions = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
    fs::permissions(output, permissions);
    write_scratch_file("in.raw", make_random_bytes(size_t{16} * 16 * 4));
    render_identity("in.raw --raw 16x16:rgba -o output/v.mkv");
    EXPECT_EQ(fs::status(output).permissions(), permissions);

    const std::string finished = read_file(output);
    write_scratch_file("counter.cl", R"(kernel void count(global uchar4* out, int2 size, int frame) {
        out[get_global_id(1) * size.x + get_global_id(0)] = (uchar4)frame;
        if (frame == 5) printf("encoding\n");
    })");
    RunningProgram run{{get_clview_executable(), "render", "counter.cl", "--size", "16x16", "--frames", "0:1000000",
                        "-o", "output/v.mkv"}};
    ASSERT_TRUE(wait_until([&] { return run.read_stdout().contains("encoding") || run.has_exited(); }));
    kill(run.get_pid(), SIGKILL);
    EXPECT_EQ(run.wait_for_exit().status, 128 + SIGKILL);
    EXPECT_EQ(std::distance(fs::directory_iterator{output.parent_path()}, {}), 1);
    EXPECT_TRUE(read_file(output) == finished);
}

}  // namespace
}  // namespace clview::detail

#include "user_kernel/parse/source_analysis.h"
#include "user_kernel/workbench_support.h"

namespace clview::detail {
namespace {

using testing::HasSubstr;

void write_identity_filters() {
    write_scratch_file("same.cl", R"(
        #define PIXEL (int2)(get_global_id(0), get_global_id(1))
        #define INDEX (get_global_id(1) * size.x + get_global_id(0))
        kernel void floats(read_only image2d_t in, write_only image2d_t out, sampler_t sampler) { write_imagef(out, PIXEL, read_imagef(in, sampler, PIXEL)); }
        kernel void integers(read_only image2d_t a, write_only image2d_t b) { write_imageui(b, PIXEL, read_imageui(a, PIXEL)); }
        kernel void pointers(global float4* dst, global float4* src, int2 size) { dst[INDEX] = src[INDEX]; }
        kernel void packed(global const uint* a, global uint* b, int2 size) { b[INDEX] = a[INDEX]; }
        kernel void in_place(global uchar4* pixels, int2 size) { pixels[INDEX] += (uchar4)0; })");
}

RunOptions make_stdin_options(std::string_view bytes) {
    write_scratch_file("input", bytes);
    return {.input = get_scratch_directory() / "input"};
}

TEST(Streams, IdentityFilterIsLossless) {
    write_identity_filters();
    const ByteImage image = write_noise_image("in.png", {67, 45}, false);
    for (const std::string entry : {"floats", "integers", "pointers", "packed", "in_place"})
        EXPECT_TRUE(render_byte_image("same.cl in.png --entry " + entry).pixels == image.pixels) << entry;
}

TEST(Streams, RawFormatsRoundTripThroughFloats) {
    write_identity_filters();
    const std::string frames = make_random_bytes(size_t{24} * 5 * 3 * 8);
    for (const std::string format : {"monow", "gray4", "gray", "gray16be", "bgr24", "rgba64le"})
        EXPECT_TRUE(run_render("same.cl --entry pointers -o - --raw 24x5:" + format, make_stdin_options(frames)).out ==
                    frames)
            << format;
}

TEST(Streams, RawAndPnmSamplesMatchFfmpeg) {
    write_identity_filters();
    const std::string command = "same.cl --entry pointers -o - --raw-out gray ";
    const RunOptions bits = make_stdin_options(make_random_bytes(6));
    EXPECT_EQ(run_render(command + "--raw 11x3:monow", bits).out,
              run_ffmpeg("-f rawvideo -s 11x3 -pix_fmt monow -i input -f rawvideo -pix_fmt gray -"));
    EXPECT_EQ(
        run_render(command + "--raw 2x1:gray32", make_stdin_options(to_byte_string<u32>({0xffffffff, 0x40404040}))).out,
        "\xFF\x40");
    write_scratch_file("deep.pgm", "P2 2 1 1023\n1023 257\n");
    EXPECT_EQ(run_render(command + "deep.pgm").out, "\xFF\x40");
}

TEST(Streams, RedirectsPrintfAndRejectsTruncatedFrame) {
    write_scratch_file(
        "k.cl",
        R"(kernel void k(global const uchar* in, global uchar* out, int2 size) { printf("hello"); out[get_global_id(1)] = in[get_global_id(1)] + 1; })");
    const ProcessResult result = run_clview_command("render k.cl --raw 1x2:gray -o -", make_stdin_options("abcde"));
    EXPECT_EQ(result.out, "bcde");
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("its last frame has 1 of 2 bytes"));
    expect_render_error("k.cl --raw 1x2:yuv", 2, "not a pixel format");
}

TEST(Streams, VideoAndSequencesPreserveFramesAndAudio) {
    write_identity_filters();
    const std::string name = "-a;$(b).mkv";  // must not be parsed as an option or by a shell
    run_ffmpeg("-f lavfi -i testsrc=s=48x32:r=25:d=0.28 -f lavfi -i sine=d=0.28 -c:v ffv1 -pix_fmt bgr0 file:" + name);
    const auto decode_rgb_frames = [](const std::string& file) {
        return run_ffmpeg("-i file:" + file + " -f rawvideo -pix_fmt rgb24 -");
    };
    const std::string original = decode_rgb_frames(name);
    ASSERT_EQ(original.size(), 7U * 48 * 32 * 3);

    run_render("same.cl --entry packed ./" + name + " -o f%02d.png");
    run_render("same.cl --entry packed f%02d.png --fps 25 -o again.mkv");
    EXPECT_TRUE(decode_rgb_frames("again.mkv") == original);
    run_render("same.cl --entry packed ./" + name + " -o lossy.mp4");
    EXPECT_EQ(decode_rgb_frames("lossy.mp4").size(), original.size());
    EXPECT_GT(run_ffmpeg("-i lossy.mp4 -vn -f s16le -").size(), 10000U);
    EXPECT_TRUE(render_byte_image("same.cl --entry packed again.mkv --frames 6").pixels ==
                read_byte_image(get_scratch_directory() / "f06.png").pixels);
    expect_render_error("same.cl --entry packed again.mkv --frames 7", 1, "ends with frame 6");
}

TEST(Streams, FailurePreservesExistingOutput) {
    write_identity_filters();
    write_scratch_file("old.mkv", "previous output");
    EXPECT_EQ(run_clview_command("render same.cl --entry packed --raw 2x2:rgba -o old.mkv",
                                 make_stdin_options(make_random_bytes(40)))
                  .status,
              1);
    EXPECT_EQ(read_scratch_file("old.mkv"), "previous output");
    write_scratch_file("bad.mp4", "not a video");
    expect_render_error("same.cl bad.mp4", 1, "Cannot read");
}

TEST(Streams, DetectsInterleavedChannels) {
    write_scratch_file("k.cl",
                       R"(kernel void k(global const unsigned char* rgb, global unsigned char* rgba, int width) {
    const int pixel = get_global_id(1) * width + get_global_id(0), i = pixel * 4;
    for (int c = 0; c < 3; ++c) rgba[i + c] = rgb[3 * pixel + c];
    rgba[i + 3] = 255;
})");
    const ByteImage image = write_noise_image("in.png", {9, 7});
    EXPECT_TRUE(render_byte_image("k.cl in.png").pixels == image.pixels);
    EXPECT_EQ(detect_interleaved_channels("{ i = y * w + x; s = p[i] + p[i + 1] + p[i + 2] * 3; }", "p"), 1);
    EXPECT_EQ(detect_interleaved_channels("{ s = p[4 * x + 1] + p[x]; }", "p"), 1);
}

TEST(Streams, AppliesExifOrientation) {
    write_identity_filters();
    write_noise_image("stored.jpg", {5, 3});
    const ByteImage stored = read_byte_image(get_scratch_directory() / "stored.jpg");
    using namespace std::string_literals;
    const std::string rotate_clockwise_exif =
        "\xFF\xE1\0\x22"
        "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0"s;
    write_scratch_file("photo.jpg", read_scratch_file("stored.jpg").insert(2, rotate_clockwise_exif));
    const ByteImage oriented = render_byte_image("same.cl --entry packed photo.jpg");
    ASSERT_EQ(oriented.size, (Size{3, 5}));
    EXPECT_TRUE(oriented.at(0, 0) == stored.at(0, 2) && oriented.at(2, 4) == stored.at(4, 0));
}

}  // namespace
}  // namespace clview::detail

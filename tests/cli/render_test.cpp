#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "core/color.h"
#include "io/image/image_file.h"
#include "support/program.h"
#include "support/small_scene.h"

namespace clview::detail {
namespace {

using testing::HasSubstr;
using Arguments = std::vector<std::string>;

ProcessResult run_render(Arguments arguments) {
    arguments.insert(arguments.begin(), "render");
    return run_clview(arguments, {{"XDG_CONFIG_HOME=" + (get_scratch_directory() / "config").string()}});
}

fs::path render_to_file(const std::string& output, Arguments arguments) {
    arguments.insert(arguments.end(), {"-o", output});
    const ProcessResult result = run_render(arguments);
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(result.out, "");
    return get_scratch_directory() / output;
}

// 16 pixels per world unit; the card centres are at pixels (20, 32) and (44, 32).
Arguments make_small_cards_arguments(Arguments extra_arguments = {}) {
    extra_arguments.insert(extra_arguments.begin(), {"--size", "64x64", "--samples", "16"});
    return make_cards_arguments(extra_arguments);
}

glm::vec4 compute_block_mean(const FloatImage& image, int x, int y) {
    glm::vec4 sum{0};
    for (int i = 0; i < 64; ++i) sum += image.at(x - 4 + i % 8, y - 4 + i / 8);
    return sum / 64.0f;
}

nlohmann::json read_stats_file() { return nlohmann::json::parse(read_file(get_scratch_directory() / "stats.json")); }

TEST(Render, WritesLinearExrAndDisplayPngAndJpeg) {
    const Arguments view_arguments =
        make_small_cards_arguments({"--set", "film.exposure=-1", "--set", "film.tone_map=none"});
    const FloatImage linear = read_float_image(render_to_file("cards.exr", view_arguments));
    EXPECT_NEAR(compute_block_mean(linear, 20, 32).r, 0.5, 0.02);
    EXPECT_NEAR(compute_block_mean(linear, 20, 32).g, 0, 1e-3);
    EXPECT_NEAR(compute_block_mean(linear, 44, 32).g, 0.5, 0.02);
    EXPECT_NEAR(linear.at(2, 2).b, 1, 1e-4);

    const ByteImage png = read_byte_image(render_to_file("cards.png", view_arguments));
    ASSERT_EQ(png.size, (Size{64, 64}));
    EXPECT_NEAR(png.at(20, 32).r, 255 * srgb_from_linear(linear.at(20, 32).r / 2), 1);
    EXPECT_NEAR(read_byte_image(render_to_file("cards.JPG", view_arguments)).at(2, 2).b, 255 * srgb_from_linear(0.5),
                2);
}

TEST(Render, IsDeterministicForASeed) {
    const FloatImage first = read_float_image(render_to_file("a.exr", make_small_cards_arguments()));
    EXPECT_EQ(compute_max_difference(first, read_float_image(render_to_file("b.exr", make_small_cards_arguments()))),
              0);
    EXPECT_GT(compute_max_difference(
                  first, read_float_image(render_to_file("c.exr", make_small_cards_arguments({"--seed", "7"})))),
              0);
}

TEST(Render, WritesStatistics) {
    render_to_file("warm.png", make_small_cards_arguments());
    render_to_file("cards.png", make_small_cards_arguments({"--stats", "stats.json"}));
    const nlohmann::json stats = read_stats_file();
    EXPECT_EQ(stats["samples"], 16);
    EXPECT_EQ(stats["program_source"], "cache");
    EXPECT_EQ(stats["interop"], "none");
    EXPECT_NE(stats["device"], "");
    EXPECT_GT(stats["render_seconds"], 0);
    EXPECT_GT(stats["first_picture_seconds"], 0);
    EXPECT_GT(stats["frame_ms"], 0);
    EXPECT_GT(stats["stages"]["film"]["launches"], 0);
    EXPECT_GE(stats["memory"]["film"], 64 * 64 * 16);
}

TEST(Render, TimeLimitReplacesTheDefaultSampleCount) {
    render_to_file("cards.png", make_cards_arguments({"--size", "8x8", "--time", "0.3", "--stats", "stats.json"}));
    EXPECT_GE(read_stats_file()["samples"], 1);
    EXPECT_NE(read_stats_file()["samples"], 128);
    render_to_file("cards.png", make_cards_arguments({"--size", "8x8", "--stats", "stats.json"}));
    EXPECT_EQ(read_stats_file()["samples"], 128);
}

// trace.learn is off because path guiding and adaptive sampling depend on the render region, which changes the noise.
TEST(Render, TiledImageMatchesUntiled) {
    const Arguments untiled =
        make_cards_arguments({"--size", "150x110", "--samples", "2", "--set", "trace.learn=false"});
    Arguments tiled = untiled;
    tiled.insert(tiled.end(), {"--set", "render.tile=64"});
    EXPECT_LT(compute_max_difference(read_float_image(render_to_file("whole.exr", untiled)),
                                     read_float_image(render_to_file("tiled.exr", tiled))),
              1e-5);
}

TEST(Render, DenoisesExceptInReferenceMode) {
    const auto render_image = [](Arguments extra_arguments) {
        extra_arguments.insert(extra_arguments.end(), {"--samples", "4", "--env", "sky"});
        return read_float_image(render_to_file("cards.exr", make_small_cards_arguments(extra_arguments)));
    };
    const auto measure_noise = [](const FloatImage& image) {
        float sum = 0;
        for (int i = 0; i < 64; ++i)
            sum += std::abs(image.at(16 + i % 8, 28 + i / 8).r - compute_block_mean(image, 20, 32).r);
        return sum;
    };
    const FloatImage raw = render_image({"--set", "trace.denoise=off"});
    EXPECT_LT(measure_noise(render_image({})), measure_noise(raw) / 4);
    EXPECT_EQ(compute_max_difference(render_image({"--reference"}), raw), 0);
}

TEST(Render, AppliesEdits) {
    const FloatImage edited = read_float_image(render_to_file(
        "edited.exr", make_small_cards_arguments({"--set", "object.0.visible=off", "--set", "material.1.color=0,0,0.25",
                                                  "--set", "object.1.scale=2"})));
    EXPECT_NEAR(compute_block_mean(edited, 20, 32).g, 1, 1e-3);
    EXPECT_NEAR(compute_block_mean(edited, 44, 16).b, 0.25, 0.02) << "twice as high, on the same base";
    EXPECT_NEAR(compute_block_mean(edited, 44, 48).b, 1, 1e-3);
}

TEST(Render, BackdropDoesNotAffectLighting) {
    const FloatImage colored = read_float_image(render_to_file(
        "color.exr", make_small_cards_arguments({"--set", "env.backdrop=color", "--set", "env.backdrop_color=0,0,2"})));
    EXPECT_NEAR(colored.at(2, 2).b, 2, 1e-4);
    EXPECT_NEAR(colored.at(2, 2).r, 0, 1e-4);
    EXPECT_NEAR(compute_block_mean(colored, 20, 32).r, 0.5, 0.02);

    // The left edge of the red card bisects pixel column 12.
    const Arguments view_arguments =
        make_small_cards_arguments({"--set", "env.backdrop=transparent", "--set", "film.tone_map=none", "--filter",
                                    "box", "--eye", "-0.03125,0,4", "--target", "-0.03125,0,0", "--samples", "64"});
    const ByteImage png = read_byte_image(render_to_file("clear.png", view_arguments));
    EXPECT_EQ(png.at(2, 2).a, 0);
    EXPECT_EQ(png.at(20, 32).a, 255);
    EXPECT_NEAR(png.at(12, 32).a, 128, 8);
    EXPECT_NEAR(png.at(12, 32).r, 255 * srgb_from_linear(0.5), 30) << "straight alpha";
    EXPECT_EQ(png.at(12, 32).b, 0) << "no fringe of the white environment";
    EXPECT_NEAR(read_float_image(render_to_file("clear.exr", view_arguments)).at(12, 32).r, 0.25, 0.08)
        << "premultiplied";
    EXPECT_GT(read_byte_image(render_to_file("clear.jpg", view_arguments)).at(2, 2).b, 250);
}

TEST(Render, TransparentBackdropHasNoDarkFringeAtLowSampleCounts) {
    for (const std::string samples : {"1", "2"}) {
        const Arguments view_arguments = make_small_cards_arguments(
            {"--set", "env.backdrop=transparent", "--eye", "0.4,0.7,4", "--samples", samples});
        int covered_pixel_count = 0;
        for (const glm::vec4& pixel : read_float_image(render_to_file("clear.exr", view_arguments)).pixels) {
            if (pixel.a < 0.15F) continue;
            ++covered_pixel_count;
            ASSERT_GT(std::max(pixel.r, pixel.g) / pixel.a, 0.25) << "the cards are 0.5, at " << samples;
        }
        EXPECT_GT(covered_pixel_count, 400);
    }
}

// A 2 x 2 roof one unit above the floor blocks 55.4% of the irradiance of a uniform environment under its centre: four
// times the view factor from a point to a parallel unit square above its corner.
TEST(Render, ShadowCatcherIsActiveExceptInReferenceMode) {
    write_file_atomically(
        get_scratch_directory() / "roof.obj",
        "v -1 1 -1\nv 1 1 -1\nv 1 1 1\nv -1 1 1\nf 1 2 3 4\nv 9 0 0\nv 9.01 0 0\nv 9 0 0.01\nf 5 6 7\n");
    const auto render_floor_pixel = [](const Arguments& extra_arguments) {
        Arguments view_arguments{"roof.obj", "--env",     "1,1,1", "--eye", "0,0.5,3",
                                 "--target", "0,0,0",     "--fov", "0.1",   "--size",
                                 "8x8",      "--samples", "16",    "--set", "scene.floor=on"};
        view_arguments.append_range(extra_arguments);
        return compute_block_mean(read_float_image(render_to_file("floor.exr", view_arguments)), 4, 4);
    };
    EXPECT_NEAR(render_floor_pixel({}).g, 1 - 0.554, 0.01);
    EXPECT_NEAR(render_floor_pixel({"--set", "env.backdrop=transparent"}).a, 0.554, 0.01);
    EXPECT_NEAR(render_floor_pixel({"--reference"}).g, 1, 1e-4);
}

TEST(Render, RendersDiagnosticViewsAndWritesAovLayers) {
    EXPECT_NEAR(
        read_float_image(render_to_file("albedo.exr", make_small_cards_arguments({"--set", "trace.view=albedo"})))
            .at(44, 32)
            .g,
        0.5, 1e-3);
    const fs::path path = render_to_file(
        "passes.exr", make_small_cards_arguments({"--set", "render.passes=on", "--set", "render.exr_precision=half",
                                                  "--set", "render.tile=40"}));

    Imf::InputFile file{path.c_str()};
    const auto read_channel_value = [&](const char* name, int x, int y) {
        std::vector<float> values(size_t{64} * 64);
        Imf::FrameBuffer buffer;
        buffer.insert(name, Imf::Slice::Make(Imf::FLOAT, values.data(), file.header().dataWindow()));
        file.setFrameBuffer(buffer);
        file.readPixels(0, 63);
        return values[y * 64 + x];
    };
    EXPECT_EQ(file.header().channels()["R"].type, Imf::HALF);
    EXPECT_NEAR(read_channel_value("albedo.R", 20, 32), 0.5, 1e-3);
    EXPECT_NEAR(read_channel_value("normal.Z", 44, 32), 1, 1e-3);
    EXPECT_NEAR(read_channel_value("depth.Z", 44, 32), 4, 1e-2);
    EXPECT_EQ(read_channel_value("depth.Z", 2, 2), 0);
}

TEST(Render, ConvertsZUpToYUp) {
    const FloatImage from_above = read_float_image(render_to_file(
        "above.exr", make_small_cards_arguments({"--set", "scene.up_axis=z", "--eye", "0,4,0", "--up", "0,0,-1"})));
    EXPECT_NEAR(compute_block_mean(from_above, 20, 32).r, 0.5, 0.02);
    EXPECT_NEAR(compute_block_mean(from_above, 44, 32).r, 0, 1e-3);
}

TEST(Render, EmbeddedViewReproducesThePngWithoutPaths) {
    write_cards("secret-directory/secret-name.obj");
    const Arguments view_arguments{"secret-directory/secret-name.obj",
                                   "--size",
                                   "48x32",
                                   "--samples",
                                   "3",
                                   "--fov",
                                   "30",
                                   "--set",
                                   "film.exposure=1"};
    const fs::path first = render_to_file("first.png", view_arguments);
    EXPECT_THAT(read_png_text(first).at("clview"), testing::Not(testing::AnyOf(HasSubstr("secret"), HasSubstr("/"))));
    EXPECT_EQ(
        compute_max_difference(read_byte_image(first), read_byte_image(render_to_file("second.png", {"first.png"}))),
        0);

    fs::rename(get_scratch_directory() / "secret-directory", get_scratch_directory() / "moved");
    const ProcessResult missing_file_result = run_render({"first.png", "-o", "third.png"});
    EXPECT_EQ(missing_file_result.status, 1);
    EXPECT_THAT(missing_file_result.err, HasSubstr("matches no input and no recent file"));
    EXPECT_EQ(compute_max_difference(read_byte_image(first), read_byte_image(render_to_file(
                                                                 "third.png", {"first.png", "moved/secret-name.obj"}))),
              0);
}

// A hand-edited view file of version 1. Every later release must open this text.
TEST(Render, OpensVersion1View) {
    fs::create_directory(get_scratch_directory() / "views");
    write_file_atomically(
        get_scratch_directory() / "views" / "view.json",
        "\xEF\xBB\xBF{\"clview_view\": 1, \"files\": [{\"path\": \"../cards.obj\"}], \"environment\": \"1,1,1\",\r\n"
        R"("values": {"camera.eye": [0, 0, 4], "camera.target": "0,0,0", "camera.fov": 53.130102,
                             "render.size": "64,64", "render.samples": 4, "object.0.visible": false}})");
    const FloatImage expected =
        read_float_image(render_to_file("expected.exr", make_small_cards_arguments({"--set", "object.0.visible=0"})));
    EXPECT_EQ(compute_max_difference(
                  expected, read_float_image(render_to_file("view.exr", {"views/view.json", "--samples", "16"}))),
              0);
}

struct InvalidInvocation {
    Arguments arguments;
    int status;
    std::string message;
};

TEST(Render, RejectsInvalidInputWithoutWritingOutput) {
    write_cards();
    write_file_atomically(get_scratch_directory() / "broken.glb", "glTF, but not really");
    write_file_atomically(get_scratch_directory() / "cut.json", R"({"clview_view": 1, "files": [)");
    write_file_atomically(get_scratch_directory() / "other.json", "[1, 2]");
    write_file_atomically(get_scratch_directory() / "newer.json", R"({"clview_view": 999})");
    write_file_atomically(get_scratch_directory() / "kernel.json",
                          R"({"clview_view": 1, "files": [{"path": "theirs.cl"}]})");
    write_image(get_scratch_directory() / "photo.png", ByteImage{{2, 2}});
    const std::vector<InvalidInvocation> invocations{
        {{"missing.obj"}, 1, "missing.obj"},
        {{"broken.glb"}, 1, "broken.glb"},
        {{"cards.obj", "--env", "missing.hdr"}, 1, "missing.hdr"},
        {{"cut.json"}, 1, "cut.json is not a valid view"},
        {{"other.json"}, 1, "not a view saved by clview"},
        {{"newer.json"}, 1, "newer clview"},
        {{"kernel.json"}, 1, "theirs.cl, which is not among the input files"},
        {{"photo.png"}, 1, "no kernel takes it as input"},
        {{"cards.obj", "-o", "nowhere/out.png"}, 1, "Cannot write nowhere/out.png"},
        {{"cards.obj", "--stats", "nowhere/stats.json"}, 1, "Cannot write nowhere/stats.json"},
        {{"cards.obj", "-o", "out.tiff"}, 2, ".png, .jpg or .exr"},
        {{"cards.obj", "--sampels", "4"}, 2, "The nearest is '--samples'"},
        {{"cards.obj", "--size", "0x100"}, 2, "from 1 to 16384"},
        {{"cards.obj", "--size", "100000x100000"}, 2, "from 1 to 16384"},
        {{"cards.obj", "--size", "100"}, 2, "WIDTHxHEIGHT"},
        {{"cards.obj", "--samples", "0"}, 2, "greater than 0"},
        {{"cards.obj", "--fov", "nan"}, 2, "--fov"},
        {{"cards.obj", "--eye", "1,2"}, 2, "3 comma-separated numbers"},
        {{"cards.obj", "--eye", "1,2,3", "--target", "1,2,3"}, 2, "same point"},
        {{"cards.obj", "--kernel", "wavefrnt"}, 2, "wavefront"},
        {{"cards.obj", "--device", "99"}, 2, "no OpenCL device 99"},
        {{"cards.obj", "--set", "film.gama=2"}, 2, "The nearest is 'film.gamma'"},
        {{"cards.obj", "--set", "object.0.sacle=2"}, 2, "The nearest is 'object.0.scale'"},
        {{"cards.obj", "--set", "gamma"}, 2, "KEY=VALUE"},
    };
    for (const InvalidInvocation& invocation : invocations) {
        Arguments arguments{"-o", "out.png", "--size", "8x8"};
        arguments.append_range(invocation.arguments);
        const ProcessResult result = run_render(arguments);
        EXPECT_EQ(result.status, invocation.status) << result.err;
        EXPECT_THAT(result.err, HasSubstr(invocation.message));
        EXPECT_EQ(result.err.rfind("clview: "), 0) << result.err;
        EXPECT_FALSE(fs::exists(get_scratch_directory() / "out.png")) << invocation.message;
    }
    EXPECT_THAT(run_render({"cards.obj"}).err, HasSubstr("--output is required"));
}

TEST(Window, SuggestsRenderWithoutADisplay) {
    const ProcessResult result = run_clview({});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("clview render"));
}

TEST(Settings, ListsKeysWithDefaultsAndChoices) {
    EXPECT_THAT(run_clview({"settings"}).out, HasSubstr("film.filter=gaussian  (box, preview, gaussian)"));
}

}  // namespace
}  // namespace clview::detail

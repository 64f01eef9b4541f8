// The backdrop, the shadow catcher and depth.
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>

#include "render/test_model.h"
#include "support/small_scene.h"

namespace clview::detail {
namespace {

Arguments join_arguments(Arguments first, const Arguments& second) {
    first.append_range(second);
    return first;
}

const Arguments transparent_backdrop{"--set", "env.backdrop=transparent"};
const Arguments white_backdrop{"--set", "env.backdrop=color", "--set", "env.backdrop_color=1"};

// Seen orthographically, 4 units across: a clear slab at pixel (6, 16), a pane at (16, 16) and a red slab at (26, 16).
std::string save_glass_model() {
    TestModel model;
    model.add_box({-1.25F, 0, 0}, {0.55F, 1, 0.1F}, make_glass_material(glm::vec3{1}, true));
    model.add_quad({}, {0.55F, 0, 0}, {0, 1, 0}, make_glass_material(glm::vec3{1}, false));
    model.add_box({1.25F, 0, 0}, {0.55F, 1, 0.1F}, make_glass_material({1, 0.5F, 0.5F}, true));
    return model.save();
}

const Arguments glass_view{"--eye",       "0,0,4",     "--target", "0,0,0",
                           "--fov",       "53.130102", "--set",    "camera.orthographic=on",
                           "--reference", "--samples", "256"};

std::string save_cube(float lux = 0) {
    TestModel model;
    model.add_box({}, glm::vec3{1}, make_diffuse_material(glm::vec3{0.5F}));
    if (lux > 0) model.add_directional_light({1, -1, 0}, lux);
    return model.save();
}

TEST(Backdrop, ColorIsIndependentOfExposureAndToneMap) {
    for (const char* setting : {"film.exposure=-3", "film.exposure=3", "film.tone_map=filmic"}) {
        const Arguments white = join_arguments(white_backdrop, {"--set", setting});
        EXPECT_EQ(render_display(save_cube(), white).at(0, 0), glm::u8vec4(255)) << setting;
        EXPECT_EQ(
            render_display(save_cube(), join_arguments(white, {"--set", "env.backdrop_color=1,0.2159,0"})).at(0, 0),
            glm::u8vec4(255, 128, 0, 255));
    }
    EXPECT_EQ(render_linear(save_cube(1000), white_backdrop).at(0, 0), glm::vec4(1));
}

TEST(Backdrop, AlphaMatchesGlassTransmittance) {
    for (const char* kernel : {"megakernel", "wavefront"}) {
        const Arguments options = join_arguments(join_arguments(glass_view, transparent_backdrop), {"--env", "1"});
        const FloatImage image = render_linear(save_glass_model(), join_arguments(options, {"--kernel", kernel}));
        // Each interface reflects 4%, which alpha accounts for.
        EXPECT_NEAR(compute_mean(image, 6).a, 1 - 0.96 * 0.96, 0.003);
        EXPECT_NEAR(compute_mean(image, 6).g, 1 - 0.96 * 0.96, 0.01);
        EXPECT_NEAR(compute_mean(image, 16).a, 0.04, 0.003);
        EXPECT_NEAR(compute_mean(image, 16).g, 0.04, 0.01);
        EXPECT_NEAR(compute_mean(image, 26).a, 1 - 0.25 * 0.96 * 0.96, 0.003);
    }
}

TEST(Backdrop, ColorIsTintedByGlass) {
    const Arguments options = join_arguments(join_arguments(glass_view, white_backdrop), {"--env", "none"});
    const glm::vec4 tinted = compute_mean(render_linear(save_glass_model(), options), 26);
    EXPECT_NEAR(tinted.r, 0.96 * 0.96, 0.003);
    EXPECT_NEAR(tinted.g, 0.25 * 0.96 * 0.96, 0.003);
    EXPECT_GT(compute_mean(render_display(save_glass_model(), options), 6).g, 240);
}

TEST(Backdrop, AlphaBlendIsExactAtOneSample) {
    nlohmann::json material = make_diffuse_material(glm::vec3{0.5F});
    material["alphaMode"] = "BLEND";
    material["pbrMetallicRoughness"]["baseColorFactor"][3] = 0.25;
    TestModel model;
    model.add_quad({}, {1, 0, 0}, {0, 1, 0}, material);
    const Arguments options = join_arguments(transparent_backdrop, {"--reference", "--samples", "1"});
    EXPECT_NEAR(render_linear(model.save(), options).at(16, 16).a, 0.25, 1e-5);
}

TEST(Backdrop, TransparentIsWhiteInOpaqueVideo) {
    render_model(save_cube(), "turn.mp4", join_arguments(transparent_backdrop, {"--turntable", "1", "--fps", "1"}));
    ASSERT_EQ(RunningProgram({"ffmpeg", "-i", "turn.mp4", "frame.png"}).wait_for_exit().status, 0);
    EXPECT_GT(read_byte_image(get_scratch_directory() / "frame.png").at(0, 0).g, 250);
}

TEST(Backdrop, IsCompositedOnMerge) {
    const ByteImage expected = render_display(save_cube(), white_backdrop);
    render_model("model.gltf", "part.film", white_backdrop);
    ASSERT_EQ(run_clview({"merge", "part.film", "--reference", "-o", "merged.png"}).status, 0);
    EXPECT_EQ(read_byte_image(get_scratch_directory() / "merged.png").at(0, 0), expected.at(0, 0));
}

// From above, 16 units across. The cube's shadow under a light along (1, -1, 0) covers x from 1 to 3.
const Arguments top_view{"--eye",  "0,16,0",         "--target", "0,0,0",
                         "--up",   "0,0,-1",         "--fov",    "53.130102",
                         "--size", "64x64",          "--set",    "camera.orthographic=on",
                         "--set",  "scene.floor=on", "--set",    "env.backdrop=transparent"};

TEST(ShadowCatcher, WeightsPunctualShadowByIrradiance) {
    const FloatImage light_only = render_linear(save_cube(3), join_arguments(top_view, {"--env", "none"}));
    EXPECT_NEAR(compute_mean(light_only, 40, 32, 1).a, 1, 1e-3);
    EXPECT_EQ(compute_mean(light_only, 24, 32, 1).a, 0);

    // 4.443 lux at 45 degrees is an irradiance of pi, as is the environment's.
    const Arguments with_environment = join_arguments(top_view, {"--env", "1"});
    const float ambient = compute_mean(render_linear(save_cube(), with_environment), 40, 32, 1).a;
    EXPECT_NEAR(compute_mean(render_linear(save_cube(4.443F), with_environment), 40, 32, 1).a, 0.5 + 0.5 * ambient,
                0.01);
}

TEST(ShadowCatcher, ReceivesEmitterShadow) {
    TestModel model;
    model.add_box({}, glm::vec3{1}, make_diffuse_material(glm::vec3{0.5F}));
    model.add_quad({-20, 20, 0}, {0.5F, 0, 0}, {0, 0, 0.5F}, make_emissive_material(1000));
    const FloatImage image = render_linear(model.save(), join_arguments(top_view, {"--env", "none"}));
    EXPECT_NEAR(compute_mean(image, 40, 32, 1).a, 1, 1e-3);
}

TEST(ShadowCatcher, IsDenoised) {
    const auto render_alpha = [](const Arguments& options) {
        return render_linear(save_cube(), join_arguments(join_arguments(top_view, {"--env", "1"}), options));
    };
    const FloatImage reference = render_alpha({"--samples", "64", "--set", "trace.denoise=off", "--seed", "1"});
    const auto compute_error = [&](const FloatImage& image) {
        double sum = 0;
        for (int y = 8; y < 56; ++y)
            for (int x = 39; x < 56; ++x) sum += std::pow(image.at(x, y).a - reference.at(x, y).a, 2);
        return sum;
    };
    EXPECT_LT(compute_error(render_alpha({"--samples", "1"})),
              0.33 * compute_error(render_alpha({"--samples", "1", "--set", "trace.denoise=off"})));
}

TEST(ShadowCatcher, FadesAtImageBorderAndMatchesAcrossTiles) {
    const Arguments options{"--set",  "scene.floor=on", "--set", "env.backdrop=transparent",
                            "--size", "64x48",          "--set", "trace.learn=off"};
    const ByteImage image = render_display(save_cube(10), options);
    int shadow_pixel_count = 0;
    for (int y = 0; y < 48; ++y) {
        for (int x = 0; x < 64; ++x) {
            if (x == 0 || y == 0 || x == 63 || y == 47) {
                EXPECT_EQ(image.at(x, y).a, 0) << x << ", " << y;
            }
            shadow_pixel_count += image.at(x, y).a > 50 && image.at(x, y).g == 0 ? 1 : 0;
        }
    }
    EXPECT_GT(shadow_pixel_count, 50);
    EXPECT_LE(compute_max_difference(
                  image, render_display("model.gltf", join_arguments(options, {"--set", "render.tile=24"}))),
              1);
}

TEST(Depth, IsSampledAtPixelCenter) {
    TestModel model;
    model.add_quad({0, 0, 1}, {0.3F, 0.1F, 0}, {-0.1F, 0.3F, 0}, make_diffuse_material(glm::vec3{0.5F}));
    model.add_quad({}, {0.8F, 0, 0}, {0, 0.8F, 0}, make_diffuse_material(glm::vec3{0.5F}));
    const fs::path path = render_model(model.save(), "passes.exr",
                                       {"--eye", "0,0,3", "--target", "0,0,0", "--set", "render.passes=on", "--set",
                                        "camera.aperture=0.05", "--set", "camera.near=0.5"});
    std::vector<float> depths(size_t{32} * 32);
    Imf::InputFile file{path.c_str()};
    Imf::FrameBuffer buffer;
    buffer.insert("depth.Z", Imf::Slice::Make(Imf::FLOAT, depths.data(), file.header().dataWindow()));
    file.setFrameBuffer(buffer);
    file.readPixels(0, 31);
    EXPECT_THAT(depths,
                testing::Each(testing::AnyOf(0.0F, testing::FloatNear(2, 1e-5F), testing::FloatNear(3, 1e-5F))));
    EXPECT_NEAR(depths[16 * 32 + 16], 2, 1e-5);
    EXPECT_NEAR(depths[16 * 32 + 6], 3, 1e-5);
}

}  // namespace
}  // namespace clview::detail

#include <numbers>

#include <gmock/gmock.h>

#include "api/scenes.h"

namespace clview::api_test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Devices, ChoosesByIndexAndRejectsInvalidChoices) {
    const std::vector<Device> devices = list_devices();
    ASSERT_FALSE(devices.empty());
    EXPECT_GT(devices.back().memory_bytes, 0);
    EXPECT_EQ(choose_devices(std::to_string(devices.back().index)).at(0).name, devices.back().name);
    EXPECT_THROW(choose_devices("99"), UsageError);
    EXPECT_THAT([] { Renderer{{.device = "fpga"}}; }, ThrowsMessage<UsageError>(HasSubstr("fpga")));
}

TEST(Renderer, LambertianQuadReflectsItsAlbedo) {
    Settings settings = make_settings();
    settings.set_exposure(-1).set("film.tone_map", "none");
    const RenderResult result = Renderer{}.render(make_quad_scene(), settings);
    EXPECT_TRUE(result.is_complete);
    EXPECT_EQ(result.sample_count, 16);
    EXPECT_EQ(result.camera, front_camera);
    ASSERT_EQ(result.color.values.size(), 32 * 32 * 4);
    EXPECT_NEAR(compute_center_mean(result.color, 0), 0.5, 0.02);
    EXPECT_NEAR(compute_center_mean(result.color, 1), 0.25, 0.01);
    EXPECT_NEAR(result.color.at(1, 1, 2), 1, 1e-4);
    EXPECT_NEAR(result.display.at(1, 1, 2), 188, 1) << "0.5 in sRGB";
    EXPECT_TRUE(result.aovs.empty());
}

TEST(Renderer, PunctualLightsGiveTheAnalyticRadiance) {
    auto render = [renderer = Renderer{}](const Light& light) mutable {
        Scene scene = make_quad_scene();
        scene.set_environment("none");
        scene.add_light(light);
        Settings settings = make_settings();
        settings.set("lighting.method", "fixed");
        return compute_center_mean(renderer.render(scene, {.eye = {0, 0, 4}, .fov_y_degrees = 1}, settings).color, 0);
    };
    const double expected = 0.5 / std::numbers::pi;  // for an irradiance of 1
    EXPECT_NEAR(render({.type = Light::Type::directional}), expected, 2e-3);
    EXPECT_NEAR(render({.position = {0, 0, 2}, .intensity = {4, 4, 4}}), expected, 2e-3);
    const Light spot{
        .type = Light::Type::spot, .position = {0, 0, 1}, .direction = {0, 0, -5}, .inner_cone_degrees = 10};
    EXPECT_NEAR(render(spot), expected, 2e-3);
    EXPECT_EQ(
        render({.type = Light::Type::spot, .position = {0, 0, 1}, .direction = {1, 0, -1}, .outer_cone_degrees = 30}),
        0);
}

TEST(Renderer, AppliesTransformsTexturesAndVertexColors) {
    Scene scene;
    const std::vector<float> uvs{0, 1, 1, 1, 1, 0, 0, 0};
    const std::vector<float> colors(12, 0.5F);
    const SrgbImage red_over_green{1, 2, 3, {255, 0, 0, 0, 255, 0}};
    Mesh mesh =
        make_quad(scene.add_material({.base_color = {1, 1, 1}, .base_color_texture = red_over_green, .unlit = true}));
    mesh.uvs = uvs;
    mesh.colors = colors;
    mesh.world_from_object[3] = 1;
    scene.add_mesh(mesh);
    scene.set_environment("0,0,1");
    const Image image = Renderer{}.render(scene, make_settings()).color;
    EXPECT_NEAR(image.at(12, 16, 2), 1, 1e-4) << "the quad has moved to the right";
    EXPECT_NEAR(image.at(26, 12, 0) + image.at(26, 12, 1), 0.5, 0.01);
    EXPECT_GT(image.at(26, 12, 0), 0.4);
    EXPECT_GT(image.at(26, 20, 1), 0.4);
}

TEST(Renderer, ReturnsAovs) {
    const AovImages aovs = Renderer{}.render(make_quad_scene(), make_settings().set_aovs(true)).aovs;
    EXPECT_NEAR(aovs.at("albedo").at(16, 16, 1), 0.25, 1e-3);
    EXPECT_EQ(aovs.at("normal").channel_count, 3);
    EXPECT_NEAR(aovs.at("normal").at(16, 16, 2), 1, 1e-3);
    EXPECT_EQ(aovs.at("depth").channel_count, 1);
    EXPECT_NEAR(aovs.at("depth").at(10, 10), 4, 1e-3);
    EXPECT_EQ(aovs.at("depth").at(1, 1), 0);
}

TEST(Renderer, ResultsDoNotDependOnEarlierCalls) {
    const Scene scene = make_quad_scene();
    const Settings auto_framed = Settings{}.set_size(16, 48).set_samples(4);
    const RenderResult expected = Renderer{}.render(scene, auto_framed);

    Renderer renderer;
    EXPECT_NEAR(compute_center_mean(renderer.render(make_quad_scene({0, 0, 0.5F}), make_settings()).color, 2), 0.5,
                0.02);
    const Settings recolored = make_settings().set("material.paint.color", "0,0.75,0");
    EXPECT_NEAR(compute_center_mean(renderer.render(scene, recolored).color, 1), 0.75, 0.03);
    const RenderResult result = renderer.render(scene, auto_framed);
    EXPECT_EQ(result.camera, expected.camera);
    EXPECT_TRUE(result.color == expected.color);
    EXPECT_TRUE(result.display == expected.display);
}

TEST(Renderer, RendersTheCameraViewAfterABake) {
    Scene scene;
    const std::vector<float> uvs{0, 1, 1, 1, 1, 0, 0, 0};
    Mesh quad = make_quad(scene.add_material({.specular = 0}));
    quad.uvs = uvs;
    scene.add_mesh(quad);
    scene.set_environment("1,1,1");

    Renderer renderer;
    const Image view = renderer.render(scene, make_settings()).color;
    EXPECT_NE(renderer.render(scene, make_settings().set("bake.mode", "ao")).color, view);
    EXPECT_EQ(renderer.render(scene, make_settings()).color, view);
}

TEST(Renderer, RendersTheCurrentStateOfEachSceneCopy) {
    Scene scene;
    scene.set_environment("1,1,1");
    const Scene empty_copy = scene;
    Renderer renderer{{.make_display_image = false}};
    EXPECT_NEAR(compute_center_mean(renderer.render(scene, make_settings()).color, 0), 1, 1e-4);
    scene.add_mesh(make_quad(scene.add_material({.base_color = {0, 0, 0}, .specular = 0, .emission = {3, 0, 0}})));
    EXPECT_NEAR(compute_center_mean(renderer.render(scene, make_settings()).color, 0), 3, 1e-3);
    const RenderResult result = renderer.render(empty_copy, make_settings());
    EXPECT_NEAR(compute_center_mean(result.color, 0), 1, 1e-4);
    EXPECT_TRUE(result.display.empty());
}

TEST(Renderer, ReportsMonotonicProgress) {
    std::vector<double> fractions;
    Renderer{}.render(make_quad_scene(), make_settings().set("render.tile", "16"),
                      {.on_progress = [&](double fraction) { fractions.push_back(fraction); }});
    ASSERT_GE(fractions.size(), 4);
    EXPECT_TRUE(std::ranges::is_sorted(fractions));
    EXPECT_LT(fractions.front(), 1);
    EXPECT_EQ(fractions.back(), 1);
}

TEST(Renderer, StopRequestReturnsThePartialImage) {
    constexpr int sample_limit = 1 << 24;
    std::stop_source stop;
    const RenderControl control{.on_progress = [&](double) { stop.request_stop(); }, .stop_token = stop.get_token()};
    Renderer renderer;
    const RenderResult partial = renderer.render(make_quad_scene(), make_settings().set_samples(sample_limit), control);
    EXPECT_FALSE(partial.is_complete);
    EXPECT_GT(partial.sample_count, 0);
    EXPECT_LT(partial.sample_count, sample_limit);
    EXPECT_NEAR(partial.color.at(1, 1), 1, 1e-3);

    const RenderResult not_started = renderer.render(make_quad_scene(), make_settings(), control);
    EXPECT_FALSE(not_started.is_complete);
    EXPECT_TRUE(not_started.color.empty());
    EXPECT_TRUE(renderer.render(make_quad_scene(), make_settings()).is_complete);
}

TEST(Renderer, StaysUsableAfterExceptions) {
    const Scene scene = make_quad_scene();
    Renderer renderer;
    EXPECT_THAT([&] { renderer.render(Scene::open({"missing.obj"})); }, ThrowsMessage<Error>(HasSubstr("missing.obj")));
    const Image expected = renderer.render(scene, make_settings()).color;
    EXPECT_THAT([&] { renderer.render(scene, make_settings().set("film.gama", "2")); },
                ThrowsMessage<UsageError>(HasSubstr("'film.gamma'")));
    EXPECT_THROW(renderer.render(scene, {.eye = {0, 0, 0}}, make_settings()), UsageError);
    EXPECT_THROW(renderer.render(scene, make_settings().set_samples(1 << 20), {.on_progress = [](double) { throw 7; }}),
                 int);
    EXPECT_TRUE(renderer.render(scene, make_settings()).color == expected);
}

}  // namespace
}  // namespace clview::api_test

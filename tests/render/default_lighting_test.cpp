// The default lighting and exposure of a model.
#include <numbers>

#include "render/test_model.h"
#include "support/small_scene.h"

namespace clview::detail {
namespace {

const Arguments inside_view{"--eye", "0,0,3", "--target", "0,0,0"};

std::string save_lit_quad(float lux) {
    TestModel model;
    model.add_quad({}, {1, 0, 0}, {0, 1, 0}, make_diffuse_material(glm::vec3{0.5F}));
    model.add_directional_light({0, 0, -1}, lux);
    return model.save();
}

// The light leaves the front of the box dark.
std::string save_backlit_box(float lux) {
    TestModel model;
    model.add_box({}, glm::vec3{1}, make_diffuse_material(glm::vec3{0.5F}));
    model.add_directional_light({-1, -1, 0.1F}, lux);
    return model.save();
}

TEST(DefaultLighting, AutoExposureCancelsLightIntensity) {
    const float expected = compute_mean(render_display(save_lit_quad(1))).g;
    EXPECT_NEAR(expected, 120, 20);
    for (const float lux : {0.001F, 95.0F, 105.0F, 1e5F})
        EXPECT_NEAR(compute_mean(render_display(save_lit_quad(lux))).g, expected, 1.5) << lux;
}

TEST(DefaultLighting, ExrStoresUnexposedRadiance) {
    for (const float lux : {95.0F, 1e4F})
        EXPECT_NEAR(compute_mean(render_linear(save_lit_quad(lux))).g, 0.5 * lux * std::numbers::inv_pi, 1e-3 * lux);
}

TEST(DefaultLighting, StudioScalesWithLightIntensity) {
    for (const float lux : {0.01F, 3.0F, 3000.0F}) {
        const float front = compute_mean(render_display(save_backlit_box(lux)), 13, 18, 1).g;
        EXPECT_GT(front, 90) << lux;
        EXPECT_LT(front, 200) << lux;
    }
}

TEST(DefaultLighting, ExplicitEnvironmentAndExposureOverrideDefaults) {
    EXPECT_EQ(compute_mean(render_display(save_backlit_box(3), {"--env", "none"}), 13, 18, 1).g, 0);
    const Arguments unexposed{"--set", "film.exposure=0", "--set", "film.tone_map=none"};
    EXPECT_EQ(compute_mean(render_display(save_lit_quad(95), unexposed)).g, 255);
    write_cards();
    EXPECT_FALSE(read_view_values(render_model("cards.obj", "dim.png", {"--env", "0.01"})).contains("film.exposure"));
}

TEST(DefaultLighting, SmallEmitterKeepsStudioAndExposure) {
    TestModel model;
    model.add_box({}, glm::vec3{1}, make_diffuse_material(glm::vec3{0.5F}));
    model.add_quad({0, 0, 1.01F}, {0.2F, 0, 0}, {0, 0.2F, 0}, make_emissive_material(10));
    const nlohmann::json values = read_view_values(render_model(model.save(), "image.png", {}));
    for (const char* key : {"film.exposure", "lighting.environment", "lighting.studio_strength"})
        EXPECT_FALSE(values.contains(key)) << key;
}

TEST(DefaultLighting, UnlitMaterialCancelsAutoExposure) {
    nlohmann::json unlit = make_diffuse_material(glm::vec3{0.2159F});
    unlit["extensions"] = {{"KHR_materials_unlit", nlohmann::json::object()}};
    TestModel model;
    model.add_quad({}, {1, 0, 0}, {0, 1, 0}, make_diffuse_material(glm::vec3{0.5F}));
    model.add_quad({0, 0, 0.01F}, {0.4F, 0, 0}, {0, 0.4F, 0}, unlit);
    model.add_directional_light({0, 0, -1}, 1000);
    EXPECT_NEAR(compute_mean(render_display(model.save(), {"--set", "film.tone_map=none"})).g, 128, 1);
    EXPECT_NEAR(compute_mean(render_linear(model.save(), {"--reference"})).g, 0.2159, 1e-4);
}

TEST(DefaultLighting, EmitterLitRoomUsesNoEnvironment) {
    std::vector<float> levels;
    for (const float radiance : {0.2F, 20.0F, 20000.0F}) {
        TestModel model;
        model.add_box({}, glm::vec3{4}, make_diffuse_material(glm::vec3{0.5F}), Facing::inward);
        model.add_quad({0, 3.9F, 0}, {1, 0, 0}, {0, 0, 1}, make_emissive_material(radiance));
        levels.push_back(compute_mean(render_display(model.save(), inside_view), 16, 16, 12).g);
        EXPECT_EQ(nlohmann::json::parse(run_clview({"info", "model.gltf", "--json"}).out)["environment"], "none");
    }
    EXPECT_NEAR(levels[0], 120, 30);
    EXPECT_THAT(levels, testing::Each(testing::FloatNear(levels[0], 3)));
}

TEST(DefaultLighting, ClosedDomeIsLit) {
    for (const bool double_sided : {false, true}) {
        for (const bool has_sun : {false, true}) {
            nlohmann::json dome = make_diffuse_material(glm::vec3{0.5F});
            dome["doubleSided"] = double_sided;
            TestModel model;
            model.add_box({}, glm::vec3{0.5F}, make_diffuse_material(glm::vec3{0.5F}));
            model.add_box({}, glm::vec3{50}, dome, Facing::inward);
            if (has_sun) model.add_directional_light({-1, -2, -1}, 1000);
            const float level = compute_mean(render_display(model.save(), inside_view)).g;
            EXPECT_TRUE(level > 80 && level < 220) << level << " for " << double_sided << has_sun;
        }
    }
}

TEST(DefaultLighting, DefaultCameraFacesSingleSidedQuad) {
    TestModel model;
    model.add_quad({}, {-1, 0, 0}, {0, 1, 0}, make_diffuse_material({0, 0.5F, 0}));
    EXPECT_EQ(compute_mean(render_linear(model.save(), {"--reference"})).r, 0);
}

TEST(DefaultLighting, SavedViewFixesLighting) {
    const fs::path first = render_model(save_backlit_box(3000), "first.png", {});
    const nlohmann::json stored = read_view_values(first);
    EXPECT_EQ(compute_max_difference(read_byte_image(first), render_display("first.png", {"model.gltf"})), 0);

    const nlohmann::json view{{"clview_view", 2}, {"files", {"model.gltf"}}, {"values", stored}};
    write_file_atomically(get_scratch_directory() / "view.json", view.dump());
    save_backlit_box(30);
    const nlohmann::json second = read_view_values(render_model("view.json", "later.png", {"--eye", "5,5,0"}));
    for (const char* key : {"film.exposure", "lighting.studio_strength"}) EXPECT_EQ(second.at(key), stored.at(key));
}

TEST(DefaultLighting, ReplacingModelRecomputesLighting) {
    const nlohmann::json stored = read_view_values(render_model(save_lit_quad(1000), "first.png", {}));
    const nlohmann::json view{{"clview_view", 2}, {"files", {"model.gltf"}}, {"values", stored}};
    write_file_atomically(get_scratch_directory() / "view.json", view.dump());
    TestModel other;
    other.add_quad({}, {1, 0, 0}, {0, 1, 0}, make_diffuse_material(glm::vec3{0.5F}));
    EXPECT_GT(compute_mean(render_display("view.json", {other.save("other.gltf")})).g, 100);
    render_model("view.json", "{name}.png", {"--each", "other.gltf"});
    EXPECT_GT(compute_mean(read_byte_image(get_scratch_directory() / "other.png")).g, 100);
}

TEST(DefaultLighting, AccountsForOrbitTurntableAndLightScale) {
    TestModel model;
    model.add_box({}, glm::vec3{1}, make_diffuse_material(glm::vec3{0.5F}));
    model.add_directional_light({-1, -1, -1}, 1000);
    EXPECT_EQ(read_view_values(render_model(model.save(), "front.png", {})).at("lighting.environment"), "none");
    EXPECT_GT(compute_mean(render_display("model.gltf", {"--orbit", "180,0"})).g, 80);
    EXPECT_GT(compute_mean(render_display("model.gltf", {"--turntable", "2", "--fps", "1", "--frames", "1"})).g, 80);
    EXPECT_GT(compute_mean(render_display("model.gltf", {"--set", "lighting.light_scale=0.001464"})).g, 80);
}

TEST(DefaultLighting, IsConstantAcrossFramesShardsAndTiles) {
    const std::string model = save_backlit_box(3000);
    const nlohmann::json exposure = read_view_values(render_model(model, "still.png", {})).at("film.exposure");
    render_model(model, "frame%d.png", {"--turntable", "1", "--fps", "4", "--shard", "2/2", "--set", "render.tile=16"});
    EXPECT_EQ(read_view_values(get_scratch_directory() / "frame2.png").at("film.exposure"), exposure);
    EXPECT_EQ(read_view_values(get_scratch_directory() / "frame3.png").at("film.exposure"), exposure);

    render_model(model, "1.film", {"--shard", "1/2"});
    render_model(model, "2.film", {"--shard", "2/2"});
    for (const Arguments& options : {Arguments{"--reference"}, Arguments{}}) {
        Arguments merge{"merge", "1.film", "2.film", "-o", "merged.png"};
        merge.append_range(options);
        ASSERT_EQ(run_clview(merge).status, 0);
        EXPECT_NEAR(compute_mean(read_byte_image(get_scratch_directory() / "merged.png"), 16, 16, 12).g,
                    compute_mean(read_byte_image(get_scratch_directory() / "still.png"), 16, 16, 12).g, 2);
    }
}

TEST(DefaultLighting, Version1ViewKeepsLightUnitsAndBackFaces) {
    write_file_atomically(get_scratch_directory() / "old.json", R"({"clview_view": 1, "files": [{"path": "model.gltf"}],
        "values": {"camera.eye": "0,0,3", "camera.target": "0,0,0"}})");
    save_lit_quad(6830);
    EXPECT_NEAR(compute_mean(render_linear("old.json")).g, 0.5 * 10 * std::numbers::inv_pi, 1e-3);
    const fs::path migrated = render_model("old.json", "migrated.png", {});
    EXPECT_FALSE(read_view_values(migrated).contains("film.exposure"));
    EXPECT_EQ(compute_max_difference(read_byte_image(migrated), render_display("migrated.png", {"model.gltf"})), 0);
    EXPECT_EQ(compute_mean(render_linear("old.json", {"--eye", "0,0,-3", "--env", "1"})).a, 1);
    EXPECT_LT(compute_mean(render_linear("old.json", {"--eye", "0,0,-3", "--env", "1"})).g, 0.6);
}

TEST(DefaultLighting, SelectsExpectedEnvironmentForCorpusModels) {
    const fs::path corpus = get_shared_directory() / "corpus";
    if (!fs::exists(corpus)) GTEST_SKIP() << "There is no " << corpus;
    const auto get_environment = [&](const char* file) {
        return nlohmann::json::parse(run_clview({"info", corpus / file, "--json"}).out).at("environment");
    };
    EXPECT_EQ(get_environment("fidelity/GlamVelvetSofa/GlamVelvetSofa.gltf"), "studio");
    EXPECT_EQ(get_environment("interiors/veach-bidir-room.glb"), "none");
    const FloatImage tokyo = render_linear(corpus / "formats/gltf/LittlestTokyo.glb", {"--clay", "0.5", "--reference"});
    EXPECT_GT(compute_mean(tokyo).g, 0.1);
}

}  // namespace
}  // namespace clview::detail

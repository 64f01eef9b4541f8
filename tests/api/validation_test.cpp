#include <cmath>

#include <gmock/gmock.h>

#include "api/scenes.h"

namespace clview::api_test {
namespace {

void expect_usage_error(const std::function<void()>& action, const std::string& message) {
    EXPECT_THAT(action, testing::ThrowsMessage<UsageError>(testing::HasSubstr(message)));
}

TEST(Image, RejectsIndicesOutsideEachDimension) {
    const Image image{2, 2, 1, {1, 2, 3, 4}};
    EXPECT_EQ(image.at(0, 1), 3);
    EXPECT_THROW(std::ignore = image.at(2, 0), std::out_of_range);
    EXPECT_THROW(std::ignore = image.at(0, 0, 1), std::out_of_range);
}

TEST(Scene, RejectsInvalidMeshes) {
    Scene scene = make_quad_scene();
    const auto expect_rejected = [&](const Mesh& mesh, const std::string& message) {
        expect_usage_error([&] { scene.add_mesh(mesh); }, message);
    };
    const std::span<const float> positions = quad_positions;
    const std::span<const std::uint32_t> indices = quad_indices;
    const std::vector<float> with_nan{0, 0, 0, 1, NAN, 0, 0, 1, 0};
    expect_rejected({.positions = positions.first(11), .indices = indices}, "Mesh::positions has 11 values");
    expect_rejected({.positions = positions, .indices = indices.first(4)}, "Mesh::indices has 4 values");
    expect_rejected({.positions = positions}, "Mesh::indices has 0 values");
    expect_rejected({.positions = positions.first(9), .indices = indices}, "Mesh::indices[5] is 3");
    expect_rejected({.positions = with_nan, .indices = indices.first(3)}, "Mesh::positions[4] is nan");
    expect_rejected({.positions = positions, .indices = indices, .normals = positions.first(9)},
                    "Mesh::normals has 9 values; expected 12");
    expect_rejected({.positions = positions, .indices = indices, .uvs = positions}, "Mesh::uvs has 12 values");
    expect_rejected(make_quad(1), "Mesh::material is 1");
    expect_rejected(make_quad(-1), "Mesh::material is -1");
    Mesh transposed = make_quad(0);
    transposed.world_from_object[12] = 5;
    expect_rejected(transposed, "Mesh::world_from_object");
    EXPECT_EQ(scene.get_triangle_count(), 2);
}

TEST(Scene, RejectsInvalidMaterialsAndLights) {
    Scene scene;
    expect_usage_error([&] { scene.add_material({.roughness = 2}); }, "Material::roughness is 2");
    expect_usage_error([&] { scene.add_material({.emission = {0, -1, 0}}); }, "Material::emission[1] is -1");
    expect_usage_error([&] { scene.add_material({.base_color_texture = {2, 2, 4, {0, 0}}}); },
                       "Material::base_color_texture has 2 values");
    expect_usage_error([&] { scene.add_light({.direction = {0, 0, 0}}); }, "Light::direction");
    expect_usage_error([&] { scene.add_light({.inner_cone_degrees = 60}); }, "Light::inner_cone_degrees is 60");
    EXPECT_EQ(scene.add_material({}), 0);
}

TEST(Settings, RejectsInvalidValuesAndKeepsItsState) {
    Settings settings;
    settings.set_size(8, 4).set("film.filter", "box");
    const auto expected = settings.get_overrides();
    expect_usage_error([&] { settings.set_size(0, 4); }, "from 1 to 16384");
    expect_usage_error([&] { settings.set("film.filter", "boks"); }, "film.filter");
    expect_usage_error([&] { settings.set_camera({.fov_y_degrees = 200}); }, "camera.fov");
    EXPECT_EQ(settings.get_overrides(), expected);
    EXPECT_FALSE(settings.reset("film.filter").get_overrides().contains("film.filter"));
}

TEST(Settings, TypedSettersUseTheDocumentedKeys) {
    const Settings settings = Settings{}.set_time_limit(1.5).set_seed(7).set_max_bounces(2).set_denoise(false);
    const std::map<std::string, std::string> expected{
        {"render.seconds", "1.5"}, {"trace.seed", "7"}, {"trace.bounces", "2"}, {"trace.denoise", "false"}};
    EXPECT_EQ(settings.get_overrides(), expected);
}

TEST(SaveImage, RejectsInvalidImagesAndExtensions) {
    const Image pixel{1, 1, 3, {0, 0, 0}};
    expect_usage_error([&] { save_image("unused.png", pixel); }, ".exr");
    expect_usage_error([] { save_image("unused.exr", SrgbImage{1, 1, 3, {0, 0, 0}}); }, ".png");
    expect_usage_error([] { save_image("unused.exr", Image{2, 2, 3, {0}}); }, "has 1 values");
    expect_usage_error([] { save_image("unused.exr", Image{}); }, "is empty");
    expect_usage_error([&] { save_image("unused.exr", pixel, {{"depth", Image{2, 1, 1, {0, 0}}}}); }, "depth");
}

}  // namespace
}  // namespace clview::api_test

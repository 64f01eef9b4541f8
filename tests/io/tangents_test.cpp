#include "scene/tangents.h"

#include "io/gltf_file.h"

namespace clview::detail {
namespace {

// A square in the XY plane as two triangles, 0 1 2 and 0 2 3, whose normal texture uses the second UV set.
GltfFile make_normal_mapped_square(const std::vector<float>& uvs) {
    GltfFile file;
    file.root.update(R"({"materials": [{"normalTexture": {"index": 0, "texCoord": 1}}], "textures": [{"source": 0}],
        "images": [{"uri": "data:,P5 1 1 255 x"}]})"_json);
    file.get_primitive() = {{"mode", 6},
                            {"material", 0},
                            {"attributes",
                             {{"POSITION", file.add_float_accessor("VEC3", 4, {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0})},
                              {"NORMAL", file.add_float_accessor("VEC3", 4, {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1})},
                              {"TEXCOORD_0", file.add_float_accessor("VEC2", 4, {0, 0, 0, 1, 1, 1, 1, 0})},
                              {"TEXCOORD_1", file.add_float_accessor("VEC2", 4, uvs)}}}};
    return file;
}

TEST(Tangents, AreAveragedAcrossAnEdgeFromTheNormalTexturesUvSet) {
    GltfFile file = make_normal_mapped_square({0, 1, 1, 1, 1, 0, 0, -1});
    const Model model = file.load_as_model();
    const glm::vec3 first{1, 0, 0};
    const glm::vec3 second = glm::normalize(glm::vec3{2, 1, 0});
    const glm::vec4 shared{glm::normalize(first + second), 1};
    EXPECT_THAT(model.scene.meshes.at(0)->tangents, ElementsAre(IsCloseTo(shared), IsCloseTo(glm::vec4(first, 1)),
                                                                IsCloseTo(shared), IsCloseTo(glm::vec4(second, 1))));
    EXPECT_THAT(model.film_1_differences, ElementsAre("generated tangents"));
    file.root["materials"][0] = json::object();
    EXPECT_THAT(file.load_as_model().scene.meshes.at(0)->tangents, IsEmpty());
}

TEST(Tangents, MirroredUvsSplitVerticesAndMorphTargetsFollow) {
    GltfFile file = make_normal_mapped_square({0, 1, 1, 1, 1, 0, 1, 1});
    // A rotation by 90 degrees about Z.
    file.get_primitive()["targets"] = {
        {{"POSITION", file.add_float_accessor("VEC3", 4, {0, 0, 0, -1, 1, 0, -2, 0, 0, -1, -1, 0})}}};
    file.set_animation(0, "weights", "LINEAR", file.add_float_accessor("SCALAR", 2, {0, 1}));
    const Model model = file.load_as_model();
    const auto expect_tangents = [](const Scene& scene, const std::array<glm::vec4, 2>& expected) {
        const Mesh& mesh = *scene.meshes.at(0);
        EXPECT_EQ(mesh.positions.size(), 6);
        EXPECT_EQ(compute_total_area(scene), 1);
        for (size_t triangle = 0; triangle < 2; ++triangle)
            for (int i = 0; i < 3; ++i)
                EXPECT_THAT(mesh.tangents.at(mesh.triangles[triangle][i]), IsCloseTo(expected[triangle]));
    };
    expect_tangents(model.scene, {glm::vec4{1, 0, 0, 1}, glm::vec4{0, 1, 0, -1}});
    expect_tangents(model.pose(0, 2), {glm::vec4{0, 1, 0, 1}, glm::vec4{-1, 0, 0, -1}});
}

}  // namespace
}  // namespace clview::detail

// Hidden nodes are neither drawn nor framed, and keep their instance indices.
#include <fmt/core.h>

#include "io/fbx_file.h"
#include "io/gltf_file.h"
#include "support/program.h"

namespace clview::detail {
namespace {

std::vector<size_t> count_instance_triangles(const Scene& scene) {
    std::vector<size_t> counts;
    counts.reserve(scene.instances.size());
    for (const Instance& instance : scene.instances) counts.push_back(scene.meshes[instance.mesh]->triangles.size());
    return counts;
}

TEST(Visibility, GltfHidesDescendantsAndLightsButNotCameras) {
    GltfFile file;
    file.root.update(R"({"extensionsRequired": ["KHR_node_visibility"], "scenes": [{"nodes": [0, 2]}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}, "cameras": [{"type": "perspective"}],
        "nodes": [{"mesh": 0, "children": [1], "translation": [9, 0, 0],
                   "extensions": {"KHR_node_visibility": {"visible": false}}},
                  {"mesh": 0, "camera": 0,
                   "extensions": {"KHR_lights_punctual": {"light": 0}, "KHR_node_visibility": {"visible": true}}},
                  {"mesh": 0}]})"_json);
    const Model model = file.load_as_model();
    EXPECT_THAT(count_instance_triangles(model.scene), ElementsAre(0, 0, 1));
    EXPECT_THAT(model.scene.lights, IsEmpty());
    EXPECT_EQ(model.scene.cameras.size(), 1);
    EXPECT_THAT(model.film_1_differences, ElementsAre("hidden nodes"));
    EXPECT_EQ(json::parse(run_clview({"info", "a.gltf", "--json"}).out)["bounds"]["high"], json({1, 1, 0}));
}

TEST(Visibility, ZeroScaleHidesButFlatteningDoesNot) {
    GltfFile file;
    file.root["scenes"][0]["nodes"] = {0, 1};
    file.root["nodes"] = R"([{"mesh": 0}, {"mesh": 0, "scale": [1, 1, 0]}])"_json;
    EXPECT_THAT(file.load_as_model().film_1_differences, IsEmpty());
    file.set_animation(0, "scale", "LINEAR", file.add_float_accessor("VEC3", 2, {1, 1, 1, 0, 0, 0}));
    const Model model = file.load_as_model();
    EXPECT_THAT(count_instance_triangles(model.pose(0, 1)), ElementsAre(1, 1));
    EXPECT_THAT(count_instance_triangles(model.pose(0, 2)), ElementsAre(0, 1));
    EXPECT_THAT(model.film_1_differences, ElementsAre("hidden nodes"));
}

TEST(Visibility, SkinFollowsTheScaleOfItsJointsOnly) {
    GltfFile file;
    file.root["nodes"] = R"([{"mesh": 0, "skin": 0, "scale": [0, 0, 0]}, {}])"_json;
    file.bind_to_joint({1}, 0);
    EXPECT_THAT(count_instance_triangles(file.load_as_model().scene), ElementsAre(1));
    file.root["nodes"][1]["scale"] = {0, 0, 0};
    EXPECT_THAT(count_instance_triangles(file.load_as_model().scene), ElementsAre(0));
}

TEST(Visibility, BinaryFbxHidesDescendants) {
    const auto make_model = [](std::int64_t id, double visibility) {
        return make_fbx_model(id, {{"P", {"Visibility", "Visibility", "", "A", visibility}}});
    };
    const std::string bytes = make_binary_fbx(
        {make_fbx_triangle(9, {0, 0, 0, 1, 0, 0, 0, 1, 0}), make_model(1, 0), make_model(2, 1), make_model(3, 1)},
        {{1, 0}, {2, 1}, {3, 0}, {9, 1}, {9, 2}, {9, 3}});
    EXPECT_THAT(count_instance_triangles(load_model_from_bytes("a.fbx", bytes).scene), ElementsAre(0, 0, 1));
}

TEST(Visibility, TextFbxReadsVisibilityAndShow) {
    const auto count_loaded_triangles = [](const std::string& property) {
        const std::string text = fmt::format(R"(; FBX 7.4.0 project file
FBXHeaderExtension: {{
FBXVersion: 7400
}}
Objects: {{
Geometry: 9, "Geometry::g", "Mesh" {{
Vertices: *9 {{
a: 0,0,0,1,0,0,0,1,0
}}
PolygonVertexIndex: *3 {{
a: 0,1,-3
}}
}}
Model: 1, "Model::part", "Mesh" {{
Version: 232
Properties70: {{
P: {}
}}
}}
}}
Connections: {{
C: "OO",1,0
C: "OO",9,1
}}
)",
                                             property);
        return count_triangles(load_model_from_bytes("a.fbx", text).scene);
    };
    EXPECT_EQ(count_loaded_triangles(R"("Visibility", "Visibility", "", "A",1)"), 1);
    EXPECT_EQ(count_loaded_triangles(R"("Visibility", "Visibility", "", "A",0)"), 0);
    EXPECT_EQ(count_loaded_triangles(R"("Show", "bool", "", "",0)"), 0);
}

}  // namespace
}  // namespace clview::detail

#include <webp/encode.h>

#include "io/gltf_file.h"

namespace clview::detail {
namespace {

void add_webp_texture(GltfFile& file, const std::array<u8, 4>& rgba) {
    u8* data = nullptr;
    const size_t size = WebPEncodeLosslessRGBA(rgba.data(), 1, 1, 4, &data);
    file.root["images"] = {{{"bufferView", file.add_buffer_view({reinterpret_cast<char*>(data), size})}}};
    file.root["textures"] = R"([{"extensions": {"EXT_texture_webp": {"source": 0}}}])"_json;
    WebPFree(data);
}

glm::dvec3 get_second_vertex(const Scene& scene) { return get_world_vertices(scene).at(1); }

TEST(Gltf, ComposesNodeTransforms) {
    GltfFile file;
    file.root["nodes"] = R"([{"children": [1], "translation": [0, 0, 5], "rotation": [0, 0, 0.70710678, 0.70710678]},
        {"mesh": 0, "matrix": [2,0,0,0, 0,2,0,0, 0,0,2,0, 1,0,0,1]}, {"mesh": 0}])"_json;
    const Scene scene = file.load_as_model().scene;
    EXPECT_EQ(count_triangles(scene), 1);
    EXPECT_THAT(get_second_vertex(scene), IsCloseTo(glm::dvec3(0, 3, 5)));
    EXPECT_EQ(load_model_from_bytes("bom.gltf", "\xEF\xBB\xBF" + file.serialize_json()).scene.instances.size(), 1);
}

TEST(Gltf, SparseAndNormalizedAccessors) {
    GltfFile file;
    file.root["accessors"][0]["sparse"] = {
        {"count", 1},
        {"indices", {{"bufferView", file.add_buffer_view("\x01")}, {"componentType", 5121}}},
        {"values", {{"bufferView", file.add_buffer_view(to_raw_bytes<float>({7, 8, 9}))}}}};
    file.get_primitive()["attributes"]["COLOR_0"] =
        file.add_accessor("VEC3", 5121, 3, to_raw_bytes<u8>({255, 51, 0, 0, 0, 0, 0, 0, 0}));
    const Scene scene = file.load_as_model().scene;
    EXPECT_EQ(get_second_vertex(scene), glm::dvec3(7, 8, 9));
    EXPECT_THAT(scene.meshes[0]->colors[0], IsCloseTo(glm::vec4(1, 0.2, 0, 1)));
}

TEST(Gltf, InterpolatesStepLinearAndCubicKeyframes) {
    GltfFile file;
    const auto get_x_at_time = [&](double seconds) {
        return get_second_vertex(file.load_as_model().pose(0, seconds)).x - 1;
    };
    file.set_animation(0, "translation", "STEP", file.add_float_accessor("VEC3", 2, {0, 0, 0, 4, 0, 0}));
    EXPECT_EQ(get_x_at_time(1.9), 0);
    file.root["animations"][0]["samplers"][0]["interpolation"] = "LINEAR";
    EXPECT_EQ(get_x_at_time(0.5), 1);
    EXPECT_EQ(get_x_at_time(9), 4);
    file.set_animation(0, "translation", "CUBICSPLINE",
                       file.add_float_accessor("VEC3", 6, {9, 0, 0, 0, 0, 0, 0, 0, 0, 12, 0, 0, 8, 0, 0, 9, 0, 0}));
    EXPECT_NEAR(get_x_at_time(1.5), 1.5 * 1.5 * 1.5, 1e-5) << "the keyframes sample t^3";
    file.set_animation(0, "rotation", "LINEAR",
                       file.add_float_accessor("VEC4", 2, {0, 0, 0, 1, 0, 0, -0.70710678f, -0.70710678f}));
    EXPECT_THAT(get_second_vertex(file.load_as_model().pose(0, 2.0 / 3)),
                IsCloseTo(glm::dvec3(std::sqrt(0.75), 0.5, 0)))
        << "slerp takes the shorter arc";
}

TEST(Gltf, RejectsUnsupportedMinVersion) {
    GltfFile file;
    file.root["asset"] = {{"version", "2.1"}, {"minVersion", "2.0"}};
    EXPECT_EQ(count_triangles(file.load_as_model().scene), 1);
    file.root["asset"]["minVersion"] = "2.1";
    EXPECT_THAT(get_load_error("a.gltf", file.serialize_json()),
                HasSubstr("'asset.minVersion' is \"2.1\"; expected at most 2.0"));
}

TEST(Gltf, DataUrisMayBePercentEncoded) {
    GltfFile file;
    file.root["accessors"][0]["componentType"] = 5121;
    file.root["bufferViews"][0]["byteLength"] = 9;
    for (const std::string data : {",%00%00%00%00%00>%00%01%00", ";base64,AAAAAAA%2BAAEA"}) {
        file.root["buffers"][0]["uri"] = "data:application/octet-stream" + data;
        EXPECT_EQ(get_second_vertex(file.load_as_model().scene), glm::dvec3(0, 0, 62)) << data;
    }
}

TEST(Gltf, MorphsTangentsAndClampsVertexColors) {
    GltfFile file;
    json& attributes = file.get_primitive()["attributes"];
    attributes["NORMAL"] = file.add_float_accessor("VEC3", 3, {0, 0, 1, 0, 0, 1, 0, 0, 1});
    attributes["TANGENT"] = file.add_float_accessor("VEC4", 3, {1, 0, 0, -1, 1, 0, 0, -1, 1, 0, 0, -1});
    attributes["COLOR_0"] = file.add_float_accessor("VEC3", 3, {2, -1, 0.5, 0, 0, 0, 0, 0, 0});
    file.get_primitive()["targets"] = {{{"TANGENT", file.add_float_accessor("VEC3", 3, {-2, 2, 0, 0, 0, 0, 0, 0, 0})}}};
    file.root["meshes"][0]["weights"] = {0.5};
    const Scene scene = file.load_as_model().scene;
    EXPECT_EQ(scene.meshes.at(0)->tangents.at(0), glm::vec4(0, 1, 0, -1));
    EXPECT_EQ(scene.meshes[0]->colors.at(0), glm::vec4(1, 0, 0.5, 1));
}

TEST(Gltf, SkinWindingDependsOnJointsOnly) {
    for (const auto& [node_scale, joint_scale] : {std::pair{1, 1}, {1, -1}, {-1, 1}, {-1, -1}}) {
        GltfFile file;
        file.root["nodes"] = {{{"mesh", 0}, {"skin", 0}, {"scale", {node_scale, 1, 1}}},
                              {{"scale", {joint_scale, 1, 1}}}};
        file.bind_to_joint({1}, 0);
        const Model model = file.load_as_model();
        const std::vector<glm::dvec3> vertices = get_world_vertices(model.scene);
        EXPECT_EQ(glm::cross(vertices.at(1) - vertices[0], vertices[2] - vertices[0]), glm::dvec3(0, 0, 1));
        EXPECT_EQ(model.film_1_differences.empty(), node_scale == joint_scale);
    }
}

TEST(Gltf, PointsAndLinesWithoutNormalsAreUnlit) {
    GltfFile file;
    file.root["materials"] =
        R"([{"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0, 0, 1]}, "emissiveFactor": [0, 1, 0]}])"_json;
    file.root["meshes"][0]["primitives"] = R"([{"attributes": {"POSITION": 0}, "mode": 3, "material": 0},
        {"attributes": {"POSITION": 0, "NORMAL": 0}, "mode": 0, "material": 0}])"_json;
    const Model model = file.load_as_model();
    const Material& lines = model.scene.materials.at(model.scene.instances.at(0).material);
    EXPECT_TRUE(lines.unlit);
    EXPECT_EQ(lines.base_color, glm::vec3(0.5, 1, 0));
    EXPECT_FALSE(model.scene.materials.at(model.scene.instances.at(1).material).unlit);
    EXPECT_THAT(model.film_1_differences, ElementsAre("unlit points and lines"));
}

TEST(Gltf, MorphsBeforeSkinningAndIgnoresMeshNodeTransform) {
    GltfFile file;
    file.root["nodes"] =
        R"([{"mesh": 0, "skin": 0, "weights": [0.5], "translation": [99, 0, 0]}, {}, {"scale": [3, 3, 3]}])"_json;
    file.root["skins"] = R"([{"joints": [1, 2]}])"_json;
    file.get_primitive()["targets"] = {{{"POSITION", 0}}};
    file.get_primitive()["attributes"]["JOINTS_0"] =
        file.add_accessor("VEC4", 5121, 3, to_raw_bytes<u8>({0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0}));
    file.get_primitive()["attributes"]["WEIGHTS_0"] =
        file.add_float_accessor("VEC4", 3, {1, 0, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0});
    file.set_animation(0, "weights", "LINEAR", file.add_float_accessor("SCALAR", 2, {0, 1}));
    const Model model = file.load_as_model();
    EXPECT_THAT(get_second_vertex(model.scene), IsCloseTo(glm::dvec3(3, 0, 0)));
    EXPECT_THAT(get_second_vertex(model.pose(0, 2)), IsCloseTo(glm::dvec3(4, 0, 0)));
    EXPECT_EQ(model.clips.at(0).seconds, 2);
}

TEST(Gltf, SelectsVariantAndSceneByNameOrIndex) {
    GltfFile file;
    file.root["materials"] = R"([{"name": "plain"}, {"name": "fancy"}])"_json;
    file.root["extensions"] = R"({"KHR_materials_variants": {"variants": [{"name": "day"}, {"name": "night"}]}})"_json;
    file.root["scenes"].push_back({{"name", "void"}});
    file.get_primitive().update(
        R"({"material": 0, "extensions": {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}}})"_json);
    EXPECT_EQ(file.load_as_model({.variant = "day"}).scene.materials.at(0).name, "plain");
    EXPECT_EQ(file.load_as_model({.variant = "night"}).scene.materials.at(0).name, "fancy");
    EXPECT_THAT(file.load_as_model({.scene = "1"}).scene.instances, IsEmpty());
    EXPECT_THROW(file.load_as_model({.variant = "dusk"}), UsageError);
}

TEST(Gltf, ReadsSpecularGlossinessFromWebpWithThirdUvSet) {
    GltfFile file;
    add_webp_texture(file, {10, 20, 30, 200});
    file.root["materials"] =
        R"([{"extensions": {"KHR_materials_pbrSpecularGlossiness": {"specularFactor": [0.4, 0.2, 0.04],
        "glossinessFactor": 0.5, "specularGlossinessTexture": {"index": 0, "texCoord": 2}}}}])"_json;
    file.get_primitive()["material"] = 0;
    file.get_primitive()["attributes"]["TEXCOORD_2"] = file.add_float_accessor("VEC2", 3, {1, 2, 3, 4, 5, 6});
    const Scene scene = file.load_as_model().scene;
    const Material& material = scene.materials.at(0);
    EXPECT_THAT(material.specular_color, IsCloseTo(glm::vec3(10, 5, 1)));
    EXPECT_EQ(scene.images.at(material.specular_color_map.image)->at(0, 0), glm::u8vec4(10, 20, 30, 200));
    EXPECT_EQ(scene.images.at(material.metallic_roughness_map.image)->at(0, 0).g, 155);
    EXPECT_EQ(scene.meshes[0]->uvs[material.specular_color_map.uv_set].at(1), glm::vec2(3, 4));
}

TEST(Gltf, AppliesNodeTransformsToCamerasAndLights) {
    GltfFile file;
    file.root["scenes"][0]["nodes"].push_back(1);
    file.root["nodes"].push_back(
        R"({"camera": 0, "translation": [0, 0, 4], "extensions": {"KHR_lights_punctual": {"light": 0}}})"_json);
    file.root["cameras"] = R"([{"type": "orthographic", "orthographic": {"xmag": 2, "ymag": 2}}])"_json;
    file.root["extensions"] = R"({"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 68300}]}})"_json;
    const Model model = file.load_as_model();
    const Camera camera = model.scene.cameras.at(0).camera;
    EXPECT_TRUE(camera.orthographic);
    EXPECT_NEAR(glm::distance(camera.eye, camera.target) * std::tan(glm::radians(camera.fov_y_degrees / 2)), 2, 1e-5);
    EXPECT_EQ(model.scene.lights.at(0).position, glm::dvec3(0, 0, 4));
    EXPECT_EQ(model.scene.lights[0].intensity.r, 68300);
}

TEST(Gltf, ReadsLightRangeAndNarrowFieldOfView) {
    GltfFile file;
    file.root["nodes"][0].update(R"({"camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}})"_json);
    file.root["cameras"] = R"([{"type": "perspective", "perspective": {"yfov": 0.001, "znear": 1}}])"_json;
    file.root["extensions"] = R"({"KHR_lights_punctual": {"lights": [{"type": "point", "range": 3}]}})"_json;
    const Model model = file.load_as_model();
    EXPECT_FLOAT_EQ(glm::radians(model.scene.cameras.at(0).camera.fov_y_degrees), 0.001F);
    EXPECT_EQ(model.scene.cameras[0].camera.near_distance, 1);
    EXPECT_EQ(model.scene.lights.at(0).range, 3);
    EXPECT_THAT(model.warnings, IsEmpty());
}

TEST(Gltf, SingleSidedMaterialsCullBackFacesOfTrianglesOnly) {
    GltfFile file;
    file.root["materials"] = R"([{"doubleSided": true}])"_json;
    file.root["meshes"][0]["primitives"] = R"([{"attributes": {"POSITION": 0}, "mode": 3},
        {"attributes": {"POSITION": 0}}, {"attributes": {"POSITION": 0}, "material": 0}])"_json;
    const Scene scene = file.load_as_model().scene;
    std::vector<std::pair<u32, bool>> materials;
    materials.reserve(scene.instances.size());
    for (const Instance& instance : scene.instances)
        materials.emplace_back(instance.material, scene.materials.at(instance.material).cull_back_faces);
    EXPECT_THAT(materials, ElementsAre(std::pair{2U, false}, std::pair{0U, true}, std::pair{1U, false}));
}

// The accessors of Draco primitives have no buffer view, so primitives may share them.
TEST(Gltf, DecodesEachDracoPrimitiveSeparately) {
    SKIP_WITHOUT_SHARED_FILES();
    const fs::path directory = get_shared_directory() / "data/formats/gltf/Box-Draco";
    json box = json::parse(read_file(directory / "Box.gltf"));
    const std::string buffer = box["buffers"][0]["uri"];
    write_test_file(buffer, read_file(directory / buffer));
    json& primitives = box["meshes"][0]["primitives"];
    primitives.push_back(primitives[0]);
    primitives[1]["extensions"]["KHR_draco_mesh_compression"]["bufferView"] = box["bufferViews"].size();
    box["bufferViews"].push_back({{"buffer", 0}, {"byteLength", 4}});
    EXPECT_THAT(get_load_error("a.gltf", box.dump()), HasSubstr("invalid Draco data"));
}

TEST(Gltf, ReportsUnsupportedExtensionsAndNetworkUris) {
    GltfFile file;
    file.root.update(
        R"({"extensionsUsed": ["ACME_glitter"], "images": [{"uri": "https://example.invalid/a.png"}], "textures": [{"source": 0}],
        "materials": [{"normalTexture": {"index": 0}}]})"_json);
    file.get_primitive()["material"] = 0;
    EXPECT_THAT(file.load_as_model().warnings,
                ElementsAre(HasSubstr("ACME_glitter"), HasSubstr("a.png is ignored: network URLs")));
    file.root["extensionsRequired"] = {"ACME_glitter"};
    EXPECT_THAT(get_load_error("a.gltf", file.serialize_json()),
                HasSubstr("'extensionsRequired' contains \"ACME_glitter\""));
}

TEST(Gltf, RejectsInvalidStructure) {
    const auto get_error_after_edit = [](const char* pointer, const json& value) {
        GltfFile file;
        file.root[json::json_pointer{pointer}] = value;
        return get_load_error("a.gltf", file.serialize_json());
    };
    EXPECT_THAT(get_error_after_edit("/nodes/0/children", json::array({0})), HasSubstr("'children' forms a cycle"));
    EXPECT_THAT(get_error_after_edit("/nodes/0/mesh", 4),
                HasSubstr("index into 'meshes' is 4; expected a non-negative integer below 1"));
    EXPECT_THAT(get_error_after_edit("/accessors/0/count", 400'000'000),
                HasSubstr("bufferViews[0] is truncated: expected 4800000000 bytes at offset 0, found 36"));
    EXPECT_THAT(get_error_after_edit("/buffers/0/uri", "missing.bin"), HasSubstr("missing.bin"));
    EXPECT_THAT(get_load_error("a.gltf", "{\n\"asset\": "), HasSubstr("line 2"));
}

}  // namespace
}  // namespace clview::detail

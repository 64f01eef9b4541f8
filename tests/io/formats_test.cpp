// PLY, STL, VOX and the formats that Assimp imports.
#include <fmt/core.h>

#include "models.h"

namespace clview::detail {
namespace {

std::string make_ply_header(const std::string& format, const std::string& face_properties = "") {
    return fmt::format(
        "ply\nformat {} 1.0\nelement vertex 3\nproperty short x\nproperty short y\nproperty short z\n"
        "element face 1\nproperty list uchar uchar vertex_indices\n{}end_header\n",
        format, face_properties);
}

const std::string ply_vertices_text = "0 0 0\n1 0 0\n0 1 0\n";

TEST(Ply, AllEncodingsAgree) {
    const auto expected = get_world_vertices(load_model_from_bytes("a.obj", obj_triangle).scene);
    const std::string face = to_raw_bytes<u8>({3, 0, 1, 2});
    for (const std::string& bytes :
         {make_ply_header("ascii") + ply_vertices_text + "3 0 1 2",
          make_ply_header("binary_little_endian") + to_raw_bytes<u16>({0, 0, 0, 1, 0, 0, 0, 1, 0}) + face,
          make_ply_header("binary_big_endian") + to_raw_bytes<u16>({0, 0, 0, 256, 0, 0, 0, 256, 0}) + face})
        EXPECT_EQ(get_world_vertices(load_model_from_bytes("a.ply", bytes).scene), expected);
}

TEST(Ply, ReadsFaceColorsAndUvs) {
    const std::string header = make_ply_header(
        "ascii", "property list uchar float texcoord\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n");
    const Mesh mesh = *load_model_from_bytes("a.ply", header + ply_vertices_text + "3 0 1 2  6 0 0 1 0 0 1  255 0 188")
                           .scene.meshes.at(0);
    EXPECT_THAT(mesh.colors.at(2), IsCloseTo(glm::vec4(1, 0, 0.50289, 1)));
    EXPECT_EQ(mesh.uvs[0].at(1), glm::vec2(1, 1));
    EXPECT_THAT(mesh.normals, IsEmpty());
}

TEST(Ply, RejectsInvalidCountsAndIndices) {
    EXPECT_THAT(get_load_error("a.ply", make_ply_header("ascii") + ply_vertices_text + "3 0 1 3"),
                HasSubstr("index in element 'face' is 3; expected a non-negative integer below 3"));
    EXPECT_THAT(
        get_load_error(
            "a.ply",
            "ply\nformat ascii 1.0\nelement vertex 200000000\nproperty float x\nproperty float y\nend_header\n1 2"),
        HasSubstr("expected at least 400000000 bytes for 200000000 'vertex' elements, found 3"));
}

TEST(Ply, WarnsOfUnknownHeaderKeyword) {
    EXPECT_THAT(
        load_model_from_bytes("a.ply",
                              "ply\nformat ascii 1.0\nobj_info a\ncomment b\n\nelement vertex 1\nproperty float x\n"
                              "property float y\nproperti float z\nend_header\n1 2 3\n")
            .warnings,
        ElementsAre(HasSubstr("\"properti\" is not supported")));
}

TEST(Stl, ReadsBinaryWithSolidPrefixAndFacetColors) {
    const std::string body = to_raw_bytes<u32>({1}) + to_raw_bytes<float>({0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0});
    const auto load_facet_color = [&](std::string header, u16 bits) {
        header.resize(80, ' ');
        const Scene scene = load_model_from_bytes("a.stl", header + body + to_raw_bytes<u16>({bits})).scene;
        return scene.materials.at(0).base_color *
               (scene.meshes.at(0)->colors.empty() ? glm::vec3{1} : glm::vec3{scene.meshes[0]->colors[0]});
    };
    EXPECT_THAT(load_facet_color("solid part", 0x801F), IsCloseTo(glm::vec3(0, 0, 1)));
    EXPECT_THAT(load_facet_color("COLOR=\xFF\xFF\xFF\xFF", 0x001F), IsCloseTo(glm::vec3(1, 0, 0)));
    EXPECT_THAT(load_facet_color("COLOR=\xFF\xFF\xFF\xFF", 0), IsCloseTo(glm::vec3(1)));
}

TEST(Stl, ReadsUpperCaseAsciiWithCrLf) {
    const Scene scene =
        load_model_from_bytes("a.stl",
                              "\xEF\xBB\xBFSOLID my vertex\r\nFACET NORMAL 0 0 0\r\nOUTER LOOP\r\nVERTEX 0 0 "
                              "0\r\nVERTEX 2E0 0 0\r\nVERTEX 0 1 0\r\nENDLOOP\r\nENDFACET\r\nENDSOLID")
            .scene;
    EXPECT_EQ(compute_total_area(scene), 1);
    EXPECT_EQ(scene.instances.at(0).name, "my vertex");
}

std::string make_vox_string(const std::string& text) {
    return to_raw_bytes<u32>({static_cast<u32>(text.size())}) + text;
}

std::string make_vox_chunk(const std::string& id, const std::string& content) {
    return id + to_raw_bytes<u32>({static_cast<u32>(content.size()), 0}) + content;
}

// A bar of two voxels along X.
std::string make_vox_bar(const std::string& extra_chunks) {
    return "VOX " + to_raw_bytes<u32>({150}) + "MAIN" + to_raw_bytes<u32>({0}) +
           make_vox_string(make_vox_chunk("SIZE", to_raw_bytes<u32>({2, 1, 1})) +
                           make_vox_chunk("XYZI", to_raw_bytes<u32>({2, 0x02000000, 0x02000001})) + extra_chunks);
}

std::string make_vox_transform(i32 child, const std::string& key, const std::string& value) {
    return make_vox_chunk(
        "nTRN", to_raw_bytes<i32>({0, 0, child, -1, -1, 1, 1}) + make_vox_string(key) + make_vox_string(value));
}

TEST(Vox, MergesFacesAndAppliesSceneGraph) {
    const std::string shape = make_vox_chunk("nSHP", to_raw_bytes<i32>({1, 0, 1, 0, 0}));
    const Scene translated =
        load_model_from_bytes("a.vox", make_vox_bar(make_vox_transform(1, "_t", "0 0 10") + shape)).scene;
    EXPECT_EQ(count_triangles(translated), 12);
    EXPECT_EQ(compute_total_area(translated), 10);
    EXPECT_EQ(compute_world_bounds(translated).low, glm::dvec3(-1, 10, -1));
    EXPECT_THAT(translated.materials.at(0).base_color, IsCloseTo(glm::vec3(1, 1, 0.60383)))
        << "the default palette's second entry";
    const Bounds rotated = compute_world_bounds(
        load_model_from_bytes("a.vox", make_vox_bar(make_vox_transform(1, "_r", "17") + shape)).scene);
    EXPECT_EQ(rotated.high - rotated.low, glm::dvec3(1, 1, 2));

    double volume = 0;  // positive only if the faces point outwards
    const auto vertices = get_world_vertices(translated);
    for (size_t i = 0; i < vertices.size(); i += 3)
        volume += glm::dot(vertices[i], glm::cross(vertices[i + 1], vertices[i + 2])) / 6;
    EXPECT_NEAR(volume, 2, 1e-9);
}

TEST(Vox, RejectsNodeCycle) {
    EXPECT_THAT(get_load_error("a.vox", make_vox_bar(make_vox_transform(0, "_t", "0 0 0"))),
                HasSubstr("node depth is 1001; expected at most 1000"));
}

TEST(Assimp, ImportsColladaAsYUpWithMaterial) {
    const Scene scene =
        load_model_from_bytes("a.dae",
                              R"(<?xml version="1.0"?><COLLADA version="1.4.1"><asset><up_axis>Z_UP</up_axis></asset>
        <library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert><diffuse><color>1 0.5 0 1</color></diffuse>
        </lambert></technique></profile_COMMON></effect></library_effects>
        <library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
        <library_geometries><geometry id="g"><mesh><source id="p"><float_array id="a" count="9">0 0 0 1 0 0 0 0 2</float_array>
        <technique_common><accessor source="#a" count="3" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
        <param name="Z" type="float"/></accessor></technique_common></source>
        <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
        <triangles count="1" material="s"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles></mesh>
        </geometry></library_geometries>
        <library_visual_scenes><visual_scene id="w"><node id="n"><instance_geometry url="#g"><bind_material><technique_common>
        <instance_material symbol="s" target="#m"/></technique_common></bind_material></instance_geometry></node>
        </visual_scene></library_visual_scenes><scene><instance_visual_scene url="#w"/></scene></COLLADA>)")
            .scene;
    EXPECT_THAT(get_world_vertices(scene).at(2), IsCloseTo(glm::dvec3(0, 2, 0)));
    EXPECT_EQ(scene.materials.at(0).base_color, glm::vec3(1, 0.5, 0));
    EXPECT_EQ(scene.materials[0].alpha_mode, AlphaMode::opaque);
    EXPECT_THAT(get_load_error("a.fbx", "nonsense"), HasSubstr("Cannot open"));
}

}  // namespace
}  // namespace clview::detail

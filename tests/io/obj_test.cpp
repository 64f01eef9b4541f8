#include <fmt/core.h>

#include "io/image/image_file.h"
#include "models.h"

namespace clview::detail {
namespace {

Model load_with_mtl(const std::string& statements, const std::string& header = "") {
    write_test_file("m.mtl", header + "newmtl m\n" + statements);
    return load_model_from_bytes("m.obj", "mtllib m.mtl\nusemtl m\n" + obj_triangle);
}

Material load_mtl_material(const std::string& statements, const std::string& header = "") {
    return load_with_mtl(statements, header).scene.materials.at(0);
}

TEST(Obj, SyntaxVariantsGiveEqualTriangles) {
    const auto expected = get_world_vertices(load_model_from_bytes("a.obj", obj_triangle).scene);
    ASSERT_EQ(expected.size(), 3);
    for (const std::string& text :
         std::vector<std::string>{"\xEF\xBB\xBF" + obj_triangle, "v 0 0 0\r\nv 1 0 0\r\n\r\nv 0 1 0\r\nf 1 2 3\r\n",
                                  "v 0 0 0\rv 1 0 0\rv 0 1 0\rf 1 2 3",
                                  "  v\t0 0 0 # origin\nV +1. .0 0e0 1\nv 0 1 0\nf -3 -2 \\\r\n -1  # face",
                                  "f 1/ 2// 3/0/0\nv 0 0 0\nv 1 0 0\nv 0 1 0\n"})
        EXPECT_EQ(get_world_vertices(load_model_from_bytes("b c.OBJ", text).scene), expected) << text;
}

TEST(Obj, StateAndNegativeIndicesCarryAcrossBlocks) {
    constexpr int count = 60'000;
    std::string text = "v 0 0 1\nv 0 1 0\nusemtl only\n";
    for (int i = 1; i <= count; ++i) text += fmt::format("v {} 0 0\r\nf -1 \\\r\n-2 -3\r\n", i);
    const Scene scene = load_model_from_bytes("long.obj", text).scene;
    ASSERT_EQ(scene.instances.size(), 1);
    const auto vertices = get_world_vertices(scene);
    ASSERT_EQ(vertices.size(), 3 * count);
    for (size_t i = 3; i <= count; ++i) ASSERT_EQ(vertices[3 * i - 1].x, i - 2);
    EXPECT_THAT(get_load_error("long.obj", obj_triangle + std::string(2'000'000, '\n') + "v 1,5 2,5 0\n"),
                HasSubstr("line 2000005 is \"v 1,5 2,5 0\"; expected three numbers"));
}

TEST(Obj, TriangulationPreservesConcavePolygonArea) {
    EXPECT_DOUBLE_EQ(
        compute_total_area(load_model_from_bytes("dart.obj", "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nf 1 2 3 4").scene),
        4);
    const std::string frame = "v 0 0 0\nv 0 3 0\nv 0 3 3\nv 0 0 3\nv 0 1 1\nv 0 1 2\nv 0 2 2\nv 0 2 1\n";
    EXPECT_DOUBLE_EQ(compute_total_area(load_model_from_bytes("frame.obj", frame + "f 1 2 3 4 1 5 6 7 8 5").scene), 8);
    EXPECT_DOUBLE_EQ(compute_total_area(load_model_from_bytes("frame.obj", frame + "f 5 8 7 6 5 1 4 3 2 1").scene), 8);
}

TEST(Obj, TriangulationPreservesCombPolygonArea) {
    constexpr int teeth = 500;
    for (const char* vertex_format : {"v {0} {1} 0\n", "v {1} {0} 0\n"}) {
        const auto format_vertex = [&](int along, int across) {
            return fmt::format(fmt::runtime(vertex_format), along, across);
        };
        std::string text = format_vertex(2 * teeth, 0) + format_vertex(0, 0);
        for (int position = 0; position < 2 * teeth; position += 2)
            text += format_vertex(position, 9) + format_vertex(position + 1, 9) + format_vertex(position + 1, 1) +
                    format_vertex(position + 2, 1);
        text += "f";
        for (int number = 1; number <= 4 * teeth + 2; ++number) text += fmt::format(" {}", number);
        EXPECT_DOUBLE_EQ(compute_total_area(load_model_from_bytes("comb.obj", text).scene), 10 * teeth);
    }
}

TEST(Obj, OnlyFacesOfOneSmoothingGroupShareNormals) {
    const auto load_roof_mesh = [](const std::string& left, const std::string& right) {
        return *load_model_from_bytes(
                    "roof.obj", "v 0 1 0\nv 0 1 1\nv -1 0 0\nv 1 0 0\n" + left + "\nf 1 3 2\n" + right + "\nf 1 2 4")
                    .scene.meshes.at(0);
    };
    EXPECT_THAT(load_roof_mesh("", "s off").normals, IsEmpty());
    EXPECT_THAT(load_roof_mesh("s 1", "").normals.at(0), IsCloseTo(glm::vec3(0, 1, 0)));
    EXPECT_THAT(load_roof_mesh("s 1", "s 2").normals.at(0), IsCloseTo(glm::normalize(glm::vec3(-1, 1, 0))));
}

TEST(Obj, RepairsInvalidNormalsAndFlipsUvs) {
    const Mesh mesh = *load_model_from_bytes(
                           "a.obj", "v 0 0 0 1 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25 1\nvn -1.#IND 0 0\nf 1/1/1 2/1/1 3/1/1")
                           .scene.meshes.at(0);
    EXPECT_EQ(mesh.normals.at(0), glm::vec3(0, 0, 1));
    EXPECT_EQ(mesh.uvs[0].at(0), glm::vec2(0.25, 0));
    EXPECT_THAT(mesh.colors,
                ElementsAre(IsCloseTo(glm::vec4(1, 0, 0, 1)), IsCloseTo(glm::vec4(1)), IsCloseTo(glm::vec4(1))));
}

TEST(Obj, RejectsMalformedFiles) {
    EXPECT_THAT(get_load_error("a.obj", obj_triangle + "f 1 2 9"), HasSubstr("vertex index is 9; expected at most 3"));
    EXPECT_THAT(get_load_error("a.obj", obj_triangle + "f -1 -2 -4"), HasSubstr("relative 'v' index resolves to 0"));
    EXPECT_THAT(get_load_error("a.obj", "\xFF\xFEv"), HasSubstr("UTF-16"));
    EXPECT_THAT(get_load_error("a.obj", "hello"), HasSubstr("a.obj: vertex count is 0"));
}

TEST(Mtl, IlluminationModels) {
    EXPECT_EQ(load_mtl_material("Kd 1 0 0\nKs 0 0 0\nillum 2").specular, 0);
    EXPECT_EQ(load_mtl_material("Ks 1 1 1\nillum 1").specular, 0);
    EXPECT_EQ(load_mtl_material("Ks 0.5 0.5 0.5\nillum 2").specular, 1);
    EXPECT_EQ(load_mtl_material("Kd 0 0 0\nKs 0.9 0.9 0.9\nNs 1000\nillum 5").metallic, 1);
    EXPECT_EQ(load_mtl_material("Tf 1 1 1\nillum 4").transmission, 0);
    const Material glass = load_mtl_material("Ks 1 1 1\nNi 1.4\nNs 200\nillum 7");
    EXPECT_TRUE(glass.solid && glass.transmission == 1 && glass.metallic == 0 && glass.ior == 1.4f &&
                glass.roughness == 0);
    EXPECT_FLOAT_EQ(load_mtl_material("Ns 250", "# Blender 3.4 MTL File\n").roughness, 0.5);
    const Material pbr = load_mtl_material("Pr 0.2\nPm 0.3\nPc 0.4\nPs 0.5\naniso 0.6\nKe 1 2 3");
    EXPECT_THAT(
        (std::array{pbr.roughness, pbr.metallic, pbr.clearcoat, pbr.sheen_color.g, pbr.anisotropy, pbr.emission.b}),
        ElementsAre(0.2f, 0.3f, 0.4f, 0.5f, 0.6f, 3));
}

TEST(Mtl, DissolveOverridesTransparency) {
    EXPECT_EQ(load_mtl_material("Tr 0.25").alpha, 0.75);
    EXPECT_EQ(load_mtl_material("d 0.5\nTr 0.25").alpha, 0.5);
    EXPECT_EQ(load_mtl_material("Tr 1").alpha_mode, AlphaMode::opaque);
}

TEST(Mtl, ResolvesTexturePathVariants) {
    const fs::path file = write_test_file("My Maps/2 wood.png", "");
    write_image(file, ByteImage{{1, 1}, {1, 2, 3, 255}});
    for (const std::string name :
         {"My Maps/2 wood.png", R"(.\my maps\\2 WOOD.PNG)", R"("C:\Users\x\My Maps\2 wood.png")"}) {
        const Model model = load_with_mtl("map_Kd -s 2 4 -o 0.5 0.25 -clamp on " + name + "\r\n");
        ASSERT_EQ(model.scene.images.size(), 1) << name;
        EXPECT_THAT(model.files, Contains(file));
        const TextureRef map = model.scene.materials[0].base_color_map;
        EXPECT_EQ(map.wrap_u, Wrap::clamp);
        EXPECT_EQ(map.image_from_uv * glm::vec3(0, 1, 1), glm::vec2(0.5, 0.75));
    }
}

TEST(Mtl, MissingAndCorruptTexturesAreWarningsAndDependencies) {
    write_test_file("broken.png", "\x89PNG");
    const Model model = load_with_mtl("map_Kd missing.png\nmap_Ks broken.png\ndisp x.png");
    EXPECT_THAT(model.warnings,
                ElementsAre(HasSubstr("missing.png is missing"), HasSubstr("disp"), HasSubstr("broken.png")));
    EXPECT_THAT(model.files, Contains(get_scratch_directory() / "missing.png"));
    EXPECT_FALSE(model.scene.materials[0].specular_color_map);
}

TEST(Mtl, PacksSeparateMapsIntoGltfLayout) {
    ByteImage ramp{{4, 1}, {0, 0, 0, 255}};
    ramp.at(2, 0) = ramp.at(3, 0) = glm::u8vec4{255};
    write_image(get_scratch_directory() / "ramp.png", ramp);
    write_image(get_scratch_directory() / "red.png", ByteImage{{1, 1}, {210, 0, 0, 255}});
    const Scene scene =
        load_with_mtl("map_Kd red.png\nmap_d ramp.png\nmap_Pr red.png\nmap_Pm ramp.png\nbump -bm 3 ramp.png").scene;
    const Material& material = scene.materials[0];
    EXPECT_EQ(material.alpha_mode, AlphaMode::mask);
    EXPECT_EQ(scene.images[material.base_color_map.image]->at(1, 0), glm::u8vec4(210, 0, 0, 0));
    EXPECT_EQ(scene.images[material.metallic_roughness_map.image]->at(3, 0), glm::u8vec4(255, 70, 255, 255));
    EXPECT_LT(scene.images[material.normal_map.image]->at(1, 0).r, 127)
        << "a height that increases with u tilts the normal towards -X";
    EXPECT_EQ(material.normal_scale, 3);
}

}  // namespace
}  // namespace clview::detail

// End-to-end tests of animation, cameras, material variants and the texture budget.
#include <fmt/core.h>

#include "io/gltf_file.h"
#include "io/image/image_file.h"
#include "support/program.h"
#include "support/small_scene.h"

namespace clview::detail {
namespace {

ProcessResult render_tiny(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(),
                     {"render", "--size", "16x16", "--samples", "4", "--reference", "--filter", "box"});
    return run_clview(arguments, {{"XDG_CONFIG_HOME=" + (get_scratch_directory() / "config").string()}});
}

FloatImage render_tiny_image(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"-o", "still.exr"});
    const ProcessResult result = render_tiny(arguments);
    EXPECT_EQ(result.status, 0) << result.err;
    return read_float_image(get_scratch_directory() / "still.exr");
}

// One triangle with two unlit materials: 0 is red and 1 is green.
GltfFile make_unlit_triangle() {
    GltfFile file;
    file.root["materials"] = R"([
        {"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}, "extensions": {"KHR_materials_unlit": {}}},
        {"pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 1]}, "extensions": {"KHR_materials_unlit": {}}}])"_json;
    file.get_primitive()["material"] = 0;
    return file;
}

TEST(Cameras, EmbeddedViewKeepsTheSelectedCamera) {
    GltfFile file = make_unlit_triangle();
    file.root["cameras"] = R"([{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}},
                               {"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1}}])"_json;
    file.root["nodes"][0]["rotation"] = {0.3, 0, 0, 0.954};
    for (const int camera : {0, 1}) {
        file.root["scenes"][0]["nodes"].push_back(file.root["nodes"].size());
        file.root["nodes"].push_back({{"camera", camera}, {"translation", {0, 0, 1.5}}});
    }
    write_test_file("a.gltf", file.serialize_json());
    ASSERT_EQ(render_tiny({"a.gltf", "--set", "scene.camera=1", "-o", "a.png"}).status, 0);
    EXPECT_EQ(
        compute_max_difference(render_tiny_image({"a.png"}), render_tiny_image({"a.gltf", "--set", "scene.camera=1"})),
        0);
}

TEST(Frames, AdvanceAnimationTimeWithAFixedCamera) {
    GltfFile file = make_unlit_triangle();
    file.set_animation(0, "translation", "LINEAR", file.add_float_accessor("VEC3", 2, {0, 0, 0, 1, 0, 0}));
    write_test_file("a.gltf", file.serialize_json());
    ASSERT_EQ(render_tiny({"a.gltf", "--fps", "2", "-o", "%02d.exr"}).status, 0);
    EXPECT_FALSE(fs::exists(get_scratch_directory() / "04.exr"));
    const FloatImage last_frame = read_float_image(get_scratch_directory() / "03.exr");
    EXPECT_EQ(read_float_image(get_scratch_directory() / "00.exr").at(3, 12).g, 0);
    EXPECT_GT(last_frame.at(3, 12).g, 0);
    EXPECT_EQ(compute_max_difference(last_frame, render_tiny_image({"a.gltf", "--set", "animation.time=1.5"})), 0);
    EXPECT_EQ(compute_max_difference(last_frame, render_tiny_image({"a.gltf", "--frames", "45"})), 0);
    EXPECT_THAT(render_tiny({"a.gltf", "--set", "animation.clip=Run", "-o", "a.png"}).err,
                HasSubstr("Expected one of: animation 0."));
}

TEST(Frames, MeshSequenceKeepsMaterialEdits) {
    write_test_file("m.mtl", "newmtl water\nKd 0 0 0\nKs 0 0 0\nnewmtl spray\nKd 0 0 0\nKs 0 0 0\n");
    write_test_file("fluid1.obj", "mtllib m.mtl\nusemtl water\n" + obj_triangle);
    write_test_file(
        "fluid2.obj",
        "mtllib m.mtl\nusemtl spray\nv 9 9 0\nv 9 8 0\nv 8 9 0\nf 1 2 3\nusemtl water\nv 0 0 0\nv 2 0 0\nv 0 2 0\nf 4 "
        "5 6");
    const ProcessResult result =
        render_tiny({"fluid%d.obj", "--fps", "24", "--env", "none", "--set", "material.0.emission=0,0,1", "-o", "-"});
    ASSERT_EQ(result.out.size(), 2 * 16 * 16 * 4) << result.err;
    const auto get_blue_value = [&](int frame) {
        return static_cast<u8>(result.out[4 * (256 * frame + 16 * 4 + 11) + 2]);
    };
    EXPECT_EQ(get_blue_value(0), 0);
    EXPECT_GT(get_blue_value(1), 200);
}

TEST(Frames, TurntableRotatesTheModelInAFixedEnvironment) {
    write_test_file("a.gltf", make_unlit_triangle().serialize_json());
    ASSERT_EQ(render_tiny({"a.gltf", "--env", "sky", "--turntable", "1", "--fps", "4", "--set",
                           "scene.cull_back_faces=off", "-o", "%d.exr"})
                  .status,
              0);
    const auto frame = [](int number) {
        return read_float_image(get_scratch_directory() / fmt::format("{}.exr", number));
    };
    EXPECT_TRUE(frame(0).at(5, 8).g == 0 && frame(0).at(10, 8).g > 0);
    EXPECT_TRUE(frame(2).at(5, 8).g > 0 && frame(2).at(10, 8).g == 0);
    EXPECT_THAT(frame(1).at(0, 0), IsCloseTo(frame(0).at(0, 0)));

    const ProcessResult video = render_tiny({"a.gltf", "--turntable", "0.1", "-o", "a.mp4"});
    EXPECT_THAT(video.err, HasSubstr("Wrote 3 frames"));
    EXPECT_THAT(read_file(get_scratch_directory() / "a.mp4"), HasSubstr("moov"));
    ASSERT_EQ(render_tiny({"a.gltf", "--turntable", "0.1", "--set", "env.backdrop=transparent", "-o", "a.mkv"}).status,
              0);
    const ProcessResult probe =
        RunningProgram{{"ffprobe", "-v", "error", "-show_entries", "stream=pix_fmt", "a.mkv"}}.wait_for_exit();
    EXPECT_THAT(probe.out, HasSubstr("pix_fmt=bgra"));
    EXPECT_THAT(render_tiny({"a.gltf", "-o", "a.mp4"}).err, HasSubstr("no animation"));
    EXPECT_EQ(render_tiny({"a.gltf", "--turntable", "1", "-o", "a.png"}).status, 2);
}

TEST(ModelChoices, SelectsMaterialVariantByName) {
    GltfFile file = make_unlit_triangle();
    file.root["extensions"] = R"({"KHR_materials_variants": {"variants": [{"name": "go"}]}})"_json;
    file.get_primitive()["extensions"] =
        R"({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}})"_json;
    write_test_file("a.gltf", file.serialize_json());
    EXPECT_EQ(render_tiny_image({"a.gltf", "--set", "scene.variant=go"}).at(3, 12), glm::vec4(0, 1, 0, 1));
}

TEST(ModelChoices, DownsamplesOverBudgetTexturesInLinearSpace) {
    ByteImage stripes{{1024, 1024}, {0, 0, 0, 255}};
    for (size_t i = 0; i < stripes.pixels.size(); i += 2) stripes.pixels[i].r = 255;
    write_image(get_scratch_directory() / "stripes.png", stripes);
    GltfFile file = make_unlit_triangle();
    file.root.update(R"({"images": [{"uri": "stripes.png"}], "textures": [{"source": 0}]})"_json);
    file.root["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"] = 0;
    write_test_file("a.gltf", file.serialize_json());
    const ProcessResult result =
        render_tiny({"a.gltf", "--set", "scene.texture_memory=1", "--stats", "stats.json", "-o", "a.exr"});
    EXPECT_THAT(result.err, HasSubstr("1 of 1 are downsampled"));
    EXPECT_EQ(json::parse(read_file(get_scratch_directory() / "stats.json"))["memory"]["textures"], 1 << 20);
    EXPECT_NEAR(read_float_image(get_scratch_directory() / "a.exr").at(3, 12).r, 0.5, 0.004);
}

}  // namespace
}  // namespace clview::detail

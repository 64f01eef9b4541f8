#include "manual/fixtures.h"

#include <fmt/core.h>

#include "io/gltf_file.h"
#include "support/program.h"
#include "support/small_scene.h"

namespace clview::detail {
namespace {

// A diffuse triangle with two UV sets and an animation clip, as a GLB with an external buffer.
std::string make_animated_triangle_glb() {
    GltfFile file;
    const size_t uvs = file.add_float_accessor("VEC2", 3, {0, 0, 1, 0, 0, 1});
    file.get_primitive()["attributes"].update({{"TEXCOORD_0", uvs}, {"TEXCOORD_1", uvs}});
    file.get_primitive()["material"] = 0;
    file.root["materials"] = R"([{"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0, 0, 1], "metallicFactor": 0},
        "extensions": {"KHR_materials_specular": {"specularFactor": 0}}}])"_json;
    file.set_animation(0, "translation", "LINEAR", file.add_float_accessor("VEC3", 2, {0, 0, 0, 0.1F, 0, 0}));
    file.root["animations"][0]["name"] = "Run";
    std::string text = file.serialize_json();
    text.append((4 - text.size() % 4) % 4, ' ');
    const auto length = static_cast<u32>(text.size());
    return "glTF" + to_raw_bytes<u32>({2, length + 20, length}) + "JSON" + text;
}

void write_models() {
    const std::string glb = make_animated_triangle_glb();
    for (const char* name : {"model", "room", "tank", "Fox", "car"}) write_test_file(fmt::format("{}.glb", name), glb);
    for (const char* name : {"a", "b"}) write_test_file(fmt::format("models/{}.glb", name), glb);
    fs::copy(get_scratch_directory() / "da ta.bin", get_scratch_directory() / "models");
    write_cards("teapot.obj");
    write_cards("models/teapot.obj");
    const std::string emitter_and_wall =
        "mtllib room.mtl\nusemtl wall\nv -1 0 0\nv 1 0 0\nv 0 2 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"
        "usemtl lamp\nv 0 0 2\nf 4 2 1\n";
    write_test_file("room.mtl", "newmtl wall\nKd 0.5 0.5 0.5\nKs 0 0 0\nnewmtl lamp\nKe 5 5 5\nKs 0 0 0\n");
    write_test_file("room.obj", emitter_and_wall);
    const std::string triangle =
        "mtllib cards.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";
    write_test_file("statue.obj", triangle);
    for (int frame = 0; frame < 200; ++frame) write_test_file(fmt::format("fluid{}.obj", frame), triangle);
    write_test_file(
        "part.stl",
        "solid\nfacet normal 0 -1 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 0 1\nendloop\nendfacet\n"
        "endsolid\n");
}

void write_kernels() {
    for (const char* name : {"my.cl", "filter.cl"})
        write_test_file(name, read_file(get_source_directory() / "kernels/gallery/sharpen.cl"));
    write_test_file("waves.cl", R"(kernel void waves(global float* out, int2 size, float time) {
        out[get_global_id(1) * size.x + get_global_id(0)] = 0.5f + 0.5f * sin(time + get_global_id(0));
    })");
    write_test_file("saxpy.cl", R"(kernel void saxpy(float a, global const float* x, global float* y) {
        y[get_global_id(0)] += a * x[get_global_id(0)];
    })");
    const std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1000,), }\n";
    write_test_file("x.npy", std::string{"\x93NUMPY\x01\x00", 8} + static_cast<char>(header.size()) + '\0' + header +
                                 to_raw_bytes(std::vector(1000, 1.5F)));
}

void write_images_and_views() {
    for (const auto& [name, frames] : {std::pair{"photo.jpg", "1"}, {"clip.mp4", "3"}}) {
        const ProcessResult generated = RunningProgram{
            {"ffmpeg", "-f", "lavfi", "-i", "testsrc=size=64x32", "-frames:v", frames,
             name}}.wait_for_exit();
        EXPECT_EQ(generated.status, 0) << generated.err;
    }
    write_test_file("sky.hdr", "#?RADIANCE\n\n-Y 1 +X 2\n\x80\x40\x40\x80\x40\x40\x80\x81");
    write_test_file("view.json",
                    R"({"clview_view": 1, "files": [{"path": "teapot.obj"}], "values": {"camera.fov": "30"}})");
    const ProcessResult render_result =
        run_clview({"render", "teapot.obj", "--size", "16x16", "--samples", "1", "-o", "shot.png"});
    EXPECT_EQ(render_result.status, 0) << render_result.err;
}

// Links the files that a checkout contains after ./check.
void link_checkout(const fs::path& directory) {
    fs::create_directory(directory / "build");
    for (const char* name : {"run", "build/clview"})
        fs::create_symlink(get_source_directory() / "tests/manual/bin/clview", directory / name);
    for (const char* name : {"libfault_layer.so", "cmake_install.cmake"})
        fs::create_symlink(get_build_directory() / name, directory / "build" / name);
    fs::create_symlink(get_source_directory() / "examples", directory / "examples");
}

}  // namespace

void copy_fixtures(const fs::path& directory) {
    static const fs::path originals = [] {
        write_models();
        write_kernels();
        write_images_and_views();
        fs::path fixture_directory = get_scratch_directory() += "-fixtures";
        fs::remove_all(fixture_directory);
        fs::rename(get_scratch_directory(), fixture_directory);
        return fixture_directory;
    }();
    fs::create_directories(directory);
    fs::copy(originals, directory, fs::copy_options::recursive);
    fs::copy(originals / "models", directory.parent_path() / "models");
    link_checkout(directory);
}

}  // namespace clview::detail

// No output replaces an input or another output.
#include "job/job_support.h"

namespace clview::detail {
namespace {

void write_scratch_file(const std::string& name, std::string_view text) {
    fs::create_directories((get_scratch_directory() / name).parent_path());
    write_file_atomically(get_scratch_directory() / name, text);
}

void write_scratch_image(const std::string& name) {
    fs::create_directories((get_scratch_directory() / name).parent_path());
    write_image(get_scratch_directory() / name, ByteImage{{2, 2}, glm::u8vec4{255}});
}

void write_textured_chair() {
    write_scratch_file("chair.obj", "mtllib chair.mtl\nusemtl wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    write_scratch_file("chair.mtl", "newmtl wood\nmap_Kd chair.png\nnewmtl unused\nmap_Ka -s 2 2 1 ambient3.png\n");
    write_scratch_image("chair.png");
    write_scratch_image("ambient3.png");
}

void expect_input_is_kept(const std::string& input, const Arguments& arguments) {
    const std::string before = read_file(get_scratch_directory() / input);
    EXPECT_THAT(expect_exit_status(2, arguments), HasSubstr("would replace the input"))
        << testing::PrintToString(arguments);
    EXPECT_EQ(read_file(get_scratch_directory() / input), before);
}

TEST(FileConflicts, EveryCommandProtectsModelFiles) {
    write_textured_chair();
    expect_input_is_kept("chair.png", {"render", "chair.obj", "-o", "chair.png"});
    expect_input_is_kept("chair.png", {"bake", "chair.obj", "-o", "chair.png"});
    expect_input_is_kept("chair.png", {"chair.obj", "-o", "chair.png"});
    expect_input_is_kept("chair.mtl", {"bench", "chair.obj", "--stats", "chair.mtl"});
    expect_input_is_kept("chair.obj", {"render", "chair.obj", "-o", "x.png", "--stats", "chair.obj"});
    expect_input_is_kept("ambient3.png", {"render", "chair.obj", "--turntable", "1", "-o", "ambient%d.png"});
    fs::copy_file(get_scratch_directory() / "chair.obj", get_scratch_directory() / "step7.obj");
    write_corner_scene("step6.obj");
    expect_input_is_kept("chair.png", {"render", "step%d.obj", "-o", "chair.png"});
    EXPECT_FALSE(scratch_file_exists("x.png"));
}

TEST(FileConflicts, DetectsLinksAndEquivalentPaths) {
    write_textured_chair();
    fs::create_symlink("chair.png", get_scratch_directory() / "symbolic.png");
    fs::create_hard_link(get_scratch_directory() / "chair.png", get_scratch_directory() / "hard.png");
    fs::create_directory_symlink(".", get_scratch_directory() / "alias");
    for (const char* output : {"symbolic.png", "hard.png", "alias/./chair.png", "missing/../chair.png"})
        expect_input_is_kept("chair.png", {"render", "chair.obj", "-o", output});
}

TEST(FileConflicts, ReferencesOfEachFormatAreProtected) {
    write_scratch_image("my map.png");
    write_scratch_file("data.bin", "1234");
    std::string json = R"({"buffers":[{"uri":"data.bin"}],"images":[{"bufferView":0},{"uri":"my%20map.png"}]})";
    write_scratch_file("a.gltf", json);
    write_scratch_file("a.glb", std::string{"glTF\2\0\0\0\0\0\0\0", 12} + static_cast<char>(json.size()) +
                                    std::string{"\0\0\0JSON", 7} + json);
    write_scratch_file("a.ply",
                       "ply\nformat ascii 1.0\ncomment TextureFile my map.png\nelement vertex 0\nend_header\n");
    write_scratch_file("a.ac",
                       "AC3Db\nOBJECT poly\ntexture \"my map.png\"\nnumvert 3\n0 0 0\n1 0 0\n0 1 0\nnumsurf 1\n"
                       "SURF 0x0\nmat 0\nrefs 3\n0 0 0\n1 1 0\n2 0 1\nkids 0\n");
    for (const char* model : {"a.gltf", "a.glb", "a.ply", "a.ac"})
        expect_input_is_kept("my map.png", {"render", model, "-o", "my map.png"});
    expect_input_is_kept("data.bin", {"render", "a.gltf", "-o", "x.png", "--stats", "data.bin"});
}

TEST(FileConflicts, EnvironmentsAndViewsAreProtected) {
    for (const std::string face : {"px", "nx", "py", "ny", "pz", "nz"}) write_scratch_image("cube/" + face + ".png");
    expect_input_is_kept("cube/px.png", {"render", "--env", "cube/px.png", "-o", "cube/px.png"});
    expect_input_is_kept("cube/nz.png", {"render", "--env", "cube", "-o", "cube/nz.png"});
    write_textured_chair();
    write_scratch_file("view.json", R"({"clview_view": 1, "files": ["chair.obj"]})");
    expect_input_is_kept("view.json", {"render", "view.json", "-o", "x.png", "--stats", "view.json"});
    expect_input_is_kept("chair.png", {"render", "view.json", "-o", "chair.png"});
}

TEST(FileConflicts, KernelInputsAreProtected) {
    write_scratch_file("k.cl", "#include \"k.expanded.cl\"\nkernel void k(global float* y) {}\n");
    write_scratch_file("include/k.expanded.cl", "\n");
    write_scratch_file("y.bin", "1234");
    write_scratch_image("f1.png");
    const Arguments job{"render", "k.cl", "-I", "include", "--buffer", "y=y.bin", "--save"};
    for (const std::string input : {"k.cl", "include/k.expanded.cl", "y.bin"})
        expect_input_is_kept(input, job + Arguments{"y=" + input});
    expect_input_is_kept("include/k.expanded.cl", job + Arguments{"y=new.bin", "--dump-source", "include"});
    expect_input_is_kept("f1.png", {"render", "--kernel", "blur", "f1.png", "-o", "f1.png"});
    expect_input_is_kept("f1.png", {"render", "--kernel", "blur", "f%d.png", "-o", "f%01d.png"});
}

TEST(FileConflicts, BatchProtectsTexturesOfOtherModelsAndShards) {
    write_textured_chair();
    fs::rename(get_scratch_directory() / "chair.obj", get_scratch_directory() / "table.obj");
    write_corner_scene("plain/chair.obj");
    const Arguments job{"render", "--each", "plain/chair.obj", "table.obj", "-o", "{name}.png"};
    expect_input_is_kept("chair.png", job);
    expect_input_is_kept("chair.png", job + Arguments{"--shard", "1/2"});
    EXPECT_FALSE(scratch_file_exists("table.png"));
}

TEST(FileConflicts, OutputsMustBeDistinct) {
    write_corner_scene();
    fs::create_symlink("a.png", get_scratch_directory() / "dangling");
    for (const Arguments& outputs : {Arguments{"-o", "a.png", "--stats", "./a.png"},
                                     {"-o", "a.png", "--stats", "dangling"},
                                     {"-o", "%02d.png", "--stats", "03.png"},
                                     {"--each", "-o", "{name}.png", "--stats", "corner.png"},
                                     {"--save", "a=out.bin", "--save", "b=out.bin"}})
        EXPECT_THAT(expect_exit_status(2, make_corner_render_arguments(outputs)),
                    HasSubstr("would both be written to"));
}

TEST(FileConflicts, EarlierOutputsMayBeReplaced) {
    write_scratch_image("f9.png");
    const Arguments job = make_corner_render_arguments(
        {"--env", "f9.png", "--samples", "1", "--reference", "--turntable", "1", "--frames", "0:1"});
    for (int run = 0; run < 2; ++run) expect_success(job + Arguments{"-o", "f%d.png", "--stats", "stats.json"});
}

TEST(PercentInName, IsLiteralWithoutFramesToNumber) {
    const Arguments job = make_corner_render_arguments({"--samples", "1", "--reference"});
    for (const std::string name : {"my%20desk.png", "100%done.png"}) {
        expect_success(job + Arguments{"-o", name});
        EXPECT_TRUE(scratch_file_exists(name));
    }
    expect_success(job + Arguments{"--turntable", "1", "--fps", "2", "-o", "100%done.mp4"});
    expect_success(job + Arguments{"--each", "-o", "{name}%d.png"});
    expect_success({"render", "--kernel", "blur", "100%done.png", "-o", "50%done.png"});
    EXPECT_TRUE(scratch_file_exists("100%done.mp4") && scratch_file_exists("corner%d.png") &&
                scratch_file_exists("50%done.png"));
    EXPECT_THAT(expect_exit_status(2, job + Arguments{"--shard", "1/2", "-o", "100%done.png"}),
                HasSubstr("--shard requires a .film output"));
}

}  // namespace
}  // namespace clview::detail

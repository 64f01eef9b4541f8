// The executable rejects input that exceeds a limit, with a specific message and a low peak memory use.
#include <sys/resource.h>
#include <sys/stat.h>

#include <fmt/core.h>

#include "io/gltf_file.h"
#include "io/image/image_file.h"
#include "support/program.h"

namespace clview::detail {
namespace {

void expect_low_memory_rejection(const std::vector<std::string>& arguments, const std::string& cause) {
    const ProcessResult result = run_clview(arguments);
    EXPECT_GE(result.status, 1) << cause;
    EXPECT_LE(result.status, 2) << cause;
    EXPECT_THAT(result.err, HasSubstr(cause));
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    EXPECT_LT(usage.ru_maxrss, 1'000'000) << "KiB for " << cause;
}

void expect_info_rejection(const std::string& name, std::string_view bytes, const std::string& cause) {
    expect_low_memory_rejection({"info", write_test_file(name, bytes)}, cause);
}

TEST(Limits, RejectsOversizedFiles) {
    for (const auto& [name, cause] :
         {std::pair{"a.obj", "file size in bytes is 18253611008; expected at most 17179869184"},
          {"a.png", "larger than 16 GiB"},
          {"a.cl", "larger than 16.0 MiB"},
          {"a.json", "larger than 16 MiB"}}) {
        fs::resize_file(write_test_file(name, ""), u64{17} << 30U);  // a sparse file
        expect_low_memory_rejection({"render", name, "-o", "out.png"}, cause);
        fs::remove(get_scratch_directory() / name);
    }
    expect_low_memory_rejection({"render", "--size", "16385x100", "-o", "out.png"}, "16384");
}

TEST(Limits, RejectsHeaderCountsBeyondFileSize) {
    expect_info_rejection(
        "a.ply", "ply\nformat ascii 1.0\nelement vertex 200000000\nproperty float x\nproperty float y\nend_header\n1 2",
        "truncated file");
    expect_info_rejection("a.stl", std::string(80, '\0') + to_raw_bytes<u32>({200'000'000}), "truncated file");
    expect_info_rejection("a.off", "OFF\n200000000 1 0\n0 0 0\n", "Cannot open");
    expect_info_rejection("a.ppm", "P6 70000 1 255\n",
                          "header field 'width' is 70000; expected an integer from 1 to 65535");
    std::string padding;
    padding.resize(20'000'000);
    expect_info_rejection("a.hdr", "#?RADIANCE\n\n-Y 16384 +X 16384\n" + padding, "truncated file");
    expect_info_rejection("a.pbm", "P1 12000 12000\n" + padding, "truncated file");

    write_image(get_scratch_directory() / "a.jpg", ByteImage{{8, 8}});
    std::string jpeg = read_file(get_scratch_directory() / "a.jpg");
    jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\x3F\xFF\x3F\xFF");
    expect_info_rejection("a.jpg", jpeg + padding, "remature end");
}

TEST(Limits, RejectsExcessiveInstancing) {
    GltfFile file;
    file.get_primitive()["indices"] = file.add_accessor("SCALAR", 5121, 30'000, std::string(30'000, '\0'));
    file.root["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] =
        file.add_float_accessor("VEC3", 30'000, std::vector<float>(90'000));
    expect_info_rejection("a.gltf", file.serialize_json(), "instanced triangle count is 300000000");
    for (int node = 1; node < 200; ++node) {
        file.root["nodes"].push_back(json(file.root["nodes"][0]));
        file.root["scenes"][0]["nodes"].push_back(node);
    }
    expect_info_rejection("a.gltf", file.serialize_json(), "instance count is 6000000");

    std::string groups;
    for (i32 node = 0; node < 40; ++node)
        groups += "nGRP" + to_raw_bytes<i32>({20, 0, node, 0, node < 39 ? 2 : 0, node + 1, node + 1});
    expect_info_rejection("a.vox", "VOX 1234MAIN" + to_raw_bytes<u32>({0, static_cast<u32>(groups.size())}) + groups,
                          "minimum instance count is");
}

TEST(Limits, RejectsExcessiveOrCyclicIncludes) {
    const auto write_include_chain = [](int length, int copies) {
        for (int i = 0; i < length; ++i) {
            std::string text;
            for (int copy = 0; copy < copies; ++copy) text += fmt::format("#include \"{}.h\"\n", i + 1);
            write_test_file(fmt::format("{}.h", i), text);
        }
    };
    const std::string kernel = "#include \"0.h\"\nkernel void k(global float* out) {}";
    write_include_chain(40, 2);
    expect_info_rejection("k.cl", kernel, "more than 4000 includes");
    write_include_chain(300, 1);
    expect_info_rejection("k.cl", kernel, "more than 200 deep");
    write_test_file("1.h", "#include \"0.h\"");
    expect_info_rejection("k.cl", kernel, "0.h:1:2: error: \"infinitely recursive #include");
    write_test_file("0.h", "#if !defined(SEEN)\n#define SEEN\n#include \"1.h\"\n#endif");
    EXPECT_EQ(run_clview({"info", "k.cl"}).status, 0) << "a guard of another style ends the cycle";
}

TEST(Limits, DeepJsonDoesNotOverflowTheStack) {
    const std::string deep = std::string(200'000, '[') + std::string(200'000, ']');
    expect_low_memory_rejection(
        {"render", write_test_file("a.json", R"({"clview_view": 1, "values": {"a": )" + deep + "}}"), "-o", "out.png"},
        "nested too deeply");
    expect_info_rejection("a.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{"children": )" + deep + "}]}",
                          "invalid glTF JSON");
}

TEST(Limits, RejectsFifos) {
    for (const std::string name : {"a.png", "a.hdr", "a.mp4", "a.obj", "a.cl"}) {
        ASSERT_EQ(mkfifo((get_scratch_directory() / name).c_str(), 0600), 0);
        std::vector<std::string> arguments{"render", name, "-o", "out.png"};
        if (name == "a.mp4") arguments.insert(arguments.end(), {"--kernel", "blur"});
        expect_low_memory_rejection(arguments, "not a regular file");
    }
}

}  // namespace
}  // namespace clview::detail

// The message for a malformed file names the field, its value and what was expected.
#include <fmt/core.h>

#include "io/gltf_file.h"
#include "io/image/image_file.h"

namespace clview::detail {
namespace {

using namespace std::string_literals;

std::string get_decode_error(const std::string& bytes) {
    try {
        decode_byte_image(bytes, "image");
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

TEST(ReaderErrors, ImageMessagesNameFieldAndValue) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"P5 0 1 255\nx", "Cannot read image: header field 'width' is 0; expected an integer from 1 to 65535."},
        {"P5 1 tall 255\nx", "header field 'height' is \"tall\"; expected a non-negative integer"},
        {"P5 1 1 70000\nx", "header field 'maxval' is 70000; expected an integer from 1 to 65535"},
        {"P6 2 1 255\nabcd", "truncated file: expected 6 bytes at offset 11, found 4"},
        {"P5 100 100 255\nx", "truncated file: expected at least 10000 bytes for 100x100 pixels, found 16"},
        {"P1 2 1\n0 7", "a sample is \"7\"; expected 0 or 1"},
        {"#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n", "'FORMAT' is \"32-bit_rle_xyze\"; expected 32-bit_rle_rgbe"},
        {"#?RADIANCE\n\n+X 1 -Y 1\n", "the resolution line is \"+X 1 -Y 1\"; expected \"-Y HEIGHT +X WIDTH\""},
        {"#?RADIANCE\n\n-Y 1 +X 8\n\2\2\0\10\211a"s, "the run length at offset 26 is 9; expected 1 to 8"},
        {"plain\ntext", "the file starts with \"plain\\nte\"; expected PNG"}};
    for (const auto& [bytes, message] : cases) EXPECT_THAT(get_decode_error(bytes), HasSubstr(message));
}

TEST(ReaderErrors, ModelMessagesNameFieldAndValue) {
    const std::string ply_body = " 1.0\nelement vertex 1\nproperty float x\nproperty float y\nend_header\n";
    const std::string binary_ply = "ply\nformat binary_little_endian" + ply_body;
    const std::string vox_header = "VOX 1234MAIN" + to_raw_bytes<u32>({0, 16});
    const std::vector<std::array<std::string, 3>> cases{
        {"a.ply", "ply\nformat text" + ply_body, "header field 'format' is \"text\"; expected ascii"},
        {"a.ply", "ply\nformat ascii" + ply_body + "1 two", "a property value is \"two\"; expected a number"},
        {"a.ply", "ply\nelement vertex many\n", "the count of element 'vertex' is \"many\""},
        {"a.ply", binary_ply + "123456", fmt::format("expected 4 bytes at offset {}, found 2", binary_ply.size() + 4)},
        {"a.stl", std::string(80, '\0') + to_raw_bytes<u32>({2}) + "abc", "expected 100 bytes at offset 84, found 3"},
        {"a.stl", "solid part\nvertex 0 0 0\nendsolid", "solid \"part\" is 1; expected a multiple of 3"},
        {"a.obj", obj_triangle + "f 1 2 x", "line 5 is \"f 1 2 x\"; expected nonzero indices"},
        {"a.vox", "RIFF", R"(the magic number is "RIFF"; expected "VOX ")"},
        {"a.vox", vox_header + "SIZE" + to_raw_bytes<u32>({4, 0, 1}), "expected 12 bytes at offset 32, found 4"},
        {"a.glb", "glTF" + to_raw_bytes<u32>({1, 12}), "GLB header field 'version' is 1; expected 2"},
        {"a.txt", "text", "the extension is \".txt\"; expected a model format"}};
    for (const auto& [name, bytes, message] : cases) EXPECT_THAT(get_load_error(name, bytes), HasSubstr(message));
}

TEST(ReaderErrors, GltfMessagesNameFieldAndValue) {
    const auto get_error = [](const char* pointer, const json& value) {
        GltfFile file;
        file.root[json::json_pointer{pointer}] = value;
        return get_load_error("a.gltf", file.serialize_json());
    };

    EXPECT_THAT(get_error("/accessors/0/count", -3), HasSubstr("field 'count' is -3; expected an integer from 0"));
    EXPECT_THAT(get_error("/accessors/0/type", "VEC5"), HasSubstr("'accessors[0].type' is \"VEC5\"; expected SCALAR"));
    EXPECT_THAT(get_error("/bufferViews/0/byteOffset", 4),
                HasSubstr("buffers[0] is truncated: expected 36 bytes at offset 4, found 32"));
    EXPECT_THAT(get_error("/meshes/0/primitives/0/mode", 9), HasSubstr("'mode' is 9; expected an integer from 0 to 6"));
}

// Needs JSON_DIAGNOSTICS in src/io, so nlohmann-json must not be in that directory's precompiled header.
TEST(ReaderErrors, GltfTypeErrorsHaveAJsonPointer) {
    GltfFile file;
    file.root["accessors"][0]["count"] = "3";
    EXPECT_THAT(get_load_error("a.gltf", file.serialize_json()),
                HasSubstr("(/accessors/0/count) type must be number, but is string"));
}

}  // namespace
}  // namespace clview::detail

#include <fstream>

#include "io/byte_reader.h"
#include "io/model/gltf/document.h"
#include "io/model/referenced_files.h"

namespace clview::detail {
namespace {

// Returns the JSON chunk of a GLB file without reading its binary chunk, or the contents of a .gltf file.
std::string read_gltf_json(const fs::path& path) {
    constexpr size_t chunk_length_offset = 12, chunk_data_offset = 20;
    std::ifstream file{path, std::ios::binary};
    std::string header(chunk_data_offset, '\0');
    if (!file.read(header.data(), std::ssize(header)) || !header.starts_with("glTF")) return read_file(path);
    const size_t length = ByteReader{std::string_view{header}.substr(chunk_length_offset)}.read_value<u32>();
    if (const size_t file_size = fs::file_size(path); length > file_size)
        throw_truncation_error(length, chunk_data_offset, file_size - chunk_data_offset);
    std::string json(length, '\0');
    file.read(json.data(), std::ssize(json));
    return json;
}

}  // namespace

void find_gltf_references(LoadContext& context) {
    const gltf::Json json = gltf::Json::parse(read_gltf_json(context.path));
    for (const char* list : {"buffers", "images"})
        for (const gltf::Json& entry : gltf::get_member(json, list))
            if (const auto* uri = gltf::get_member(entry, "uri").get_ptr<const std::string*>())
                if (!uri->starts_with("data:")) gltf::find_uri(context, *uri, "");
}

}  // namespace clview::detail

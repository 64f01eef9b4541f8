#include "io/model/gltf/document.h"

#include <set>

#include <meshoptimizer.h>
#include <tbb/parallel_for.h>

#include "io/byte_reader.h"
#include "io/limits.h"
#include "io/scanner.h"

namespace clview::detail::gltf {
namespace {

// `bytes` are the contents of element `index` of the top-level array `list`.
std::string_view slice_bytes(std::string_view bytes, size_t offset, size_t length, const char* list, size_t index) {
    if (offset > bytes.size() || length > bytes.size() - offset)
        throw Error{fmt::format("{}[{}] is truncated: expected {} bytes at offset {}, found {}.", list, index, length,
                                offset, bytes.size() - std::min(offset, bytes.size()))};
    return bytes.substr(offset, length);
}

size_t read_size(const Json& object, const char* key, size_t fallback = 0) {
    const double value = object.value(key, static_cast<double>(fallback));
    if (value < 0 || value > static_cast<double>(max_model_file_bytes))
        throw Error{
            fmt::format("field '{}' is {}; expected an integer from 0 to {}.", key, value, max_model_file_bytes)};
    return static_cast<size_t>(value);
}

size_t get_component_size(int type) {
    if (type < Accessor::signed_byte || type > Accessor::float32 || type == 5124)
        throw Error{fmt::format("field 'componentType' is {}; expected 5120 to 5123, 5125 or 5126.", type)};
    return type <= Accessor::unsigned_byte ? 1 : type <= Accessor::unsigned_short ? 2 : 4;
}

template <typename Stored, typename Out>
void convert_typed_elements(const Accessor& accessor, const char* element, size_t element_count, Out* out, int width) {
    const int components = std::min(width, accessor.components);
    if (std::is_same_v<Stored, Out> && components == width && accessor.stride == sizeof(Out) * width) {
        if (element_count > 0) std::memcpy(out, element, element_count * accessor.stride);
        return;
    }
    for (size_t i = 0; i < element_count; ++i, element += accessor.stride, out += width) {
        for (int c = 0; c < components; ++c) {
            Stored value;
            std::memcpy(&value, element + c * sizeof(Stored), sizeof(Stored));
            out[c] = static_cast<Out>(+value);
            if constexpr (std::is_same_v<Out, float> && std::is_integral_v<Stored>)
                if (accessor.normalized)
                    out[c] = std::max(out[c] / static_cast<float>(std::numeric_limits<Stored>::max()), -1.0f);
        }
    }
}

template <typename Out>
void convert_accessor_elements(const Accessor& accessor, size_t first, size_t element_count, Out* out, int width) {
    const char* const element = accessor.data + first * accessor.stride;
    switch (accessor.type) {
        case Accessor::signed_byte:
            return convert_typed_elements<std::int8_t>(accessor, element, element_count, out, width);
        case Accessor::unsigned_byte: return convert_typed_elements<u8>(accessor, element, element_count, out, width);
        case Accessor::signed_short:
            return convert_typed_elements<std::int16_t>(accessor, element, element_count, out, width);
        case Accessor::unsigned_short: return convert_typed_elements<u16>(accessor, element, element_count, out, width);
        case Accessor::unsigned_int: return convert_typed_elements<u32>(accessor, element, element_count, out, width);
        default: return convert_typed_elements<float>(accessor, element, element_count, out, width);
    }
}

std::string decode_meshopt(const Json& compression, std::string_view compressed) {
    const size_t count = read_size(compression, "count");
    const size_t stride = read_size(compression, "byteStride");
    const std::string mode = compression.at("mode");
    const std::string filter = compression.value("filter", "NONE");
    // meshoptimizer asserts these conditions instead of returning an error.
    const bool is_mode_valid = mode == "ATTRIBUTES"
                                   ? stride > 0 && stride <= 256 && stride % 4 == 0
                                   : (stride == 2 || stride == 4) && (mode != "TRIANGLES" || count % 3 == 0);
    const bool is_filter_valid = filter == "NONE" || (filter == "OCTAHEDRAL" && (stride == 4 || stride == 8)) ||
                                 (filter == "QUATERNION" && stride == 8) ||
                                 (filter == "EXPONENTIAL" && stride % 4 == 0);
    if (!is_mode_valid)
        throw Error{fmt::format(
            "EXT_meshopt_compression has mode {}, byteStride {} and count {}; expected a byteStride of 4 to 256 in "
            "steps of 4 for ATTRIBUTES and of 2 or 4 otherwise, and a count divisible by 3 for TRIANGLES.",
            quote_input(mode), stride, count)};
    if (!is_filter_valid)
        throw Error{
            fmt::format("EXT_meshopt_compression has filter {} and byteStride {}; expected NONE, OCTAHEDRAL with 4 or "
                        "8, QUATERNION with 8, or EXPONENTIAL with a multiple of 4.",
                        quote_input(filter), stride)};
    check_limit(count * stride, 128 * compressed.size(), "EXT_meshopt_compression count * byteStride");

    std::string bytes(count * stride, '\0');
    const auto* const source = reinterpret_cast<const u8*>(compressed.data());
    const int status =
        mode == "ATTRIBUTES"  ? meshopt_decodeVertexBuffer(bytes.data(), count, stride, source, compressed.size())
        : mode == "TRIANGLES" ? meshopt_decodeIndexBuffer(bytes.data(), count, stride, source, compressed.size())
                              : meshopt_decodeIndexSequence(bytes.data(), count, stride, source, compressed.size());
    if (status != 0)
        throw Error{
            fmt::format("invalid EXT_meshopt_compression data: the decoder returned {} for {} bytes; expected {} "
                        "elements of {} bytes.",
                        status, compressed.size(), count, stride)};
    if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(bytes.data(), count, stride);
    if (filter == "QUATERNION") meshopt_decodeFilterQuat(bytes.data(), count, stride);
    if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(bytes.data(), count, stride);
    return bytes;
}

void check_extensions(const Json& json, LoadContext& context) {
    static const std::set<std::string> supported{"EXT_mesh_gpu_instancing",
                                                 "EXT_meshopt_compression",
                                                 "EXT_texture_webp",
                                                 "KHR_draco_mesh_compression",
                                                 "KHR_lights_punctual",
                                                 "KHR_materials_anisotropy",
                                                 "KHR_materials_clearcoat",
                                                 "KHR_materials_emissive_strength",
                                                 "KHR_materials_ior",
                                                 "KHR_materials_iridescence",
                                                 "KHR_materials_pbrSpecularGlossiness",
                                                 "KHR_materials_sheen",
                                                 "KHR_materials_specular",
                                                 "KHR_materials_transmission",
                                                 "KHR_materials_unlit",
                                                 "KHR_materials_variants",
                                                 "KHR_materials_volume",
                                                 "KHR_mesh_quantization",
                                                 "KHR_node_visibility",
                                                 "KHR_texture_transform",
                                                 "KHR_xmp",
                                                 "KHR_xmp_json_ld"};
    for (const Json& name : get_member(json, "extensionsRequired"))
        if (!supported.contains(name))
            throw Error{fmt::format("field 'extensionsRequired' contains {}, which is not supported.",
                                    quote_input(name.get<std::string>()))};
    for (const Json& name : get_member(json, "extensionsUsed"))
        if (!supported.contains(name))
            context.add_warning(fmt::format("The extension {} is not supported.", name.get<std::string>()));
}

// Returns the JSON chunk and the binary chunk. For a .gltf file, these are `bytes` and an empty view.
std::pair<std::string_view, std::string_view> split_glb(std::string_view bytes) {
    if (!bytes.starts_with("glTF")) return {bytes, {}};
    ByteReader reader{bytes};
    reader.read_bytes(4);
    if (const u32 version = reader.read_value<u32>(); version != 2)
        throw Error{fmt::format("GLB header field 'version' is {}; expected 2.", version)};
    const size_t length = reader.read_value<u32>();
    if (length > bytes.size()) throw_truncation_error(length, 0, bytes.size());
    std::map<std::string_view, std::string_view> chunks;
    while (reader.get_offset() + 8 <= length) {
        const u32 chunk_length = reader.read_value<u32>();
        const std::string_view type = reader.read_bytes(4);
        chunks.emplace(type, reader.read_bytes(chunk_length));
    }
    return {chunks["JSON"], chunks[{"BIN\0", 4}]};
}

}  // namespace

const Json& get_member(const Json& object, const char* key) {
    static const Json empty_object = Json::object();
    const auto found = object.find(key);
    return found == object.end() || found->is_null() ? empty_object : *found;
}

const Json& get_extension(const Json& object, const char* name) {
    return get_member(get_member(object, "extensions"), name);
}

const Json& get_clview_extras(const Json& object) { return get_member(get_member(object, "extras"), "clview"); }

u32 read_index(const Json& index, size_t count, const char* list) {
    const double value = index;
    if (value < 0 || value >= static_cast<double>(count))
        throw Error{
            fmt::format("an index into '{}' is {}; expected a non-negative integer below {}.", list, value, count)};
    return static_cast<u32>(value);
}

std::vector<float> Accessor::read_components() const {
    std::vector<float> values(count * components);
    convert_elements(0, count, values.data(), components);
    return values;
}

void Accessor::check_element_range(size_t first, size_t element_count) const {
    if (first + element_count > count)
        throw Error{
            fmt::format("accessor field 'count' is {}; expected at least {} for the elements that are referenced.",
                        count, first + element_count)};
}

void Accessor::convert_elements(size_t first, size_t element_count, float* out, int width) const {
    convert_accessor_elements(*this, first, element_count, out, width);
}

void Accessor::convert_elements(size_t first, size_t element_count, u32* out, int width) const {
    convert_accessor_elements(*this, first, element_count, out, width);
}

Document::Document(std::string_view bytes, LoadContext& context) {
    const auto [text, binary_chunk] = split_glb(bytes);
    json = Json::parse(text);
    const std::string version = json.at("asset").value("version", "2.0");
    if (!version.starts_with('2'))
        throw Error{fmt::format("field 'asset.version' is {}; expected 2.x.", quote_input(version))};
    if (const std::string min_version = json["asset"].value("minVersion", "2.0"); min_version > "2.0.0")
        throw Error{fmt::format("field 'asset.minVersion' is {}; expected at most 2.0.", quote_input(min_version))};

    check_extensions(json, context);

    std::vector<std::string_view> buffers;
    for (const Json& buffer : get_member(json, "buffers")) {
        const bool is_fallback = get_extension(buffer, "EXT_meshopt_compression").value("fallback", false);
        buffers.push_back(is_fallback ? std::string_view{} : read_buffer(buffer, binary_chunk, context));
        total_bytes_ += buffers.back().size();
    }
    const Json& views = get_member(json, "bufferViews");
    views_.resize(views.size());
    const size_t first_decoded = storage_.size();
    storage_.resize(first_decoded + views.size());
    tbb::parallel_for(size_t{0}, views.size(), [&](size_t i) {
        const Json& compression = get_extension(views.at(i), "EXT_meshopt_compression");
        const Json& range = compression.empty() ? views.at(i) : compression;
        const u32 buffer = read_index(range.at("buffer"), buffers.size(), "buffers");
        views_[i] = slice_bytes(buffers[buffer], read_size(range, "byteOffset"), read_size(range, "byteLength"),
                                "buffers", buffer);
        if (compression.empty()) return;
        storage_[first_decoded + i] = std::make_unique<std::string>(decode_meshopt(compression, views_[i]));
        views_[i] = *storage_[first_decoded + i];
    });
}

std::string_view Document::read_buffer(const Json& buffer, std::string_view binary_chunk, LoadContext& context) {
    if (!buffer.contains("uri")) return binary_chunk;
    const auto& uri = buffer["uri"].get_ref<const std::string&>();
    if (uri.starts_with("data:")) return *storage_.emplace_back(std::make_unique<std::string>(decode_data_uri(uri)));
    const std::optional<fs::path> file = find_uri(context, uri, "buffer");
    if (!file)
        throw Error{
            fmt::format("buffer field 'uri' is {}; expected an existing local file or a data URI.", quote_input(uri))};
    return *storage_.emplace_back(std::make_unique<std::string>(read_file(*file)));
}

const Json& Document::get_entry(const char* list, const Json& index) const {
    const Json& entries = get_member(json, list);
    return entries.at(read_index(index, entries.size(), list));
}

std::string_view Document::get_buffer_view(const Json& index) const {
    return views_[read_index(index, views_.size(), "bufferViews")];
}

Accessor Document::get_accessor(const Json& index) const {
    static const std::map<std::string, int> widths{{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    const Json& source = get_entry("accessors", index);
    const auto width = widths.find(source.at("type"));
    if (width == widths.end())
        throw Error{fmt::format("field 'accessors[{}].type' is {}; expected SCALAR, VEC2, VEC3, VEC4 or MAT4.",
                                index.get<size_t>(), quote_input(source["type"].get<std::string>()))};
    Accessor result{.count = read_size(source, "count"),
                    .components = width->second,
                    .type = source.at("componentType"),
                    .normalized = source.value("normalized", false)};
    check_limit(result.count, 3 * max_mesh_elements, "accessor field 'count'");
    const size_t element_bytes = result.components * get_component_size(result.type);
    const auto get_element_data = [&](const Json& owner, size_t count, size_t stride, size_t bytes) {
        const u32 view = read_index(owner.at("bufferView"), views_.size(), "bufferViews");
        return slice_bytes(views_[view], read_size(owner, "byteOffset"), count == 0 ? 0 : (count - 1) * stride + bytes,
                           "bufferViews", view)
            .data();
    };
    if (source.contains("bufferView")) {
        result.stride = std::clamp<size_t>(read_size(get_entry("bufferViews", source["bufferView"]), "byteStride"),
                                           element_bytes, 1 << 16);
        result.data = get_element_data(source, result.count, result.stride, element_bytes);
        if (!source.contains("sparse")) return result;
    } else {
        check_limit(result.count, 16 * total_bytes_ + 1024, "field 'count' of an accessor without a bufferView");
    }

    result.storage = std::make_shared<std::string>(result.count * element_bytes, '\0');
    char* const elements = result.storage->data();
    for (size_t i = 0; result.data != nullptr && i < result.count; ++i)
        std::memcpy(elements + i * element_bytes, result.data + i * result.stride, element_bytes);
    result.data = elements;
    result.stride = element_bytes;
    if (const Json& sparse = get_member(source, "sparse"); !sparse.empty()) {
        Accessor sparse_indices{.count = read_size(sparse, "count"), .type = sparse.at("indices").at("componentType")};
        sparse_indices.stride = get_component_size(sparse_indices.type);
        sparse_indices.data =
            get_element_data(sparse["indices"], sparse_indices.count, sparse_indices.stride, sparse_indices.stride);
        const char* value = get_element_data(sparse.at("values"), sparse_indices.count, element_bytes, element_bytes);
        for (const u32 element_index : sparse_indices.read_elements<u32>()) {
            if (element_index >= result.count)
                throw Error{fmt::format("field 'accessors[{}].sparse.indices' contains {}; expected an index below {}.",
                                        index.get<size_t>(), element_index, result.count)};
            std::memcpy(elements + element_index * element_bytes, value, element_bytes);
            value += element_bytes;
        }
    }
    return result;
}

}  // namespace clview::detail::gltf

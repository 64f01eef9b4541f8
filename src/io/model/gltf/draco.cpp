#include <draco/compression/decode.h>

#include "io/limits.h"
#include "io/model/gltf/document.h"

namespace clview::detail::gltf {
namespace {

template <typename T>
std::pair<Accessor, T*> allocate_accessor(size_t count, int components, int type) {
    Accessor accessor{.stride = sizeof(T) * components, .count = count, .components = components, .type = type};
    accessor.storage = std::make_shared<std::string>(count * accessor.stride, '\0');
    accessor.data = accessor.storage->data();
    return {accessor, reinterpret_cast<T*>(accessor.storage->data())};
}

}  // namespace

std::map<std::string, Accessor> decode_draco(const Document& document, const Json& primitive) {
    const Json& compression = get_extension(primitive, "KHR_draco_mesh_compression");
    if (compression.empty()) return {};
    const std::string_view bytes = document.get_buffer_view(compression.at("bufferView"));
    draco::DecoderBuffer buffer;
    buffer.Init(bytes.data(), bytes.size());
    const auto decoded = draco::Decoder{}.DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok())
        throw Error{fmt::format("invalid Draco data in bufferViews[{}]: {}", compression["bufferView"].get<size_t>(),
                                decoded.status().error_msg_string())};
    const draco::Mesh& mesh = *decoded.value();

    std::map<std::string, Accessor> accessors;
    auto [indices, index] = allocate_accessor<u32>(3 * size_t{mesh.num_faces()}, 1, Accessor::unsigned_int);
    for (draco::FaceIndex face{0}; face < mesh.num_faces(); ++face)
        for (const draco::PointIndex& vertex : mesh.face(face)) *index++ = vertex.value();
    accessors["indices"] = indices;

    for (const auto& [name, id] : get_member(compression, "attributes").items()) {
        const draco::PointAttribute* const attribute = mesh.GetAttributeByUniqueId(id);
        if (attribute == nullptr)
            throw Error{fmt::format(
                "Draco attribute '{}' has the ID {}; expected one of the {} attribute IDs in the Draco data.", name,
                id.get<u32>(), mesh.num_attributes())};
        // Draco stores the values in the accessor's component type, so they are only reordered.
        const Json& description = document.get_entry("accessors", primitive.at("attributes").at(name));
        static const std::map<draco::DataType, int> types{
            {draco::DT_INT8, Accessor::signed_byte},    {draco::DT_UINT8, Accessor::unsigned_byte},
            {draco::DT_INT16, Accessor::signed_short},  {draco::DT_UINT16, Accessor::unsigned_short},
            {draco::DT_UINT32, Accessor::unsigned_int}, {draco::DT_FLOAT32, Accessor::float32}};
        const auto type = types.find(attribute->data_type());
        if (type == types.end())
            throw Error{fmt::format(
                "Draco attribute '{}' has the data type {}; expected an 8-bit or 16-bit integer, uint32 or float32.",
                name, static_cast<int>(attribute->data_type()))};
        const auto element_bytes = static_cast<int>(attribute->byte_stride());
        auto [accessor, elements] = allocate_accessor<char>(mesh.num_points(), element_bytes, type->second);
        accessor.components = attribute->num_components();
        accessor.normalized = description.value("normalized", false);
        for (draco::PointIndex point{0}; point < mesh.num_points(); ++point, elements += element_bytes)
            attribute->GetMappedValue(point, elements);
        accessors[name] = accessor;
    }
    return accessors;
}

}  // namespace clview::detail::gltf

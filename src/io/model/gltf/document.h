// The JSON and the buffers of a glTF file. Private to this directory.
#pragma once

// With JSON_DIAGNOSTICS, GCC reports an out-of-bounds access in an unreachable branch of basic_json::set_parents.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#include <nlohmann/json.hpp>
#pragma GCC diagnostic pop

#include "io/model/load_context.h"
#include "scene/rig.h"

namespace clview::detail::gltf {

using Json = nlohmann::json;

// An absent or null member is returned as an empty object, which also iterates as an empty array.
const Json& get_member(const Json& object, const char* key);
const Json& get_extension(const Json& object, const char* name);

// The member "extras.clview", which holds the properties that glTF cannot express. docs/formats.md lists them.
const Json& get_clview_extras(const Json& object);

// Throws Error unless `index` is in [0, count). `list` names the indexed array in the message.
u32 read_index(const Json& index, size_t count, const char* list);

template <typename Vector>
Vector read_vector(const Json& object, const char* key, Vector value) {
    if (!object.contains(key)) return value;
    for (int i = 0; i < Vector::length(); ++i) value[i] = object[key].at(i);
    return value;
}

// A strided array of scalars, vectors or matrices, validated against the bounds of its buffer view.
struct Accessor {
    enum Type { signed_byte = 5120, unsigned_byte, signed_short, unsigned_short, unsigned_int = 5125, float32 };

    const char* data = nullptr;
    size_t stride = 0;
    size_t count = 0;
    int components = 1;
    int type = float32;
    bool normalized = false;
    std::shared_ptr<std::string> storage;  // owns `data` if it is not in a buffer

    // Element is float, u32, or a glm vector or matrix of them. Components that the accessor lacks are taken from
    // `fill`.
    template <typename Element>
    [[nodiscard]] std::vector<Element> read_elements(size_t first, size_t element_count,
                                                     Element fill = Element{0}) const {
        check_element_range(first, element_count);
        std::vector<Element> result(element_count, fill);
        if constexpr (std::is_same_v<Element, u32> || std::is_same_v<Element, glm::uvec4>)
            convert_elements(first, element_count, reinterpret_cast<u32*>(result.data()), sizeof(Element) / 4);
        else
            convert_elements(first, element_count, reinterpret_cast<float*>(result.data()), sizeof(Element) / 4);
        return result;
    }

    template <typename Element>
    [[nodiscard]] std::vector<Element> read_elements() const {
        return read_elements<Element>(0, count);
    }

    // All components of all elements, in order.
    [[nodiscard]] std::vector<float> read_components() const;

private:
    void check_element_range(size_t first, size_t element_count) const;
    void convert_elements(size_t first, size_t element_count, float* out, int width) const;
    void convert_elements(size_t first, size_t element_count, u32* out, int width) const;
};

class Document {
public:
    // `bytes` are the contents of context.path, and must outlive the document.
    Document(std::string_view bytes, LoadContext& context);

    // Element `index` of the top-level array `list`.
    [[nodiscard]] const Json& get_entry(const char* list, const Json& index) const;

    [[nodiscard]] std::string_view get_buffer_view(const Json& index) const;
    [[nodiscard]] Accessor get_accessor(const Json& index) const;

    Json json;

private:
    std::string_view read_buffer(const Json& buffer, std::string_view binary_chunk, LoadContext& context);

    std::vector<std::unique_ptr<std::string>> storage_;
    std::vector<std::string_view> views_;
    size_t total_bytes_ = 0;
};

std::string decode_data_uri(std::string_view uri);
std::optional<fs::path> find_uri(LoadContext& context, const std::string& uri, std::string_view kind);

// The glTF TEXCOORD index of each of the two UV slots of a Mesh.
using UvSets = std::array<int, 2>;

// Adds the material to the scene and requests its images. A null `index` selects the default material of glTF.
std::pair<u32, UvSets> add_gltf_material(const Document& document, const Json& index, LoadContext& context);

struct PrimitiveRequest {
    const Json* source = nullptr;
    UvSets uv_sets{0, 1};
    int tangent_uv_set = -1;  // the index in Mesh::uvs to generate tangents from; negative for none
};

RigMesh read_primitive(const Document& document, const PrimitiveRequest& request, LoadContext& context);

// Modifies or copies the materials of points and lines. `has_normals` has an entry for each mesh of `rig`.
void assign_stroke_materials(Rig& rig, const std::vector<bool>& has_normals, Model& model);

// The keys are the attribute names and "indices". Empty if the primitive is not compressed.
std::map<std::string, Accessor> decode_draco(const Document& document, const Json& primitive);

std::vector<Animation> read_animations(const Document& document, LoadContext& context);

}  // namespace clview::detail::gltf

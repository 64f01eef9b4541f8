#pragma once

#include <nlohmann/json.hpp>

#include "io/models.h"

namespace clview::detail {

using nlohmann::json;

// A glTF file builder. The initial document has one node with one triangle.
class GltfFile {
public:
    GltfFile() { add_float_accessor("VEC3", 3, {0, 0, 0, 1, 0, 0, 0, 1, 0}); }

    size_t add_buffer_view(const std::string& bytes) {
        root["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", binary_.size()}, {"byteLength", bytes.size()}});
        binary_ += bytes;
        return root["bufferViews"].size() - 1;
    }

    size_t add_accessor(const std::string& type, int component_type, size_t count, const std::string& bytes) {
        root["accessors"].push_back({{"bufferView", add_buffer_view(bytes)},
                                     {"type", type},
                                     {"componentType", component_type},
                                     {"count", count},
                                     {"normalized", component_type != 5126}});
        return root["accessors"].size() - 1;
    }

    size_t add_float_accessor(const std::string& type, size_t count, const std::vector<float>& values) {
        return add_accessor(type, 5126, count, to_raw_bytes(values));
    }

    void set_animation(int node, const std::string& path, const std::string& interpolation, size_t output) {
        root["animations"] = {{{"samplers",
                                {{{"input", add_float_accessor("SCALAR", 2, {0, 2})},
                                  {"output", output},
                                  {"interpolation", interpolation}}}},
                               {"channels", {{{"sampler", 0}, {"target", {{"node", node}, {"path", path}}}}}}}};
    }

    // Adds skin 0, and gives the triangle's vertices all their weight on joint `joint_index` of it.
    void bind_to_joint(const std::vector<int>& joint_nodes, char joint_index) {
        root["skins"] = {{{"joints", joint_nodes}}};
        get_primitive()["attributes"]["JOINTS_0"] = add_accessor("VEC4", 5121, 3, std::string(12, joint_index));
        get_primitive()["attributes"]["WEIGHTS_0"] =
            add_float_accessor("VEC4", 3, {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0});
    }

    json& get_primitive() { return root["meshes"][0]["primitives"][0]; }

    std::string serialize_json() {
        write_test_file("da ta.bin", binary_);
        return root.dump();
    }

    Model load_as_model(const LoadOptions& options = {}) {
        return load_model_from_bytes("a.gltf", serialize_json(), options);
    }

    json root = R"({"asset": {"version": "2.0"}, "buffers": [{"uri": "da%20ta.bin"}], "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]})"_json;

private:
    std::string binary_;
};

}  // namespace clview::detail

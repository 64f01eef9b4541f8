#include "io/model/vox_file.h"

#include <set>

#include <glm/gtc/matrix_transform.hpp>

#include "io/byte_reader.h"
#include "io/limits.h"
#include "io/scanner.h"
#include "scene/scene.h"

namespace clview::detail {
namespace {

struct VoxNode {
    VoxProperties properties;
    glm::dmat4 parent_from_node{1};
    i32 layer = -1;
    std::vector<i32> children;
    i32 model = -1;
    u64 visit_count = 0;  // memoized size of the expanded subtree
};

// A 6x6x6 colour cube without black, followed by red, green, blue and grey ramps.
std::array<glm::u8vec4, 256> make_default_vox_palette() {
    std::array<glm::u8vec4, 256> palette{};
    size_t next = 1;
    for (int i = 0; i < 215; ++i) palette[next++] = {255 - 51 * glm::ivec3{i / 36, i / 6 % 6, i % 6}, 255};
    for (const glm::ivec3 ramp : {glm::ivec3{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}})
        for (int level = 14; level > 0; --level)
            if (level % 3 != 0) palette[next++] = {17 * level * ramp, 255};
    return palette;
}

VoxProperties read_vox_properties(ByteReader& reader) {
    VoxProperties properties;
    for (u32 count = reader.read_value<u32>(); count > 0; --count) {
        const std::string key{reader.read_bytes(reader.read_value<u32>())};
        properties[key] = reader.read_bytes(reader.read_value<u32>());
    }
    return properties;
}

// "_r" packs the rotation in a byte: the column indices of the nonzero entries of rows 0 and 1, then the three row
// signs.
glm::dmat4 parse_vox_frame_matrix(VoxProperties frame) {
    glm::dvec3 translation{0};
    Scanner numbers{frame["_t"]};
    for (int axis = 0; axis < 3; ++axis) numbers.read_number(translation[axis]);
    int bits = 0b0100;
    Scanner{frame["_r"]}.read_number(bits);
    const std::array<int, 3> columns{bits & 3, bits >> 2 & 3, 3 - (bits & 3) - (bits >> 2 & 3)};
    if (columns[0] == columns[1] || std::max(columns[0], columns[1]) > 2)
        throw Error{fmt::format(
            "nTRN field '_r' is {}; expected two different column indices from 0 to 2 in bits 0 to 3.", bits)};
    glm::dmat4 matrix{0};
    for (int row = 0; row < 3; ++row) matrix[columns[row]][row] = (bits >> (4 + row) & 1) != 0 ? -1 : 1;
    matrix[3] = {translation, 1};
    return matrix;
}

class VoxParser {
public:
    VoxFile parse_file(std::string_view bytes) && {
        if (!bytes.starts_with("VOX "))
            throw Error{fmt::format("the magic number is {}; expected \"VOX \".", quote_input(bytes.substr(0, 4)))};
        ByteReader reader{bytes};
        reader.read_bytes(12);  // the signature, the version and "MAIN"
        const u32 content_bytes = reader.read_value<u32>();
        const u32 child_bytes = reader.read_value<u32>();
        reader.read_bytes(content_bytes);
        for (ByteReader chunks = reader.read_section(child_bytes); chunks.get_remaining_size() > 0;) {
            const std::string_view id = chunks.read_bytes(4);
            const u32 length = chunks.read_value<u32>();
            chunks.read_bytes(4);  // the size of the children, which follow as separate chunks
            read_chunk(id, chunks.read_section(length));
        }
        if (!nodes_.empty()) {
            count_visits(0, 0);
            visit_node(0, y_up_from_z_up, "", 0);
        } else if (!file_.models.empty()) {
            add_instance(0, y_up_from_z_up, "");
        }
        file_.is_animated = file_.is_animated || (nodes_.empty() && file_.models.size() > 1);
        return std::move(file_);
    }

private:
    void read_chunk(std::string_view id, ByteReader chunk) {
        if (id == "SIZE") {
            const auto size = chunk.read_value<glm::uvec3>();
            check_limit(std::max({size.x, size.y, size.z}), 256, "the largest dimension of a SIZE chunk");
            file_.models.push_back({size});
        } else if (id == "XYZI" && !file_.models.empty()) {
            VoxModel& model = file_.models.back();
            for (u32 count = chunk.read_value<u32>(); count > 0; --count)
                if (const auto voxel = chunk.read_value<glm::u8vec4>();
                    voxel.w != 0 && glm::all(glm::lessThan(glm::ivec3{voxel}, model.size)))
                    model.voxels.push_back(voxel);
        } else if (id == "RGBA") {
            for (size_t i = 1; i < 256; ++i) file_.palette[i] = chunk.read_value<glm::u8vec4>();
        } else if (id == "MATL") {
            const u32 index = chunk.read_value<u32>();
            if (index < 256) file_.materials[index] = read_vox_properties(chunk);
        } else if (id == "LAYR") {
            const i32 layer = chunk.read_value<i32>();
            if (read_vox_properties(chunk)["_hidden"] == "1") hidden_layers_.insert(layer);
        } else if (id == "nTRN" || id == "nGRP" || id == "nSHP") {
            read_node(id, chunk);
        }
    }

    void read_node(std::string_view id, ByteReader& chunk) {
        VoxNode& node = nodes_[chunk.read_value<i32>()];
        node.properties = read_vox_properties(chunk);
        if (id == "nTRN") {
            node.children = {chunk.read_value<i32>()};
            chunk.read_bytes(4);
            node.layer = chunk.read_value<i32>();
        }
        const u32 count = chunk.read_value<u32>();  // of children, frames or models
        if (id == "nGRP") {
            for (u32 i = 0; i < count; ++i) node.children.push_back(chunk.read_value<i32>());
        } else if (count > 0) {
            if (id == "nTRN")
                node.parent_from_node = parse_vox_frame_matrix(read_vox_properties(chunk));
            else
                node.model = chunk.read_value<i32>();
            file_.is_animated = file_.is_animated || count > 1;
        }
    }

    // Nodes may have several parents, so a small graph can expand to exponentially many instances.
    u64 count_visits(i32 id, size_t depth) {
        check_limit(depth, max_node_depth, "node depth");
        const auto found = nodes_.find(id);
        if (found == nodes_.end())
            throw Error{fmt::format("a node ID is {}; expected the ID of an nTRN, nGRP or nSHP chunk.", id)};
        VoxNode& node = found->second;
        if (node.visit_count > 0) return node.visit_count;
        u64 visit_count = 1;
        for (const i32 child : node.children) visit_count += count_visits(child, depth + 1);
        check_limit(visit_count, max_instances, "minimum instance count");
        return node.visit_count = visit_count;
    }

    void visit_node(i32 id, glm::dmat4 world_from_node, std::string name, size_t depth) {
        check_limit(depth, max_node_depth, "node depth");
        VoxNode& node = nodes_.at(id);
        if (node.properties["_hidden"] == "1" || hidden_layers_.contains(node.layer)) return;
        if (!node.properties["_name"].empty()) name = node.properties["_name"];
        world_from_node *= node.parent_from_node;
        if (node.model >= 0) add_instance(static_cast<u32>(node.model), world_from_node, name);
        for (const i32 child : node.children) visit_node(child, world_from_node, name, depth + 1);
    }

    void add_instance(u32 model, const glm::dmat4& world_from_node, const std::string& name) {
        if (model >= file_.models.size())
            throw Error{fmt::format("an nSHP model ID is {}; expected an index below {}.", model, file_.models.size())};
        file_.instances.push_back(
            {name, model, glm::translate(world_from_node, -glm::dvec3{file_.models[model].size / 2})});
    }

    VoxFile file_{.palette = make_default_vox_palette()};
    std::map<i32, VoxNode> nodes_;
    std::set<i32> hidden_layers_;
};

}  // namespace

VoxFile parse_vox(std::string_view bytes) { return VoxParser{}.parse_file(bytes); }

}  // namespace clview::detail

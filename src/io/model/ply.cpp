// Reads ASCII and binary PLY: polygons, triangle strips, edges and point clouds, with the attributes that MeshLab and
// scanners write.
#include <cmath>
#include <span>
#include <utility>

#include "core/color.h"
#include "io/byte_reader.h"
#include "io/limits.h"
#include "io/model/film_1_differences.h"
#include "io/model/load_context.h"
#include "io/model/referenced_files.h"
#include "io/scanner.h"
#include "scene/normals.h"
#include "scene/origin.h"
#include "scene/polygon.h"
#include "scene/strokes.h"

namespace clview::detail {
namespace {

enum class PlyType { i8, u8, i16, u16, i32, u32, f32, f64 };

// The semantic of a property. For a scalar property, it is an index into the values of the current row.
enum PlyRole {
    ply_x,
    ply_y,
    ply_z,
    ply_nx,
    ply_ny,
    ply_nz,
    ply_u,
    ply_v,
    ply_red,
    ply_green,
    ply_blue,
    ply_from,
    ply_to,
    ply_texture,
    ply_vertex_indices,
    ply_face_uvs,
    ply_unused
};

struct PlyProperty {
    PlyRole role = ply_unused;
    PlyType type = PlyType::f32;
    std::optional<PlyType> count_type;  // set for a list property
};

struct PlyElement {
    std::string name;
    size_t count = 0;
    std::vector<PlyProperty> properties;

    [[nodiscard]] const PlyProperty* find_property(PlyRole role) const {
        const auto found = std::ranges::find(properties, role, &PlyProperty::role);
        return found == properties.end() ? nullptr : &*found;
    }
};

struct PlyHeader {
    std::string format;
    std::vector<PlyElement> elements;
    std::vector<std::string> textures;
    std::string_view body;
};

PlyType parse_ply_type(std::string_view name) {
    static constexpr std::array<std::string_view, 16> names{"char",  "uchar",  "short",   "ushort", "int",   "uint",
                                                            "float", "double", "int8",    "uint8",  "int16", "uint16",
                                                            "int32", "uint32", "float32", "float64"};
    const auto* const found = std::ranges::find(names, to_lower_case(name));
    if (found == names.end())
        throw Error{
            fmt::format("a property type is {}; expected char, uchar, short, ushort, int, uint, float, double or a "
                        "sized name such as int32.",
                        quote_input(name))};
    return static_cast<PlyType>((found - names.begin()) % 8);
}

PlyProperty parse_ply_property(Scanner& scanner) {
    static const std::map<std::string, PlyRole> roles{{"x", ply_x},
                                                      {"y", ply_y},
                                                      {"z", ply_z},
                                                      {"nx", ply_nx},
                                                      {"ny", ply_ny},
                                                      {"nz", ply_nz},
                                                      {"u", ply_u},
                                                      {"v", ply_v},
                                                      {"s", ply_u},
                                                      {"t", ply_v},
                                                      {"texture_u", ply_u},
                                                      {"texture_v", ply_v},
                                                      {"red", ply_red},
                                                      {"green", ply_green},
                                                      {"blue", ply_blue},
                                                      {"r", ply_red},
                                                      {"g", ply_green},
                                                      {"b", ply_blue},
                                                      {"diffuse_red", ply_red},
                                                      {"diffuse_green", ply_green},
                                                      {"diffuse_blue", ply_blue},
                                                      {"vertex1", ply_from},
                                                      {"vertex2", ply_to},
                                                      {"texnumber", ply_texture},
                                                      {"vertex_indices", ply_vertex_indices},
                                                      {"vertex_index", ply_vertex_indices},
                                                      {"texcoord", ply_face_uvs}};
    PlyProperty property;
    std::string_view type = scanner.read_word();
    if (to_lower_case(type) == "list") {
        property.count_type = parse_ply_type(scanner.read_word());
        type = scanner.read_word();
    }
    property.type = parse_ply_type(type);
    if (const auto role = roles.find(to_lower_case(scanner.read_word())); role != roles.end())
        property.role = role->second;
    return property;
}

PlyHeader parse_ply_header(std::string_view bytes, LoadContext& context) {
    Scanner scanner{strip_byte_order_mark(bytes)};
    scanner.skip_whitespace();
    if (const std::string_view magic = scanner.read_word(); to_lower_case(magic) != "ply")
        throw Error{fmt::format("the magic number is {}; expected \"ply\".", quote_input(magic))};
    const bool lone_carriage_returns =
        scanner.get_remaining_text().starts_with('\r') && !scanner.get_remaining_text().starts_with("\r\n");
    PlyHeader header;
    for (scanner.skip_line(); !scanner.is_at_end(); scanner.skip_line()) {
        const std::string keyword = to_lower_case(scanner.read_word());
        if (keyword == "format") {
            header.format = to_lower_case(scanner.read_word());
        } else if (keyword == "element") {
            PlyElement& element = header.elements.emplace_back(PlyElement{to_lower_case(scanner.read_word())});
            if (!scanner.read_number(element.count))
                throw Error{fmt::format("the count of element '{}' is {}; expected a non-negative integer.",
                                        element.name, quote_input(scanner.read_word()))};
            check_limit(element.count, max_mesh_elements, fmt::format("the count of element '{}'", element.name));
        } else if (keyword == "property" && !header.elements.empty()) {
            header.elements.back().properties.push_back(parse_ply_property(scanner));
        } else if (keyword == "comment" && to_lower_case(scanner.read_word()) == "texturefile") {
            header.textures.emplace_back(scanner.read_rest_of_line());
        } else if (keyword == "end_header") {
            scanner.read_rest_of_line();
            if (!scanner.consume_character('\r') || !lone_carriage_returns) scanner.consume_character('\n');
            header.body = scanner.get_remaining_text();
            return header;
        } else if (!keyword.empty() && keyword != "comment" && keyword != "obj_info") {
            context.add_warning(fmt::format("The PLY header keyword {} is not supported.", quote_input(keyword)));
        }
    }
    throw Error{"truncated file: expected \"end_header\"."};
}

struct PlyTextValues {
    Scanner scanner;

    [[nodiscard]] size_t get_remaining_size() const { return scanner.get_remaining_text().size(); }

    double read_value(PlyType /*type*/) {
        scanner.skip_whitespace();
        const Scanner before = scanner;
        if (double value = 0; scanner.read_number(value) && scanner.is_at_word_end()) return value;
        if (before.is_at_end()) throw Error{"truncated file: a property value is missing; expected a number."};
        throw Error{
            fmt::format("a property value is {}; expected a number.", quote_input(Scanner{before}.read_word()))};
    }
};

struct PlyBinaryValues {
    ByteReader bytes;

    [[nodiscard]] size_t get_remaining_size() const { return bytes.get_remaining_size(); }

    [[gnu::always_inline]] double read_value(PlyType type) {
        switch (type) {
            case PlyType::i8: return bytes.read_value<std::int8_t>();
            case PlyType::u8: return bytes.read_value<u8>();
            case PlyType::i16: return bytes.read_value<std::int16_t>();
            case PlyType::u16: return bytes.read_value<u16>();
            case PlyType::i32: return bytes.read_value<i32>();
            case PlyType::u32: return bytes.read_value<u32>();
            case PlyType::f32: return bytes.read_value<float>();
            default: return bytes.read_value<double>();
        }
    }
};

struct PlyData {
    Mesh vertices;
    PositionResiduals residuals;
    std::vector<u32> vertex_indices;
    std::vector<u16> face_sizes;
    std::vector<glm::vec2> face_vertex_uvs;
    std::vector<glm::vec4> face_colors;
    std::vector<u32> face_textures;
    std::vector<u32> edge_endpoints;
};

constexpr u32 invalid_ply_index = ~0U;  // rejected by check_ply_indices

u32 to_ply_index(double value) {
    return value >= 0 && value < max_mesh_elements ? static_cast<u32>(value) : invalid_ply_index;
}

// Reads the rows of one element into PlyData.
class PlyElementReader {
public:
    PlyElementReader(const PlyElement& element, PlyData& data)
        : element_{element},
          data_{data},
          is_vertex_{element.name == "vertex"},
          is_face_{element.name == "face"},
          is_strip_{element.name == "tristrips"},
          is_edge_{element.name == "edge"} {
        for (const PlyProperty& property : element.properties) has_role_[property.role] = true;
        if (const PlyProperty* red = element.find_property(ply_red))
            max_color_value_ = red->type == PlyType::u16 ? 65535 : red->type < PlyType::f32 ? 255 : 1;
        if (is_vertex_ && !(has_role_[ply_x] && has_role_[ply_y]))
            throw Error{fmt::format("element 'vertex' has no property '{}'; expected at least x and y.",
                                    has_role_[ply_x] ? "y" : "x")};
    }

    template <typename Values>
    void read_rows(Values& values, LoadContext& context, double body_bytes) {
        if (element_.properties.empty()) return;
        if (element_.count > values.get_remaining_size() / element_.properties.size())
            throw Error{fmt::format("truncated file: expected at least {} bytes for {} '{}' elements, found {}.",
                                    element_.count * element_.properties.size(), element_.count, element_.name,
                                    values.get_remaining_size())};
        if (is_vertex_) data_.vertices.positions.reserve(element_.count);
        if (is_face_) data_.vertex_indices.reserve(3 * element_.count);
        for (size_t row = 0; row < element_.count; ++row) {
            if (row % 65536 == 0)
                context.report_geometry_progress(1 - static_cast<double>(values.get_remaining_size()) / body_bytes);
            for (const PlyProperty& property : element_.properties) {
                if (property.count_type)
                    read_list(values, property);
                else
                    row_[property.role] = values.read_value(property.type);
            }
            store_row();
        }
    }

private:
    template <typename Values>
    void read_list(Values& values, const PlyProperty& property) {
        const double stored_count = values.read_value(property.count_type.value_or(PlyType::u8));
        const u32 count = to_ply_index(stored_count);
        if (count > values.get_remaining_size())
            throw Error{fmt::format("a list length in element '{}' is {}; expected 0 to {}, the remaining byte count.",
                                    element_.name, stored_count, values.get_remaining_size())};
        if (is_face_ && property.role == ply_vertex_indices) {
            check_limit(count, max_polygon_vertices, "vertex count of a face");
            data_.face_sizes.push_back(static_cast<u16>(count));
            for (u32 i = 0; i < count; ++i)
                data_.vertex_indices.push_back(to_ply_index(values.read_value(property.type)));
            return;
        }
        list_.resize(count);
        for (double& value : list_) value = values.read_value(property.type);
        if (is_strip_ && property.role == ply_vertex_indices) store_strips();
        if (is_face_ && property.role == ply_face_uvs)
            for (size_t i = 0; i + 1 < count; i += 2) data_.face_vertex_uvs.emplace_back(list_[i], 1 - list_[i + 1]);
    }

    // A negative index starts a new strip.
    void store_strips() {
        for (size_t i = 0, length = 0; i < list_.size(); ++i) {
            length = list_[i] < 0 ? 0 : length + 1;
            if (length < 3) continue;
            const size_t flip = length % 2 == 0 ? 1 : 0;
            data_.vertex_indices.insert(
                data_.vertex_indices.end(),
                {to_ply_index(list_[i - 2 + flip]), to_ply_index(list_[i - 1 - flip]), to_ply_index(list_[i])});
            data_.face_sizes.push_back(3);
        }
    }

    void store_row() {
        if (is_vertex_) {
            Mesh& mesh = data_.vertices;
            const glm::dvec3 position{row_[ply_x], row_[ply_y], row_[ply_z]};
            record_residual(data_.residuals, mesh.positions.size(), position, position);
            mesh.positions.emplace_back(position);
            if (has_role_[ply_nx]) mesh.normals.emplace_back(row_[ply_nx], row_[ply_ny], row_[ply_nz]);
            if (has_role_[ply_u]) mesh.uvs[0].emplace_back(row_[ply_u], 1 - row_[ply_v]);
            if (has_role_[ply_red]) mesh.colors.push_back(get_row_color());
        } else if (is_face_) {
            if (has_role_[ply_red]) data_.face_colors.push_back(get_row_color());
            if (has_role_[ply_texture]) data_.face_textures.push_back(to_ply_index(row_[ply_texture]));
        } else if (is_edge_ && has_role_[ply_from]) {
            data_.edge_endpoints.insert(data_.edge_endpoints.end(),
                                        {to_ply_index(row_[ply_from]), to_ply_index(row_[ply_to])});
        }
    }

    [[nodiscard]] glm::vec4 get_row_color() const {
        const auto decode_channel = [&](PlyRole role) {
            return max_color_value_ == 255 ? linear_from_srgb_byte(static_cast<u8>(to_ply_index(row_[role])))
                                           : linear_from_srgb(static_cast<float>(row_[role] / max_color_value_));
        };
        return {decode_channel(ply_red), decode_channel(ply_green), decode_channel(ply_blue), 1};
    }

    const PlyElement& element_;
    PlyData& data_;
    bool is_vertex_, is_face_, is_strip_, is_edge_;
    std::array<bool, ply_unused + 1> has_role_{};
    std::array<double, ply_unused + 1> row_{};
    std::vector<double> list_;
    double max_color_value_ = 1;
};

void check_ply_indices(const std::vector<u32>& indices, std::string_view element, size_t vertex_count) {
    if (indices.empty()) return;
    if (const u32 index = std::ranges::max(indices); index >= vertex_count)
        throw Error{fmt::format("a vertex index in element '{}' is {}; expected a non-negative integer below {}.",
                                element, index == invalid_ply_index ? "negative or too large" : std::to_string(index),
                                vertex_count)};
}

template <typename Values>
PlyData read_ply_body(const PlyHeader& header, Values values, LoadContext& context) {
    if (const auto count = std::ranges::count(header.elements, "vertex", &PlyElement::name); count != 1)
        throw Error{fmt::format("the header declares element 'vertex' {} times; expected once.", count)};
    PlyData data;
    for (const PlyElement& element : header.elements)
        PlyElementReader{element, data}.read_rows(values, context, static_cast<double>(header.body.size()));
    check_ply_indices(data.vertex_indices, "face", data.vertices.positions.size());
    check_ply_indices(data.edge_endpoints, "edge", data.vertices.positions.size());
    return data;
}

// Duplicates the vertices of each face, as per-face and per-face-vertex attributes require. Returns one mesh for each
// texture.
std::vector<Mesh> build_unshared_ply_meshes(const PlyData& data, size_t texture_count) {
    std::vector<Mesh> meshes(std::max<size_t>(texture_count, 1));
    const Mesh& source = data.vertices;
    std::vector<u32> polygon;
    for (size_t face = 0, face_vertex = 0; face < data.face_sizes.size(); ++face) {
        Mesh& mesh = meshes[face < data.face_textures.size() && data.face_textures[face] < meshes.size()
                                ? data.face_textures[face]
                                : 0];
        polygon.resize(data.face_sizes[face]);
        for (u32& vertex : polygon) {
            const u32 shared = data.vertex_indices[face_vertex];
            vertex = static_cast<u32>(mesh.positions.size());
            mesh.positions.push_back(source.positions[shared]);
            if (!source.normals.empty()) mesh.normals.push_back(source.normals[shared]);
            if (data.face_vertex_uvs.size() == data.vertex_indices.size())
                mesh.uvs[0].push_back(data.face_vertex_uvs[face_vertex]);
            else if (!source.uvs[0].empty())
                mesh.uvs[0].push_back(source.uvs[0][shared]);
            if (!source.colors.empty())
                mesh.colors.push_back(source.colors[shared]);
            else if (data.face_colors.size() == data.face_sizes.size())
                mesh.colors.push_back(data.face_colors[face]);
            ++face_vertex;
        }
        triangulate_polygon(mesh.positions, polygon, mesh.triangles);
    }
    return meshes;
}

std::vector<Mesh> build_ply_meshes(PlyData data, size_t texture_count) {
    if (!data.face_vertex_uvs.empty() || !data.face_colors.empty())
        return build_unshared_ply_meshes(data, texture_count);
    std::vector<Mesh> meshes;
    Mesh& mesh = meshes.emplace_back(std::move(data.vertices));
    mesh.triangles.reserve(data.vertex_indices.size() -
                           std::min(data.vertex_indices.size(), 2 * data.face_sizes.size()));
    const u32* face_vertex = data.vertex_indices.data();
    for (const size_t size : data.face_sizes) {
        triangulate_polygon(mesh.positions, {face_vertex, size}, mesh.triangles);
        face_vertex += size;
    }
    return meshes;
}

}  // namespace

void find_ply_references(LoadContext& context) {
    const std::string bytes = read_file(context.path);
    for (const std::string& texture : parse_ply_header(bytes, context).textures) context.resolve_file(texture, "");
}

void read_ply(LoadContext& context) {
    PlyData data;
    std::vector<std::string> textures;
    {
        const std::string bytes = read_file(context.path);
        const PlyHeader header = parse_ply_header(bytes, context);
        textures = header.textures;
        ByteReader binary_body{bytes, header.format == "binary_big_endian" ? std::endian::big : std::endian::little};
        binary_body.read_bytes(bytes.size() - header.body.size());
        if (header.format == "ascii")
            data = read_ply_body(header, PlyTextValues{Scanner{header.body}}, context);
        else if (header.format == "binary_little_endian" || header.format == "binary_big_endian")
            data = read_ply_body(header, PlyBinaryValues{binary_body}, context);
        else
            throw Error{
                fmt::format("header field 'format' is {}; expected ascii, binary_little_endian or binary_big_endian.",
                            quote_input(header.format))};
    }

    const bool has_residuals = !data.residuals.empty();
    const glm::dvec3 origin = recenter_positions(data.vertices.positions, std::exchange(data.residuals, {}));
    Scene& scene = context.model.scene;
    const auto add_mesh = [&](Mesh mesh, size_t texture) {
        if (mesh.triangles.empty()) return;
        Material material = make_default_material(!mesh.colors.empty());
        if (texture < textures.size() && !mesh.uvs[0].empty()) {
            if (const std::optional<fs::path> file = context.resolve_file(textures[texture], "texture")) {
                material.base_color_map.image = context.request_image_file(*file);
                material.base_color = glm::vec3{1};
                mesh.colors.clear();  // scanners store the same colours in both
            }
        }
        repair_normals(mesh);
        add_object(scene, context.path.stem().string(), std::move(mesh), add_material(scene, material));
    };
    if (!data.edge_endpoints.empty()) add_mesh(make_line_mesh(data.vertices, data.edge_endpoints), 0);
    if (data.edge_endpoints.empty() && data.vertex_indices.empty())
        add_mesh(make_point_mesh(data.vertices, make_sequential_indices(data.vertices.positions.size())), 0);
    std::vector<Mesh> meshes = build_ply_meshes(std::move(data), textures.size());
    for (size_t texture = 0; texture < meshes.size(); ++texture) add_mesh(std::move(meshes[texture]), texture);
    apply_local_origin(context.model, origin, has_residuals);
}

}  // namespace clview::detail

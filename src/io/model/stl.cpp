// Reads ASCII and binary STL. Stored normals are ignored, because they are redundant with the winding and often zero.
#include <utility>

#include <glm/gtc/matrix_transform.hpp>

#include "core/color.h"
#include "io/byte_reader.h"
#include "io/limits.h"
#include "io/model/film_1_differences.h"
#include "io/model/load_context.h"
#include "io/scanner.h"
#include "scene/origin.h"
#include "scene/smoothing.h"

namespace clview::detail {
namespace {

constexpr size_t stl_header_bytes = 80;
constexpr size_t stl_triangle_bytes = 50;

void add_stl_solid(LoadContext& context, std::string_view name, Mesh mesh, const Material& material,
                   const PositionResiduals& residuals = {}) {
    if (mesh.positions.size() % 3 != 0)
        throw Error{fmt::format("the vertex count of solid {} is {}; expected a multiple of 3.", quote_input(name),
                                mesh.positions.size())};
    check_limit(mesh.positions.size() / 3, max_mesh_elements, "triangle count");
    const glm::dvec3 origin = recenter_positions(mesh.positions, residuals);
    if (origin != glm::dvec3{0} && !residuals.empty()) add_film_1_difference(context.model, recentred_coordinates);
    mesh.normals = compute_smooth_normals(mesh.positions, context.options.smooth_angle_degrees);
    if (!mesh.normals.empty()) add_film_1_difference(context.model, "smoothed STL normals");
    const bool is_z_up = context.options.format_up_axis;
    if (is_z_up) add_film_1_difference(context.model, "Z-up STL orientation");
    mesh.triangles.reserve(mesh.positions.size() / 3);
    for (u32 i = 0; i < mesh.positions.size(); i += 3) mesh.triangles.emplace_back(i, i + 1, i + 2);
    Scene& scene = context.model.scene;
    if (scene.materials.empty()) add_material(scene, material);
    add_object(scene, name.empty() ? context.path.stem().string() : std::string{name}, std::move(mesh), 0,
               glm::translate(is_z_up ? y_up_from_z_up : glm::dmat4{1}, origin));
}

// Decodes the 16-bit attribute of a facet. Materialise files have "COLOR=" in the header, red in the low bits and bit
// 15 clear. VisCAM and SolidView files have blue in the low bits and bit 15 set.
std::optional<glm::vec4> decode_stl_facet_color(u16 bits, bool is_materialise_format) {
    if (((bits & 0x8000) == 0) != is_materialise_format) return {};
    const auto decode_channel = [&](int shift) {
        return linear_from_srgb_byte(static_cast<u8>((bits >> shift & 31) * 255 / 31));
    };
    return glm::vec4{decode_channel(is_materialise_format ? 0 : 10), decode_channel(5),
                     decode_channel(is_materialise_format ? 10 : 0), 1};
}

void read_binary_stl(LoadContext& context, std::string_view bytes) {
    ByteReader reader{bytes};
    const std::string_view header = reader.read_bytes(stl_header_bytes);
    const size_t count = reader.read_value<u32>();
    if (count > reader.get_remaining_size() / stl_triangle_bytes)
        throw_truncation_error(count * stl_triangle_bytes, reader.get_offset(), reader.get_remaining_size());
    check_limit(count, max_mesh_elements, "triangle count");

    glm::vec4 default_color{make_default_material(false).base_color, 1};
    const size_t color_offset = header.find("COLOR=");
    const bool is_materialise_format = color_offset <= header.size() - 10;
    for (int channel = 0; is_materialise_format && channel < 3; ++channel)
        default_color[channel] = linear_from_srgb_byte(static_cast<u8>(header[color_offset + 6 + channel]));

    Mesh mesh;
    mesh.positions.reserve(3 * count);
    bool has_attribute_bits = false;
    for (size_t i = 0; i < count; ++i) {
        if (i % 65536 == 0) context.report_geometry_progress(static_cast<double>(i) / static_cast<double>(count));
        reader.read_bytes(sizeof(glm::vec3));
        for (int vertex = 0; vertex < 3; ++vertex) mesh.positions.push_back(reader.read_value<glm::vec3>());
        const u16 bits = reader.read_value<u16>();
        has_attribute_bits = has_attribute_bits || bits != 0;
        if (const std::optional<glm::vec4> color = decode_stl_facet_color(bits, is_materialise_format)) {
            mesh.colors.resize(3 * i, default_color);
            mesh.colors.resize(3 * i + 3, *color);
        }
    }
    if (!has_attribute_bits) mesh.colors = {};  // all-zero attributes mean no facet colours, not black
    Material material = make_default_material(!mesh.colors.empty());
    if (mesh.colors.empty())
        material.base_color = default_color;
    else
        mesh.colors.resize(mesh.positions.size(), default_color);
    add_stl_solid(context, "", std::move(mesh), material);
}

void read_text_stl(LoadContext& context, std::string_view text) {
    Scanner scanner{text};
    Mesh mesh;
    PositionResiduals residuals;
    std::string_view name;
    for (scanner.skip_whitespace(); !scanner.is_at_end(); scanner.skip_whitespace()) {
        const std::string keyword = to_lower_case(scanner.read_word());
        if (keyword == "vertex") {
            if (mesh.positions.size() % 65536 == 0)
                context.report_geometry_progress(1 - static_cast<double>(scanner.get_remaining_text().size()) /
                                                         static_cast<double>(text.size()));
            Scanner line = scanner;
            glm::vec3& point = mesh.positions.emplace_back();
            glm::dvec3 exact{0};
            if (!scanner.read_coordinate(exact.x, point.x) || !scanner.read_coordinate(exact.y, point.y) ||
                !scanner.read_coordinate(exact.z, point.z) || !scanner.is_at_word_end())
                throw Error{fmt::format("the coordinates of a 'vertex' are {}; expected three numbers.",
                                        quote_input(line.read_rest_of_line()))};
            record_residual(residuals, mesh.positions.size() - 1, exact, point);
        } else if (keyword == "solid") {
            name = scanner.read_rest_of_line();
        } else if (keyword == "endsolid") {
            scanner.skip_line();
            add_stl_solid(context, name, std::exchange(mesh, {}), make_default_material(false),
                          std::exchange(residuals, {}));
        }
    }
    if (mesh.positions.empty()) return;
    context.add_warning("The last solid has no \"endsolid\"; the file may be truncated.");
    add_stl_solid(context, name, std::move(mesh), make_default_material(false), residuals);
}

}  // namespace

void read_stl(LoadContext& context) {
    const std::string bytes = read_file(context.path);
    // A binary file may also start with "solid", but its triangle count contains a control byte.
    const std::string_view start = std::string_view{bytes}.substr(0, 512);
    const bool is_binary = std::ranges::any_of(start, [](char byte) { return byte >= 0 && byte < '\t'; });
    if (is_binary)
        read_binary_stl(context, bytes);
    else
        read_text_stl(context, strip_byte_order_mark(bytes));
}

}  // namespace clview::detail

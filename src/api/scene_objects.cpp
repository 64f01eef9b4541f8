#include "api/scene_objects.h"

#include <cmath>
#include <limits>

#include <fmt/core.h>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "api/conversions.h"
#include "core/error.h"
#include "io/limits.h"

namespace clview::detail {
namespace {

// For values that only have to be finite as floats.
constexpr double unbounded = std::numeric_limits<float>::max();

struct ValidRange {
    double low = -unbounded;
    double high = unbounded;

    [[nodiscard]] bool contains(double value) const { return value >= low && value <= high; }
};

constexpr ValidRange unit_interval{0, 1};
constexpr ValidRange non_negative{.low = 0};

float check_scalar(std::string_view field, double value, ValidRange range) {
    if (range.contains(value)) return static_cast<float>(value);
    std::string expected = "a finite number";
    if (range.high < unbounded)
        expected = fmt::format("a number from {:g} to {:g}", range.low, range.high);
    else if (range.low > -unbounded)
        expected += fmt::format(" of at least {:g}", range.low);
    throw UsageError{fmt::format("{} is {:g}; expected {}.", field, value, expected)};
}

void check_elements(std::string_view field, const auto& values, ValidRange range = {}) {
    for (size_t i = 0; i < values.size(); ++i)
        if (!range.contains(values[i])) check_scalar(fmt::format("{}[{}]", field, i), values[i], range);
}

glm::vec3 convert_color(std::string_view field, const clview::Color& color, ValidRange range) {
    check_elements(field, color, range);
    return {color[0], color[1], color[2]};
}

size_t count_triples(std::string_view field, size_t value_count) {
    if (value_count == 0 || value_count % 3 != 0 || value_count / 3 > max_mesh_elements)
        throw UsageError{fmt::format("{} has {} values; expected a multiple of 3 from 3 to {}.", field, value_count,
                                     3 * max_mesh_elements)};
    return value_count / 3;
}

// Components of Vector beyond `component_count` are 1.
template <typename Vector>
std::vector<Vector> convert_attribute(std::string_view field, std::span<const float> values, int component_count,
                                      size_t vertex_count, ValidRange range = {}) {
    if (values.empty()) return {};
    if (values.size() != vertex_count * component_count)
        throw UsageError{fmt::format("{} has {} values; expected {}, which is {} for each of {} vertices.", field,
                                     values.size(), vertex_count * component_count, component_count, vertex_count)};
    check_elements(field, values, range);
    std::vector<Vector> vectors(vertex_count, Vector{1});
    const float* value = values.data();
    for (Vector& vector : vectors)
        for (int component = 0; component < component_count; ++component) vector[component] = *value++;
    return vectors;
}

PunctualLight::Kind convert_light_type(Light::Type type) {
    if (type == Light::Type::point) return PunctualLight::Kind::point;
    return type == Light::Type::spot ? PunctualLight::Kind::spot : PunctualLight::Kind::directional;
}

}  // namespace

Material convert_material(const clview::Material& material, std::vector<std::shared_ptr<const ByteImage>>& images) {
    Material result{.name = material.name,
                    .base_color = convert_color("Material::base_color", material.base_color, unit_interval),
                    .metallic = check_scalar("Material::metallic", material.metallic, unit_interval),
                    .roughness = check_scalar("Material::roughness", material.roughness, unit_interval),
                    .specular = check_scalar("Material::specular", material.specular, unit_interval),
                    .ior = check_scalar("Material::ior", material.ior, {.low = 1}),
                    .emission = convert_color("Material::emission", material.emission, non_negative),
                    .double_sided = material.double_sided,
                    .transmission = check_scalar("Material::transmission", material.transmission, unit_interval),
                    .solid = material.solid,
                    .clearcoat = check_scalar("Material::clearcoat", material.clearcoat, unit_interval),
                    .clearcoat_roughness =
                        check_scalar("Material::clearcoat_roughness", material.clearcoat_roughness, unit_interval),
                    .unlit = material.unlit};
    if (!material.base_color_texture.empty()) {
        result.base_color_map.image = static_cast<int>(images.size());
        images.push_back(std::make_shared<const ByteImage>(
            to_internal(material.base_color_texture, "Material::base_color_texture")));
    }
    return result;
}

Mesh convert_mesh(const clview::Mesh& mesh) {
    const size_t vertex_count = count_triples("Mesh::positions", mesh.positions.size());
    Mesh result;
    result.triangles.resize(count_triples("Mesh::indices", mesh.indices.size()));
    for (size_t i = 0; i < mesh.indices.size(); ++i) {
        if (mesh.indices[i] >= vertex_count)
            throw UsageError{fmt::format("Mesh::indices[{}] is {}; expected less than the vertex count, {}.", i,
                                         mesh.indices[i], vertex_count)};
        result.triangles[i / 3][static_cast<int>(i % 3)] = mesh.indices[i];
    }
    result.positions = convert_attribute<glm::vec3>("Mesh::positions", mesh.positions, 3, vertex_count);
    result.normals = convert_attribute<glm::vec3>("Mesh::normals", mesh.normals, 3, vertex_count);
    result.uvs[0] = convert_attribute<glm::vec2>("Mesh::uvs", mesh.uvs, 2, vertex_count);
    result.colors = convert_attribute<glm::vec4>("Mesh::colors", mesh.colors, 3, vertex_count, unit_interval);
    return result;
}

glm::dmat4 convert_transform(const clview::Transform& world_from_object) {
    check_elements("Mesh::world_from_object", world_from_object);
    glm::dmat4 matrix;
    for (int i = 0; i < 16; ++i) matrix[i % 4][i / 4] = world_from_object[i];
    if (matrix[0][3] != 0 || matrix[1][3] != 0 || matrix[2][3] != 0 || matrix[3][3] != 1)
        throw UsageError{fmt::format("The last row of Mesh::world_from_object is {}, {}, {}, {}; expected 0, 0, 0, 1.",
                                     matrix[0][3], matrix[1][3], matrix[2][3], matrix[3][3]),
                         Hint{"The matrix is stored row by row."}};
    return matrix;
}

PunctualLight convert_light(const Light& light) {
    check_elements("Light::position", light.position);
    check_elements("Light::direction", light.direction);
    const glm::dvec3 direction = to_glm(light.direction);
    if (glm::length(direction) == 0) throw UsageError{"Light::direction has length 0."};
    const float outer_degrees = check_scalar("Light::outer_cone_degrees", light.outer_cone_degrees, {0, 90});
    const float inner_degrees = check_scalar("Light::inner_cone_degrees", light.inner_cone_degrees, {0, outer_degrees});
    return {.kind = convert_light_type(light.type),
            .position = to_glm(light.position),
            .direction = glm::normalize(direction),
            .intensity = convert_color("Light::intensity", light.intensity, non_negative),
            .inner_cone_radians = glm::radians(inner_degrees),
            .outer_cone_radians = glm::radians(outer_degrees)};
}

}  // namespace clview::detail

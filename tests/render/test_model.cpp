#include "render/test_model.h"

#include <glm/gtc/quaternion.hpp>

#include "io/image/image_file.h"

namespace clview::detail {
namespace {

void append_quad(std::vector<glm::vec3>& positions, glm::vec3 center, glm::vec3 u, glm::vec3 v) {
    positions.insert(positions.end(),
                     {center - u - v, center + u - v, center + u + v, center - u - v, center + u + v, center - u + v});
}

}  // namespace

nlohmann::json make_diffuse_material(glm::vec3 albedo) {
    return {{"pbrMetallicRoughness", {{"baseColorFactor", {albedo.r, albedo.g, albedo.b, 1}}, {"metallicFactor", 0}}},
            {"extensions", {{"KHR_materials_specular", {{"specularFactor", 0}}}}}};
}

nlohmann::json make_emissive_material(float radiance) {
    nlohmann::json material = make_diffuse_material(glm::vec3{0});
    material["emissiveFactor"] = {1, 1, 1};
    material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"] = radiance;
    return material;
}

nlohmann::json make_glass_material(glm::vec3 tint, bool solid) {
    nlohmann::json material = make_diffuse_material(tint);
    material["pbrMetallicRoughness"]["roughnessFactor"] = 0;
    material["extensions"] = {{"KHR_materials_transmission", {{"transmissionFactor", 1}}}};
    if (solid) material["extensions"]["KHR_materials_volume"]["thicknessFactor"] = 1;
    return material;
}

void TestModel::add_node(nlohmann::json node) {
    root_["scenes"][0]["nodes"].push_back(root_["nodes"].size());
    root_["nodes"].push_back(std::move(node));
}

void TestModel::add_mesh(const std::vector<glm::vec3>& positions, const nlohmann::json& material) {
    const size_t index = root_["meshes"].size();
    root_["accessors"].push_back({{"bufferView", 0},
                                  {"byteOffset", positions_.size() * sizeof(glm::vec3)},
                                  {"type", "VEC3"},
                                  {"componentType", 5126},
                                  {"count", positions.size()}});
    root_["materials"].push_back(material);
    root_["meshes"][index]["primitives"][0] = {{"attributes", {{"POSITION", index}}}, {"material", index}};
    positions_.append_range(positions);
    add_node({{"mesh", index}});
}

void TestModel::add_quad(glm::vec3 center, glm::vec3 u, glm::vec3 v, const nlohmann::json& material) {
    std::vector<glm::vec3> positions;
    append_quad(positions, center, u, v);
    add_mesh(positions, material);
}

void TestModel::add_box(glm::vec3 center, glm::vec3 half_size, const nlohmann::json& material, Facing facing) {
    const glm::mat3 axes{half_size.x, 0, 0, 0, half_size.y, 0, 0, 0, half_size.z};
    std::vector<glm::vec3> positions;
    for (int axis = 0; axis < 3; ++axis)
        for (const float side : {-1.0F, 1.0F})
            append_quad(positions, center + side * axes[axis],
                        (facing == Facing::outward ? side : -side) * axes[(axis + 1) % 3], axes[(axis + 2) % 3]);
    add_mesh(positions, material);
}

void TestModel::add_directional_light(glm::vec3 direction, float lux) {
    nlohmann::json& lights = root_["extensions"]["KHR_lights_punctual"]["lights"];
    const glm::quat rotation{glm::vec3{0, 0, -1}, glm::normalize(direction)};
    add_node({{"rotation", {rotation.x, rotation.y, rotation.z, rotation.w}},
              {"extensions", {{"KHR_lights_punctual", {{"light", lights.size()}}}}}});
    lights.push_back({{"type", "directional"}, {"intensity", lux}});
}

void TestModel::add_camera(glm::vec3 position, float near_distance) {
    add_node({{"camera", root_["cameras"].size()}, {"translation", {position.x, position.y, position.z}}});
    root_["cameras"].push_back({{"type", "perspective"}, {"perspective", {{"yfov", 0.7}, {"znear", near_distance}}}});
}

std::string TestModel::save(const std::string& name) const {
    const size_t byte_count = positions_.size() * sizeof(glm::vec3);
    nlohmann::json root = root_;
    root["buffers"][0] = {{"uri", name + ".bin"}, {"byteLength", byte_count}};
    root["bufferViews"][0] = {{"buffer", 0}, {"byteLength", byte_count}};
    write_file_atomically(get_scratch_directory() / (name + ".bin"),
                          {reinterpret_cast<const char*>(positions_.data()), byte_count});
    write_file_atomically(get_scratch_directory() / name, root.dump());
    return name;
}

fs::path render_model(const std::string& model, const std::string& output, const Arguments& options) {
    Arguments arguments{"render", model, "--size", "32x32", "--samples", "16", "-o", output};
    arguments.append_range(options);
    const ProcessResult result = run_clview(arguments);
    EXPECT_EQ(result.status, 0) << result.err;
    return get_scratch_directory() / output;
}

FloatImage render_linear(const std::string& model, const Arguments& options) {
    return read_float_image(render_model(model, "image.exr", options));
}

ByteImage render_display(const std::string& model, const Arguments& options) {
    return read_byte_image(render_model(model, "image.png", options));
}

nlohmann::json read_view_values(const fs::path& png) {
    return nlohmann::json::parse(read_png_text(png).at("clview")).at("values");
}

}  // namespace clview::detail

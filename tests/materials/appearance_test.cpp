// End-to-end tests of glTF materials through the executable.
#include <fmt/core.h>

#include "core/color.h"
#include "io/gltf_file.h"
#include "io/image/image_file.h"
#include "support/program.h"

namespace clview::detail {
namespace {

constexpr int swatch_pixels = 8;

// A row of unit squares facing +Z, rendered orthographically so that all have the same lighting and view direction.
class Swatches {
public:
    Swatches() {
        attributes_ = {{"POSITION", file.add_float_accessor("VEC3", 4, {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0})},
                       {"TEXCOORD_0", file.add_float_accessor("VEC2", 4, {0, 1, 1, 1, 0, 0, 1, 0})}};
        // Negligibly small objects that enable every kernel feature, so that all tests share one program.
        const json gray = add_texture({128, 128, 255, 255});
        add_node({{"normalTexture", gray}, {"extensions", R"({"KHR_materials_clearcoat": {"clearcoatFactor": 1},
            "KHR_materials_sheen": {"sheenColorFactor": [1, 1, 1]}, "KHR_materials_anisotropy": {"anisotropyStrength": 1},
            "KHR_materials_iridescence": {"iridescenceFactor": 1}, "KHR_materials_specular": {"specularColorFactor": [1, 0, 0]}})"_json}},
                 {-1, 0, 0}, {{"COLOR_0", attributes_["POSITION"]}})["scale"] = {1e-3, 1e-3, 1};
        add_node(thin_glass, {-2, 0, 0})["scale"] = {1e-3, 1e-3, 1};
    }

    json add_texture(glm::u8vec4 texel) {
        const std::string name = fmt::format("{}.png", file.root["images"].size());
        write_image(get_scratch_directory() / name, ByteImage{{1, 1}, texel});
        file.root["images"].push_back({{"uri", name}});
        file.root["textures"].push_back({{"source", file.root["textures"].size()}});
        return {{"index", file.root["textures"].size() - 1}};
    }

    json& add_node(const json& material, glm::dvec3 position, const json& more_attributes = json::object()) {
        json attributes = attributes_;
        attributes.update(more_attributes);
        file.root["meshes"].push_back(
            {{"primitives", {{{"attributes", attributes}, {"mode", 5}, {"material", file.root["materials"].size()}}}}});
        file.root["materials"].push_back(material);
        scene_nodes_.push_back(file.root["nodes"].size());
        return file.root["nodes"].emplace_back(
            json{{"mesh", file.root["meshes"].size() - 1}, {"translation", {position.x, position.y, position.z}}});
    }

    void add(const json& material, const json& more_attributes = json::object()) {
        add_node(material, {count_++, 0, 0}, more_attributes);
    }

    // Adds a 1000 x 1000 plane at depth `z`, large enough to span the view.
    json& add_sheet(const json& material, double z) {
        json& node = add_node(material, {-500, -500, z});
        node["scale"] = {1000, 1000, 1};
        return node;
    }

    // Returns the mean color of each swatch's center.
    std::vector<glm::vec3> render(const std::string& environment, double eye_height = 0) {
        file.root["scenes"][0]["nodes"] = scene_nodes_;
        write_test_file("a.gltf", file.serialize_json());
        const double height = 0.8 * std::cos(std::atan2(eye_height, 2));
        const int columns = static_cast<int>(std::lround(count_ * swatch_pixels / height));
        const ProcessResult result =
            run_clview({"render",
                        "a.gltf",
                        "-o",
                        "a.exr",
                        "--reference",
                        "--filter",
                        "box",
                        "--samples",
                        "512",
                        "--env",
                        environment,
                        "--size",
                        fmt::format("{}x{}", columns, swatch_pixels),
                        "--set",
                        "camera.orthographic=true",
                        "--eye",
                        fmt::format("{},{},2", 0.5 * count_, 0.5 + eye_height),
                        "--target",
                        fmt::format("{},0.5,0", 0.5 * count_),
                        "--fov",
                        fmt::format("{}", 2 * glm::degrees(std::atan2(height / 2, std::hypot(eye_height, 2))))});
        EXPECT_EQ(result.status, 0) << result.err;
        EXPECT_THAT(result.err, testing::Not(HasSubstr("NaN")));
        const FloatImage image = read_float_image(get_scratch_directory() / "a.exr");
        std::vector<glm::vec3> means(count_);
        for (int i = 0; i < count_; ++i)
            for (int pixel = 0; pixel < 6 * swatch_pixels; ++pixel)
                means[i] += glm::vec3{image.at((2 * i + 1) * columns / (2 * count_) - 3 + pixel % 6, pixel / 6)} /
                            (6.0f * swatch_pixels);
        return means;
    }

    GltfFile file;
    const json thin_glass = R"({"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0},
        "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}})"_json;
    const json diffuse =
        R"({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": {"KHR_materials_specular": {"specularFactor": 0}}})"_json;

private:
    json attributes_;
    json scene_nodes_ = json::array();
    int count_ = 0;
};

float compute_relative_error(glm::vec3 a, glm::vec3 b) { return glm::distance(a, b) / glm::length(b); }

// Each row has three swatches: with a texture, with the equivalent constant factor, and with neither.
TEST(Appearance, TextureChannelsMatchEquivalentFactors) {
    Swatches swatches;
    const auto srgb = [](int r, int g, int b) {
        return json{linear_from_srgb_byte(r), linear_from_srgb_byte(g), linear_from_srgb_byte(b)};
    };
    struct Row {
        const char* extension;
        json base_values;
        const char* map;
        glm::u8vec4 texel;
        json equivalent_values;
    };
    const std::vector<Row> rows{
        {"specular", json::object(), "specularTexture", {255, 255, 255, 51}, {{"specularFactor", 0.2}}},
        {"specular",
         json::object(),
         "specularColorTexture",
         {255, 128, 0, 255},
         {{"specularColorFactor", srgb(255, 128, 0)}}},
        {"transmission",
         {{"transmissionFactor", 1}},
         "transmissionTexture",
         {51, 255, 255, 255},
         {{"transmissionFactor", 0.2}}},
        {"clearcoat", {{"clearcoatFactor", 1}}, "clearcoatTexture", {51, 255, 255, 255}, {{"clearcoatFactor", 0.2}}},
        {"clearcoat",
         {{"clearcoatFactor", 1}, {"clearcoatRoughnessFactor", 1}},
         "clearcoatRoughnessTexture",
         {255, 51, 255, 255},
         {{"clearcoatRoughnessFactor", 0.2}}},
        {"sheen",
         {{"sheenColorFactor", {1, 1, 1}}, {"sheenRoughnessFactor", 1}},
         "sheenColorTexture",
         {128, 0, 200, 255},
         {{"sheenColorFactor", srgb(128, 0, 200)}}},
        {"sheen",
         {{"sheenColorFactor", {1, 1, 1}}, {"sheenRoughnessFactor", 1}},
         "sheenRoughnessTexture",
         {255, 255, 255, 102},
         {{"sheenRoughnessFactor", 0.4}}},
        {"iridescence",
         {{"iridescenceFactor", 1}, {"iridescenceIor", 2}},
         "iridescenceTexture",
         {51, 255, 255, 255},
         {{"iridescenceFactor", 0.2}}},
        {"iridescence",
         {{"iridescenceFactor", 1}, {"iridescenceIor", 2}},
         "iridescenceThicknessTexture",
         {255, 51, 255, 255},
         {{"iridescenceThicknessMaximum", 160}}},
        {"anisotropy",
         {{"anisotropyStrength", 1}},
         "anisotropyTexture",
         {218, 218, 153, 255},
         {{"anisotropyStrength", 0.6}, {"anisotropyRotation", 0.7854}}},
    };
    for (const Row& row : rows) {
        for (const json& change :
             {json{{row.map, swatches.add_texture(row.texel)}}, row.equivalent_values, json::object()}) {
            json values = row.base_values;
            values.update(change);
            const double base = row.extension == std::string{"transmission"} ? 0.8 : 0.01;
            swatches.add(
                {{"pbrMetallicRoughness",
                  {{"baseColorFactor", {base, base, base, 1}}, {"metallicFactor", 0}, {"roughnessFactor", 0.3}}},
                 {"extensions", {{std::string{"KHR_materials_"} + row.extension, values}}}});
        }
    }
    const std::vector<glm::vec3> observed = swatches.render("studio", -1.8);
    for (size_t i = 0; i < rows.size(); ++i) {
        EXPECT_LT(compute_relative_error(observed[3 * i], observed[3 * i + 1]), 0.03) << rows[i].map;
        EXPECT_GT(compute_relative_error(observed[3 * i + 2], observed[3 * i + 1]), 0.1) << rows[i].map;
    }
}

TEST(Appearance, UnlitColorIsIndependentOfLighting) {
    Swatches swatches;
    swatches.add(
        {{"pbrMetallicRoughness",
          {{"baseColorFactor", {1, 0.5, 1, 1}}, {"baseColorTexture", swatches.add_texture({255, 255, 188, 255})}}},
         {"extensions", {{"KHR_materials_unlit", json::object()}}}},
        {{"COLOR_0", swatches.file.add_float_accessor("VEC3", 4, {0.25, 1, 1, 0.25, 1, 1, 0.25, 1, 1, 0.25, 1, 1})}});
    for (const char* environment : {"none", "5,5,5"})
        EXPECT_THAT(swatches.render(environment).at(0), IsCloseTo(glm::vec3(0.25, 0.5, 0.50289)));
}

// Schlick's Fresnel term is 4% at normal incidence, and its cosine-weighted mean is 4% + 96% / 21.
TEST(Appearance, ClearCoatAttenuatesEmission) {
    const json emitter = R"({"emissiveFactor": [1, 1, 1], "doubleSided": true,
        "extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 1}}})"_json;
    Swatches observed;
    observed.add(emitter);
    EXPECT_NEAR(observed.render("none").at(0).g, 0.96, 0.001);

    Swatches lit;
    json dark = lit.diffuse;
    dark["pbrMetallicRoughness"]["baseColorFactor"] = {0.002, 0.002, 0.002, 1};
    lit.add(dark);
    lit.add_sheet(emitter, 10);
    EXPECT_NEAR(lit.render("none").at(0).g / 0.002, 0.96 - 0.96 / 21, 0.01);
}

// Stokes' formula for a pile of n interfaces that each reflect 4%.
TEST(Appearance, GlassTransmittanceMatchesStokesFormula) {
    for (const int interfaces : {2, 4}) {
        Swatches swatches;
        swatches.add(R"({"extensions": {"KHR_materials_unlit": {}}})"_json);
        json glass = swatches.thin_glass;
        glass["doubleSided"] = true;  // every other sheet faces away from the camera
        if (interfaces == 4) glass["extensions"]["KHR_materials_volume"]["thicknessFactor"] = 1;
        for (int i = 0; i < interfaces; ++i) swatches.add_sheet(glass, 0.1 * (i + 1))["scale"][2] = i % 2 == 0 ? -1 : 1;
        EXPECT_NEAR(swatches.render("none").at(0).g, 0.96 / (1 + (interfaces - 1) * 0.04), 0.006) << interfaces;
    }
}

TEST(Appearance, ShadowRaysPassThroughThinGlass) {
    Swatches swatches;
    json dark = swatches.diffuse;
    dark["pbrMetallicRoughness"]["baseColorFactor"] = {0.1, 0.1, 0.1, 1};
    swatches.add(dark);
    swatches.add_sheet(swatches.thin_glass, 50)["extensions"]["KHR_lights_punctual"]["light"] = 0;
    swatches.file.root["extensions"]["KHR_lights_punctual"]["lights"] = {
        {{"type", "directional"}, {"intensity", 10 * glm::pi<double>()}}};
    EXPECT_NEAR(swatches.render("none").at(0).g, 0.96, 0.006);
}

TEST(Appearance, DegenerateNormalsAndTangentsConserveEnergy) {
    Swatches swatches;
    json material = swatches.diffuse;
    material["normalTexture"] = swatches.add_texture({128, 128, 255, 255});
    const auto repeat_per_vertex = [&](const char* type, const std::vector<float>& row) {
        std::vector<float> rows;
        for (int i = 0; i < 4; ++i) rows.append_range(row);
        return swatches.file.add_float_accessor(type, 4, rows);
    };
    for (const auto& normal : std::vector<std::vector<float>>{{0, 0, 0}, {NAN, 0, 1}, {0, 0, -1}, {1, 0, 0}, {0, 0, 9}})
        for (const auto& tangent : std::vector<std::vector<float>>{{0, 0, 0, 0}, {0, 0, 1, 1}, {NAN, 0, 0, 1}})
            swatches.add(material, {{"NORMAL", repeat_per_vertex("VEC3", normal)},
                                    {"TANGENT", repeat_per_vertex("VEC4", tangent)}});
    for (const glm::vec3 observed : swatches.render("1,1,1")) EXPECT_NEAR(observed.g, 1, 0.02);
}

}  // namespace
}  // namespace clview::detail

#include <gtest/gtest.h>

#include <numbers>
#include <random>

#include <glm/gtx/io.hpp>

#include "integrator/path_tracer.h"
#include "shared/distribution.h"
#include "support/chi_square.h"
#include "support/device.h"
#include "support/directories.h"

namespace clview::detail {
namespace {

constexpr double pi = std::numbers::pi;

struct BsdfCase {
    std::string name;
    Material material;
    bool inside = false;
    glm::vec3 coat_normal{0, 0, 1};
};

struct ProbeOutput {
    std::vector<glm::vec4> directions;
    std::vector<glm::vec4> results;  // f * |cos|, and the pdf
};

glm::vec3 make_direction(double height, double angle) {
    const double radius = std::sqrt(1 - height * height);
    return {radius * std::cos(angle), radius * std::sin(angle), height};
}

ProbeOutput run_probe(const BsdfCase& test_case, float view_cosine, const std::vector<glm::vec4>& records) {
    Context& context = get_test_context();
    static const Program program = [&] {
        KernelFeatures features;
        for (const KernelFeature feature :
             {KernelFeature::specular, KernelFeature::transmission, KernelFeature::specular_tint, KernelFeature::coat,
              KernelFeature::sheen, KernelFeature::anisotropy, KernelFeature::thin_film})
            features.add(feature);
        return build_test_program(read_file(get_source_directory() / "tests/materials/probe.cl"),
                                  make_scene_program_request("", {}, DeviceTraits{}, features).defines);
    }();
    static const Buffer<ShadingTables> tables = make_shading_tables(context, program);
    const std::vector<float> uniform_weights(BIN_COUNT, 1);
    const Buffer<Distribution> guiding_distribution{context, "test",
                                                    std::vector{make_distribution(uniform_weights.data())}};
    const Buffer<PackedMaterial> material{context, "test",
                                          pack_materials({.materials = {test_case.material}}).materials};
    const Buffer<glm::vec4> directions{context, "test", records};
    const Buffer<glm::vec4> results{context, "test", records.size()};
    Kernel<RawBuffer, RawBuffer, RawBuffer, glm::vec4, glm::vec4, RawBuffer, RawBuffer, u32>{context, program, "probe"}
        .launch(records.size(), tables, material, guiding_distribution,
                {make_direction(view_cosine, 0.3), test_case.inside ? -1 : 1},
                {glm::normalize(test_case.coat_normal), 0}, directions, results, records.size());
    return {directions.read(), results.read()};
}

ProbeOutput sample_directions(const BsdfCase& test_case, float view_cosine, size_t count) {
    std::mt19937 random{7};
    const auto uniform = [&] { return static_cast<float>(random() >> 8) * 0x1p-24f; };
    std::vector<glm::vec4> records(count);
    for (glm::vec4& record : records) record = {uniform(), uniform(), uniform(), 1};
    return run_probe(test_case, view_cosine, records);
}

// The directional albedo. The eta^2 radiance scaling of refraction is removed, since it is not an energy gain.
glm::dvec3 estimate_albedo(const BsdfCase& test_case, float view_cosine) {
    const ProbeOutput output = sample_directions(test_case, view_cosine, 1 << 16);
    const double eta = !test_case.material.solid ? 1
                       : test_case.inside        ? 1 / test_case.material.ior
                                                 : test_case.material.ior;
    glm::dvec3 sum{0};
    for (size_t i = 0; i < output.results.size(); ++i)
        if (const glm::dvec4 result = output.results[i]; result.w != 0)
            sum += glm::dvec3{result} / result.w * (output.directions[i].z < 0 ? eta * eta : 1);
    return sum / static_cast<double>(output.results.size());
}

// A nonzero `skew` distorts the expected pdf, as a negative control.
double compute_sampling_p_value(const BsdfCase& test_case, float view_cosine, double skew = 0) {
    constexpr int rows = 16, columns = 24, subdivisions = 40, count = 1 << 16;
    std::vector<double> observed(rows * columns + 1);  // the last bin holds the failed samples
    for (const glm::vec4 wi : sample_directions(test_case, view_cosine, count).directions) {
        const int row = std::min(static_cast<int>(std::acos(glm::clamp(wi.z, -1.0f, 1.0f)) / pi * rows), rows - 1);
        const int column = std::min(static_cast<int>((std::atan2(wi.y, wi.x) / (2 * pi) + 0.5) * columns), columns - 1);
        ++observed[wi == glm::vec4{0} ? rows * columns : row * columns + column];
    }
    static const std::vector<glm::vec4> grid = [] {
        std::vector<glm::vec4> directions;
        for (int y = 0; y < rows * subdivisions; ++y)
            for (int x = 0; x < columns * subdivisions; ++x)
                directions.emplace_back(make_direction(std::cos((y + 0.5) * pi / (rows * subdivisions)),
                                                       ((x + 0.5) / (columns * subdivisions) - 0.5) * 2 * pi),
                                        0);
        return directions;
    }();
    const ProbeOutput evaluated = run_probe(test_case, view_cosine, grid);
    std::vector<double> expected(observed.size());
    expected.back() = count;
    for (size_t i = 0; i < grid.size(); ++i) {
        const double solid_angle = glm::length(glm::vec2{grid[i]}) * 2 * pi * pi / static_cast<double>(grid.size());
        const double expected_count = count * solid_angle * evaluated.results[i].w * (1 + skew * grid[i].x);
        expected[i / (columns * subdivisions * subdivisions) * columns + i % (columns * subdivisions) / subdivisions] +=
            expected_count;
        expected.back() -= expected_count;
    }
    expected.back() = std::max(expected.back(), 0.0);
    return compute_chi_square_p_value(observed, expected);
}

constexpr glm::vec3 white{1};

// All materials are white.
std::vector<BsdfCase> make_bsdf_cases(float roughness) {
    const Material plastic{.base_color = white, .roughness = roughness};
    const auto with = [](Material material, auto member, auto value) {
        material.*member = value;
        return material;
    };
    const Material metal = with(plastic, &Material::metallic, 1.0f);
    const Material sheet = with(plastic, &Material::transmission, 1.0f);
    const Material glass = with(sheet, &Material::solid, true);
    const auto brushed = [&](const Material& base) {
        return with(with(base, &Material::anisotropy, 0.8f), &Material::anisotropy_radians, 1.0f);
    };
    const auto coated = [&](const Material& base) {
        return with(with(base, &Material::clearcoat, 1.0f), &Material::clearcoat_roughness, roughness);
    };
    const auto with_sheen = [&](const Material& base) {
        return with(with(base, &Material::sheen_color, white), &Material::sheen_roughness, roughness);
    };
    return {{"lambert", with(plastic, &Material::specular, 0.0f)},
            {"plastic", plastic},
            {"strong_specular", with(plastic, &Material::specular_color, glm::vec3{12})},
            {"metal", metal},
            {"half_metal", with(plastic, &Material::metallic, 0.5f)},
            {"thin_glass", sheet},
            {"glass", glass},
            {"inside_glass", glass, true},
            {"diamond", with(glass, &Material::ior, 2.4f)},
            {"inside_water", with(glass, &Material::ior, 1.33f), true},
            {"half_transmissive_glass", with(glass, &Material::transmission, 0.5f)},
            {"brushed_metal", brushed(metal)},
            {"brushed_thin_glass", brushed(sheet)},
            {"coated_plastic", coated(plastic)},
            {"coated_metal", coated(metal)},
            {"sheen", with_sheen(plastic)},
            {"all_lobes",
             coated(with_sheen(brushed(with(with(sheet, &Material::transmission, 0.5f), &Material::metallic, 0.3f))))}};
}

TEST(Bsdf, SampledDirectionsMatchPdf) {
    std::vector<BsdfCase> cases = make_bsdf_cases(0.55f);
    cases.push_back({"tilted_coat",
                     {.base_color = glm::vec3{0.02f}, .clearcoat = 1, .clearcoat_roughness = 0.5f},
                     false,
                     {0.3, 0.2, 1}});
    cases.push_back({"soap", {.roughness = 0.5f, .transmission = 1, .iridescence = 1, .iridescence_ior = 2}});
    cases.push_back(
        {"tinted_glass", {.roughness = 0.5f, .specular_color = {9, 1, 0}, .transmission = 1, .solid = true}});
    for (const BsdfCase& test_case : cases)
        for (const float cosine : {0.9f, 0.3f})
            EXPECT_GT(compute_sampling_p_value(test_case, cosine), 0.01 / (2.0 * cases.size()))
                << test_case.name << " at " << cosine;
}

TEST(Bsdf, ChiSquareRejectsWrongPdf) {
    EXPECT_LT(compute_sampling_p_value(make_bsdf_cases(0.55f)[1], 0.9f, 0.1), 1e-6);
}

TEST(Bsdf, WhiteMaterialsConserveEnergy) {
    for (const float roughness : {0.0f, 0.15f, 0.5f, 1.0f})
        for (const BsdfCase& test_case : make_bsdf_cases(roughness))
            for (const float cosine : {1.0f, 0.6f, 0.15f})
                EXPECT_NEAR(estimate_albedo(test_case, cosine).g, 1, 0.02)
                    << test_case.name << ", roughness " << roughness << ", at " << cosine;
}

TEST(Bsdf, ColoredLayersDoNotGainEnergy) {
    for (const float transmission : {0.0f, 1.0f}) {
        for (const float metallic : {0.0f, 1.0f}) {
            const Material material{.base_color = white,
                                    .metallic = metallic,
                                    .specular_color = {20, 1, 0},
                                    .transmission = transmission,
                                    .sheen_color = {0, 1, 0.5f},
                                    .sheen_roughness = 0.3f,
                                    .iridescence = 0.7f};
            for (const float cosine : {1.0f, 0.15f}) {
                const glm::dvec3 albedo = estimate_albedo({"", material}, cosine);
                EXPECT_LT(std::max({albedo.r, albedo.g, albedo.b}), 1.02) << albedo;
                EXPECT_GT(std::min({albedo.r, albedo.g, albedo.b}), 0) << albedo;
            }
        }
    }
}

TEST(Bsdf, NormalIncidenceReflectanceMatchesGltf) {
    const auto reflectance = [](const auto& change) {
        Material black{.base_color = glm::vec3{0}, .roughness = 0};
        change(black);
        return estimate_albedo({"", black}, 1);
    };
    EXPECT_NEAR(reflectance([](Material& m) { m.ior = 2; }).g, 1.0 / 9, 1e-3);
    EXPECT_NEAR(reflectance([](Material& m) { m.specular = 0.5f, m.specular_color = {1, 3, 1}; }).g, 0.06, 1e-3);
    EXPECT_NEAR(reflectance([](Material& m) { m.clearcoat = 1; }).g, 0.04 + 0.96 * 0.04, 1e-3);
}

// Airy's formula for green light at normal incidence on a thin film over glass.
TEST(Bsdf, ThinFilmMatchesAiryFormula) {
    for (const double ior : {1.2247, 1.8}) {
        for (const double thickness_in_wavelengths : {0.0, 0.25, 0.5}) {
            const double top = (1 - ior) / (1 + ior), bottom = (ior - 1.5) / (ior + 1.5),
                         cross = 2 * top * bottom * std::cos(4 * pi * thickness_in_wavelengths);
            const double airy = (top * top + bottom * bottom + cross) / (1 + top * top * bottom * bottom + cross);
            const Material thin_film_material{
                .base_color = glm::vec3{0},
                .roughness = 0,
                .iridescence = 1,
                .iridescence_ior = static_cast<float>(ior),
                .iridescence_max_nanometres = static_cast<float>(thickness_in_wavelengths * 550 / ior)};
            EXPECT_NEAR(estimate_albedo({"", thin_film_material}, 1).g, airy, 0.004)
                << ior << ", " << thickness_in_wavelengths << " waves";
        }
    }
}

// With a non-reflecting base, the thin film has air on both sides, like a soap bubble.
TEST(Bsdf, ThinFilmReflectsOverNonSpecularBase) {
    const double ior = 1.33, face = std::pow((ior - 1) / (ior + 1), 2), quarter_wave = 4 * face / std::pow(1 + face, 2);
    for (const float transmission : {0.0f, 1.0f}) {
        for (const float strength : {0.5f, 1.0f}) {
            Material bubble{.base_color = glm::vec3{0},
                            .roughness = 0,
                            .iridescence = strength,
                            .iridescence_ior = static_cast<float>(ior),
                            .iridescence_max_nanometres = static_cast<float>(0.25 * 550 / ior)};
            bubble.specular = 0;
            bubble.transmission = transmission;
            EXPECT_NEAR(estimate_albedo({"", bubble}, 1).g, strength * quarter_wave, 0.004)
                << transmission << ", " << strength;
        }
    }
}

TEST(Bsdf, AnisotropyStretchesHighlightAlongAxis) {
    const BsdfCase brushed{"", {.metallic = 1, .roughness = 0.2f, .anisotropy = 0.6f, .anisotropy_radians = 1}};
    const ProbeOutput output =
        run_probe(brushed, 1, {{make_direction(0.9, 1), 0}, {make_direction(0.9, 1 + pi / 2), 0}});
    EXPECT_GT(output.results[0].g, 100 * output.results[1].g);
}

}  // namespace
}  // namespace clview::detail

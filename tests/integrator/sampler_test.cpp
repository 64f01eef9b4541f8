// Chi-square tests that each sampler's directions follow the pdf that MIS evaluates for them.
#include <numbers>

#include <gtest/gtest.h>

#include "support/chi_square.h"
#include "support/device.h"
#include "test_scenes.h"

namespace clview::detail {
namespace {

enum class Sampler : u32 { environment, emitter, guided, sobol };

// draw_samples writes sampled directions with their pdfs; evaluate_pdf evaluates the pdf of given directions.
constexpr const char* sampler_probe = R"(
    #include "accel/traverse.h"
    #include "lights/emitters.h"
    #include "lights/environment.h"
    #define PROBE SCENE_PARAMETERS, global const Distribution* distribution, u32 sampler, global float4* points
    kernel void draw_samples(PROBE) {
        const SceneView scene = SCENE_VIEW;
        const u32 i = get_global_id(0);
        float2 u = (float2)(to_unit_float(hash_pair(1, i)), to_unit_float(hash_pair(2, i)));
        u32 bin;
        float pmf = 1;
        if (sampler == 3) {
            points[i] = sample_sobol_pairs(i % 256, hash(i / 256));
        } else if (sampler == 2) {
            const float3 w = sample_guided_direction(distribution, u, &bin);
            points[i] = (float4)(w, w.z * M_1_PI_F * get_guided_pdf_ratio(distribution, bin));
        } else {
            bin = sample_bin(distribution, &u, &pmf);
            const LightSample light = sampler == 0 ? sample_environment(&scene, bin, u) : sample_emitter(&scene, bin, (float3)(0), u);
            points[i] = (float4)(light.direction, pmf * light.pdf);
        }
    }
    kernel void evaluate_pdf(PROBE) {
        const SceneView scene = SCENE_VIEW;
        const float3 w = points[get_global_id(0)].xyz;
        float pdf = 0;
        if (sampler == 2) {
            pdf = most(w.z, 0.0f) * M_1_PI_F * get_guided_pdf_ratio(distribution, get_direction_bin(w));
        } else if (sampler == 0) {
            const u32 cluster = find_environment_cluster(&scene, get_environment_uv(&scene, w), w.y, &pdf);
            pdf *= get_bin_pmf(distribution, cluster);
        } else {
            const Hit hit = intersect_closest(&scene, (Ray){(float3)(0), w});
            if (hit.triangle != NO_TRIANGLE) {
                const Surface surface = compute_surface(&scene, hit, w);
                global const Emitter* emitter = scene.emitters + scene.emitter_of_triangle[hit.triangle];
                pdf = get_bin_pmf(distribution, emitter->cluster) *
                      compute_triangle_pdf(emitter, hit.distance, surface.area * fabs(dot(surface.face_normal, w)));
            }
        }
        points[get_global_id(0)].w = pdf;
    })";

constexpr int sample_count = 1 << 17;
constexpr int histogram_side = 16;
constexpr double significance = 0.01 / 4;

class SamplerProbe {
public:
    SamplerProbe(Sampler sampler, TraceJob job) : sampler_{sampler}, job_{std::move(job)} {
        std::array<float, BIN_COUNT> weights{};
        for (size_t bin = 0; bin < weights.size(); ++bin) {
            const float brightness = bin < ENVIRONMENT_CLUSTERS ? job_.environment.brightness[bin]
                                                                : job_.scene.brightness[bin - ENVIRONMENT_CLUSTERS];
            weights[bin] = sampler == Sampler::guided || brightness > 0 ? static_cast<float>(1 + bin * 7 % 5) : 0;
        }
        distribution_ = {get_test_context(), "test", std::vector{make_distribution(weights.data())}};
    }

    [[nodiscard]] std::vector<glm::vec4> run_kernel(const std::string& name,
                                                    const std::vector<glm::vec4>& points) const {
        const Program program = build_probe_program(sampler_probe, get_test_context().get_device().traits.bvh_layout);
        SceneKernel<Buffer<Distribution>, Sampler, Buffer<glm::vec4>> kernel{get_test_context(), program, name, "test"};
        const Buffer<glm::vec4> buffer{get_test_context(), "test", points};
        kernel.launch(points.size(), 64, {job_.scene, job_.environment, {}, make_trace_frame(job_)}, distribution_,
                      sampler_, buffer);
        return buffer.read();
    }

    [[nodiscard]] std::vector<glm::vec4> draw_samples() const {
        return run_kernel("draw_samples", std::vector<glm::vec4>(sample_count));
    }

    // `skew` scales the pdf of directions with positive x.
    [[nodiscard]] double compute_p_value(double skew = 1) const {
        constexpr int lattice = 1 << 21;
        std::vector<glm::vec4> directions;
        for (int i = 0; i < lattice; ++i) {
            const double y = 1 - (2.0 * i + 1) / lattice, angle = 2 * std::numbers::pi * std::numbers::phi * i;
            directions.emplace_back(std::sqrt(1 - y * y) * std::cos(angle), y, std::sqrt(1 - y * y) * std::sin(angle),
                                    0);
        }
        std::vector<double> observed(size_t{histogram_side} * histogram_side), expected(observed.size());
        for (const glm::vec4& point : draw_samples()) ++observed[get_bin(point)];
        for (const glm::vec4& point : run_kernel("evaluate_pdf", directions))
            expected[get_bin(point)] +=
                point.w * (point.x > 0 ? skew : 2 - skew) * 4 * std::numbers::pi / lattice * sample_count;
        return compute_chi_square_p_value(observed, expected);
    }

    // The fraction of samples whose sampled pdf differs from the evaluated one. Rounding moves a few across bin
    // boundaries.
    [[nodiscard]] double compute_mismatch_fraction() const {
        const std::vector<glm::vec4> sampled = draw_samples(), evaluated = run_kernel("evaluate_pdf", sampled);
        double mismatches = 0;
        for (size_t i = 0; i < sampled.size(); ++i)
            mismatches += std::abs(sampled[i].w - evaluated[i].w) < 2e-3 * sampled[i].w ? 0 : 1;
        return mismatches / sample_count;
    }

private:
    static size_t get_bin(glm::vec4 w) {
        const auto cell = [](double fraction) {
            return static_cast<size_t>(std::clamp(fraction * histogram_side, 0.0, histogram_side - 1.0));
        };
        return cell(0.5 + 0.5 * w.y) * histogram_side + cell(0.5 + std::atan2(w.z, w.x) / (2 * std::numbers::pi));
    }

    Sampler sampler_;
    TraceJob job_;
    Buffer<Distribution> distribution_;
};

TraceJob make_environment_job() {
    Environment environment{FloatImage{Size{96, 48}}};
    for (int y = 0; y < 40; ++y)
        for (int x = 0; x < 96; ++x) environment.map.at(x, y) = glm::vec4{static_cast<float>(1 + x * y % 7)};
    environment.map.at(20, 14) = glm::vec4{3000};
    TraceJob job = make_job({}, environment);
    job.settings.environment_rotation_degrees = 50;
    return job;
}

TraceJob make_emissive_sphere_job(int rings) {
    Scene scene;
    Material material = make_lambert(0, 1);
    material.double_sided = true;
    glm::dmat4 world_from_object{1};
    world_from_object[3] = {0.3, 0.1, -0.2, 1};
    add_object(scene, "", make_sphere(1, rings), add_material(scene, material), world_from_object);
    return make_job(scene, {});
}

void expect_consistent(const SamplerProbe& probe) {
    EXPECT_GT(probe.compute_p_value(), significance);
    EXPECT_LT(probe.compute_mismatch_fraction(), 2e-3);
}

TEST(Sampling, EnvironmentMatchesPdf) { expect_consistent({Sampler::environment, make_environment_job()}); }
TEST(Sampling, FewEmittersMatchPdf) { expect_consistent({Sampler::emitter, make_emissive_sphere_job(5)}); }
TEST(Sampling, ManyEmittersMatchPdf) { expect_consistent({Sampler::emitter, make_emissive_sphere_job(40)}); }
TEST(Sampling, GuidedDirectionsMatchPdf) { expect_consistent({Sampler::guided, make_job({}, {})}); }

TEST(Sampling, ChiSquareRejectsWrongPdf) {
    EXPECT_LT((SamplerProbe{Sampler::guided, make_job({}, {})}.compute_p_value(1.05)), significance);
}

TEST(Sampling, SobolPairsStratifyElementaryIntervals) {
    const std::vector<glm::vec4> points = SamplerProbe{Sampler::sobol, make_job({}, {})}.draw_samples();
    for (size_t first = 0; first < 2560; first += 256) {
        for (const int pair : {0, 2}) {
            for (int columns = 1; columns <= 256; columns *= 2) {
                const int rows = 256 / columns;
                std::bitset<256> filled;
                for (const glm::vec4& point : std::span{points}.subspan(first, 256))
                    filled.set(static_cast<int>(point[pair] * static_cast<float>(columns)) * rows +
                               static_cast<int>(point[pair + 1] * static_cast<float>(rows)));
                ASSERT_TRUE(filled.all()) << columns << " columns of dimensions " << pair << " and " << pair + 1;
            }
        }
    }
}

}  // namespace
}  // namespace clview::detail

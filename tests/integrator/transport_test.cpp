#include <numbers>

#include <gtest/gtest.h>
#include <glm/gtc/matrix_transform.hpp>

#include "denoise/aov_pass.h"
#include "support/device.h"
#include "test_scenes.h"

namespace clview::detail {
namespace {

Scene make_floor_scene(float albedo) {
    Scene scene;
    add_object(scene, "floor", make_quad({-50, 0, 50}, {100, 0, 0}, {0, 0, -100}),
               add_material(scene, make_lambert(albedo)));
    return scene;
}

// A narrow view of the origin.
const Camera floor_camera{.eye = {0, 0.5, 0.5}, .fov_y_degrees = 0.5F};

// A room lit by an area light, and by the environment through a slot in the ceiling.
TraceJob make_interior_job(const glm::dmat4& world_from_object = glm::dmat4{1}, BvhQuality quality = BvhQuality::best) {
    Scene scene;
    const u32 wall = add_material(scene, make_lambert(0.7F));
    for (const Mesh& mesh :
         {make_quad({-1, -1, -1}, {2, 0, 0}, {0, 0, 2}), make_quad({-1, -1, -1}, {2, 0, 0}, {0, 2, 0}),
          make_quad({-1, -1, 1}, {2, 0, 0}, {0, 2, 0}), make_quad({-1, -1, -1}, {0, 0, 2}, {0, 2, 0}),
          make_quad({1, -1, -1}, {0, 0, 2}, {0, 2, 0}), make_quad({-1, 1, -1}, {1.8, 0, 0}, {0, 0, 2}),
          make_sphere(0.3F, 12)})
        add_object(scene, "", mesh, wall, world_from_object);
    add_object(scene, "light", make_quad({-0.8, 0.9, 0.6}, {0.2, 0, 0}, {0, 0, 0.2}),
               add_material(scene, make_lambert(0, 10)), world_from_object);
    Environment environment{FloatImage{Size{64, 32}, glm::vec4{1}}};
    environment.map.at(32, 20) = glm::vec4{5000};  // a sun below the horizon, which is always occluded
    TraceJob job = make_job(scene, environment, {get_test_context().get_device().traits.bvh_layout, quality});
    job.camera = {.eye = world_from_object * glm::dvec4{0.1, 0, 0.9, 1},
                  .target = world_from_object * glm::dvec4{0, -0.3, 0, 1},
                  .fov_y_degrees = 70};
    return job;
}

class IntegratorSchedule : public testing::TestWithParam<TracerKind> {};

TEST_P(IntegratorSchedule, FurnaceMatchesGeometricSeries) {
    Scene scene;
    Material emissive = make_lambert(0.5F, 1);
    emissive.double_sided = true;
    add_object(scene, "", make_sphere(5, 6), add_material(scene, emissive));
    TraceJob job = make_job(scene, {});
    for (const auto& [bounces, radiance] : {std::pair{0, 1.0}, {1, 1.5}, {2, 1.75}, {30, 2.0}}) {
        job.settings.bounces = bounces;
        EXPECT_NEAR(compute_mean_color(render_image(job, {GetParam(), 256})).g, radiance, 0.005)
            << bounces << " bounces";
    }
}

TEST(Transport, DiffuseBounceLimitIgnoresMirrors) {
    Scene scene;
    Material emissive = make_lambert(0.5F, 1);
    emissive.double_sided = true;
    add_object(scene, "", make_sphere(5, 6), add_material(scene, emissive));
    const Material mirror{.base_color = glm::vec3{1}, .metallic = 1, .roughness = 0};
    add_object(scene, "", make_quad({-0.1, 0, 0.1}, {0.2, 0, 0}, {0, 0, -0.2}), add_material(scene, mirror));
    TraceJob job = make_job(scene, {});
    job.camera = floor_camera;
    job.diffuse_bounces = 1;
    PathTracer tracer = make_tracer(TracerKind::megakernel, KernelFeatures::all());
    EXPECT_NEAR(compute_mean_color(render_image(tracer, job, 256)).g, 1.5, 0.01);
}

TEST_P(IntegratorSchedule, PassesWhiteFurnaceTest) {
    Scene scene = make_floor_scene(1);
    add_object(scene, "", make_sphere(0.6F, 8), 0);
    TraceJob job = make_job(scene, make_uniform_environment(3));
    job.camera.eye = {0, 1, 2};
    job.settings.bounces = 64;
    EXPECT_NEAR(compute_mean_color(render_image(job, {GetParam(), 256})).g, 3, 0.01);
}

TEST_P(IntegratorSchedule, AreaLightIsOneSidedAndMatchesFormFactor) {
    const double form_factor = 4 / (std::numbers::pi * std::numbers::sqrt2) * std::atan(1 / std::numbers::sqrt2);
    for (const bool facing : {true, false}) {
        Scene scene = make_floor_scene(0.5F);
        const Mesh light =
            facing ? make_quad({-1, 1, -1}, {2, 0, 0}, {0, 0, 2}) : make_quad({-1, 1, -1}, {0, 0, 2}, {2, 0, 0});
        add_object(scene, "", light, add_material(scene, make_lambert(0, 4)));
        TraceJob job = make_job(scene, {});
        job.camera = floor_camera;
        EXPECT_NEAR(compute_mean_color(render_image(job, {GetParam()})).g, facing ? 0.5 * 4 * form_factor : 0, 0.004);
    }
}

TEST_P(IntegratorSchedule, PunctualLightsSumThroughAlphaBlendedSurface) {
    Scene scene = make_floor_scene(0.5F);
    Material blended = make_lambert(0);
    blended.alpha_mode = AlphaMode::blend;
    blended.alpha = 0.25F;
    add_object(scene, "", make_quad({-5, 1, -5}, {10, 0, 0}, {0, 0, 10}), add_material(scene, blended));
    scene.lights = {
        {.position = {0, 2, 0}, .intensity = {8, 0, 0}},
        {.position = {0, 2, 0}, .intensity = {8, 0, 0}, .range = 4},
        {.position = {0, 2, 0}, .intensity = {0, 0, 8}, .range = 1.9F},
        {.kind = PunctualLight::Kind::directional, .direction = {0.6, -0.8, 0}, .intensity = {0, 3, 0}},
        {.kind = PunctualLight::Kind::spot, .position = {0, 3, 0}, .direction = {0, 1, 0}, .intensity = {0, 0, 5}}};
    TraceJob job = make_job(scene, {});
    job.camera = floor_camera;
    // The alpha test is stochastic; at this sample count its noise is about 0.002.
    const glm::dvec3 irradiance =
        compute_mean_color(render_image(job, {GetParam(), 4096})) * std::numbers::pi / 0.5 / 0.75;
    EXPECT_NEAR(irradiance.r, 2 + 2 * (1 - 1.0 / 16), 0.01);
    EXPECT_NEAR(irradiance.g, 2.4, 0.012);
    EXPECT_EQ(irradiance.b, 0);
}

TEST_P(IntegratorSchedule, ImageIsIndependentOfLaunchSizeAndBvhQuality) {
    TraceJob job = make_interior_job();
    TraceJob quick = make_interior_job(glm::dmat4{1}, BvhQuality::quick);
    job.size = quick.size = {150, 101};
    EXPECT_EQ(render_image(job, {GetParam(), 12, 1}).pixels, render_image(quick, {GetParam(), 12, 1e-4}).pixels);
}

INSTANTIATE_TEST_SUITE_P(Schedules, IntegratorSchedule, testing::Values(TracerKind::megakernel, TracerKind::wavefront));

TEST(Transport, WavefrontMatchesMegakernel) {
    TraceJob job = make_interior_job();
    job.settings.adaptive = false;
    const FloatImage megakernel = render_image(job);
    const double schedule_mse = compute_mse(megakernel, render_image(job, {TracerKind::wavefront}));
    job.settings.seed = 1;
    EXPECT_LT(schedule_mse, 1e-3 * compute_mse(megakernel, render_image(job)));
}

TEST(Transport, PathGuidingIsUnbiasedAndReducesVariance) {
    TraceJob job = make_interior_job();
    std::array<double, 2> noise{}, mean{};
    for (const int adaptive : {0, 1}) {
        job.settings = {.adaptive = adaptive == 1, .seed = 1};
        const FloatImage first = render_image(job, {.samples = 1024});
        job.settings.seed = 2;
        const FloatImage second = render_image(job, {.samples = 1024});
        noise[adaptive] = compute_mse(first, second);
        mean[adaptive] = (compute_mean_color(first).g + compute_mean_color(second).g) / 2;
    }
    const double standard_error = std::sqrt((noise[0] + noise[1]) / 4 / static_cast<double>(job.size.get_area()));
    EXPECT_NEAR(mean[1], mean[0], 4 * standard_error);
    EXPECT_LT(noise[1], 0.7 * noise[0]);
}

TEST_P(IntegratorSchedule, GuidingReuseReducesErrorAndRetrainResetsState) {
    TraceJob job = make_interior_job();
    job.size = {64, 48};
    const Camera initial_camera = job.camera;
    const FloatImage converged = render_image(job, {GetParam(), 512}), first = render_image(job, {GetParam(), 2});
    PathTracer tracer = make_tracer(GetParam());
    constexpr int frame_count = 40;
    const auto measure_error_after_turning = [&](GuidingMode guiding_mode) {
        job.guiding_mode = guiding_mode;
        double error = 0, mean = 0;
        for (int frame = -frame_count; frame < frame_count; ++frame) {
            job.camera.target.x = initial_camera.target.x + 0.05 * std::min(frame, 0);
            job.settings.seed = frame_count + 1 + frame;
            const FloatImage image = render_image(tracer, job, 1);
            if (frame < 0) continue;
            error += compute_mse(image, converged) / frame_count;
            mean += compute_mean_color(image).g / frame_count;
        }
        EXPECT_NEAR(mean, compute_mean_color(converged).g,
                    4 * std::sqrt(error / frame_count / static_cast<double>(job.size.get_area())));
        return error;
    };
    const double retrained_error = measure_error_after_turning(GuidingMode::retrain_interactive);
    EXPECT_LT(measure_error_after_turning(GuidingMode::reuse), 0.5 * retrained_error);

    job.guiding_mode = GuidingMode::retrain;
    job.settings = {};
    EXPECT_EQ(compute_mse(render_image(tracer, job, 2), first), 0);
}

TEST(Transport, ImageIsInvariantToScaleAndTranslation) {
    const double expected = compute_mean_color(render_image(make_interior_job(), {.samples = 512})).g;
    const glm::dmat4 identity{1};
    for (const glm::dmat4& world_from_object :
         {glm::scale(identity, glm::dvec3{1e-3}), glm::scale(identity, glm::dvec3{1e4}),
          glm::translate(identity, {3e6, -1e5, 7e6})})
        EXPECT_NEAR(compute_mean_color(render_image(make_interior_job(world_from_object), {.samples = 512})).g,
                    expected, 0.015 * expected);
}

TEST(Transport, ImportanceSamplesSingleTexelSun) {
    Environment environment{FloatImage{Size{2048, 1024}}};
    environment.map.at(700, 300) = glm::vec4{1e6F};
    TraceJob job = make_job(make_floor_scene(1), environment);
    job.camera = floor_camera;
    const double polar = std::numbers::pi * 300.5 / 1024;
    const double radiance =
        1e6 * std::pow(std::numbers::pi / 1024, 2) * std::sin(polar) * std::cos(polar) / std::numbers::pi;
    const FloatImage image = render_image(job);
    EXPECT_NEAR(compute_mean_color(image).g, radiance, 0.005 * radiance);
    for (const glm::vec4& pixel : image.pixels) ASSERT_NEAR(pixel.g, radiance, 0.25 * radiance);
}

TEST(Transport, TileMatchesFullImageWithoutGuiding) {
    TraceJob job = make_interior_job();
    job.settings.adaptive = false;
    const FloatImage full_image = render_image(job);
    job.image_size = std::exchange(job.size, {9, 7});
    job.crop_origin = {13, 5};
    const FloatImage tile = render_image(job);
    for (int y = 0; y < 7; ++y)
        for (int x = 0; x < 9; ++x) ASSERT_EQ(tile.at(x, y), full_image.at(x + 13, y + 5));
}

TEST(Transport, PreviewMatchesDirectLighting) {
    TraceJob job = make_interior_job();
    const double preview = compute_mean_color(render_image(job, {TracerKind::preview, 512})).g;
    job.settings.bounces = 1;
    EXPECT_NEAR(preview, compute_mean_color(render_image(job, {.samples = 512})).g, 0.02 * preview);
}

TEST(AovPass, ReportsPrimaryHit) {
    Context& context = get_test_context();
    TraceJob job = make_job(make_floor_scene(0.25F), {});
    job.camera = floor_camera;
    AovPass aov_pass{context, context.get_program(make_aov_program_request(context.get_device(), {}))};
    aov_pass.restart(job, {});
    aov_pass.add_sample();
    const auto compute_layer_mean = [&](AovPass::Layer layer) {
        const Buffer<glm::vec4> linear{context, "test", job.size.get_area()};
        aov_pass.get_film(layer).resolve(linear);
        FloatImage image{job.size};
        linear.read(image.pixels);
        return compute_mean_color(image);
    };
    EXPECT_NEAR(compute_layer_mean(AovPass::Layer::color).r, 0.25, 1e-5);
    EXPECT_NEAR(compute_layer_mean(AovPass::Layer::normal).y, 1, 1e-5);
    EXPECT_NEAR(compute_layer_mean(AovPass::Layer::depth).x, std::sqrt(0.5), 1e-3);
    EXPECT_LT(glm::length(aov_pass.pick_triangle(job, {0.5, 0.5}).value_or(PickedTriangle{0, glm::dvec3{1}}).position),
              1e-4);
    job.camera.target.y = 2;
    EXPECT_FALSE(aov_pass.pick_triangle(job, {0.5, 0.5}));
}

}  // namespace
}  // namespace clview::detail

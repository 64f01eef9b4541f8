#include "denoise/denoiser.h"

#include <random>

#include <gtest/gtest.h>

#include "io/image/image_file.h"
#include "support/device.h"
#include "support/program.h"
#include "test_scenes.h"

namespace clview::detail {
namespace {

struct ImagePair {
    FloatImage raw, denoised;
};

// Drives the integrator and the denoiser as the interactive session does.
class DenoiserFixture {
public:
    explicit DenoiserFixture(PixelFilter filter = PixelFilter::gaussian, TracerKind kind = TracerKind::megakernel)
        : settings_{.filter = filter}, tracer_{make_tracer(kind)} {}

    ImagePair render(const TraceJob& job, u32 samples, bool only_view_changed = false) {
        Film film = begin_frame(job, samples, only_view_changed);
        tracer_.restart(job);
        while (tracer_.get_sample_count() < samples) {
            tracer_.trace_step(film, 0.05, samples);
            context_.finish();
        }
        return read_images(film, samples);
    }

    // Denoises synthetic samples, one image of them per batch.
    ImagePair denoise_batches(const TraceJob& job, const std::vector<Image<CameraSample>>& batches) {
        Film film = begin_frame(job, batches.size(), false);
        for (const auto& batch : batches) film.add_samples({context_, "test", batch.pixels});
        return read_images(film, batches.size());
    }

private:
    Film begin_frame(const TraceJob& job, u32 samples, bool only_view_changed) {
        Film film{context_, job.size, settings_};
        film.clear(settings_, true);
        denoiser_.restart(job, settings_, UINT32_MAX, only_view_changed);
        denoiser_.trace_features(samples, UINT64_MAX);
        return film;
    }

    ImagePair read_images(Film& film, u32 samples) {
        ImagePair images{FloatImage{film.size()}, FloatImage{film.size()}};
        const Buffer<glm::vec4> linear{context_, "test", film.size().get_area()};
        film.resolve(linear);
        linear.read(images.raw.pixels);
        denoiser_.denoise(film, samples, linear);
        linear.read(images.denoised.pixels);
        return images;
    }

    Context& context_ = get_test_context();
    FilmSettings settings_;
    PathTracer tracer_;
    Denoiser denoiser_{context_, context_.get_program(make_denoiser_program_request(context_.get_device())),
                       context_.get_program(make_feature_program_request(context_.get_device(), get_test_features())),
                       true};
};

void add_mesh_object(Scene& scene, Mesh mesh, const Material& material) {
    add_object(scene, "", std::move(mesh), add_material(scene, material));
}

// A sphere in the corner of a room that is open to the environment on one side.
TraceJob make_corner_job() {
    Scene scene;
    add_mesh_object(scene, make_sphere(0.5F, 16), make_lambert(0.7F));
    add_mesh_object(scene, make_quad({-2, -0.5, 2}, {4, 0, 0}, {0, 0, -4}), make_lambert(0.6F));
    add_mesh_object(scene, make_quad({-2, 1.5, 2}, {4, 0, 0}, {0, 0, -4}), make_lambert(0.6F));
    add_mesh_object(scene, make_quad({-2, -0.5, -1}, {4, 0, 0}, {0, 2, 0}), make_lambert(0.3F));
    add_mesh_object(scene, make_quad({-1, -0.5, 2}, {0, 0, -4}, {0, 2, 0}), make_lambert(0.8F));
    TraceJob job = make_job(scene, make_uniform_environment(1));
    job.camera = {.eye = {0.8, 0.4, 2}, .target = {0, 0, 0}};
    job.settings.bounces = 3;
    job.size = {61, 45};
    return job;
}

// A camera for a wall at z = 0, where the image is 2 units high.
TraceJob make_wall_job(const Scene& scene) {
    TraceJob job = make_job(scene, make_uniform_environment(1));
    job.camera = {.eye = {0, 0, 1}, .target = {0, 0, 0}, .fov_y_degrees = 90};
    job.size = {48, 48};
    return job;
}

Mesh make_wall() { return make_quad({-4, -4, 0}, {8, 0, 0}, {0, 8, 0}); }

TEST(Denoiser, ReducesErrorAndConvergesToRawImage) {
    for (const PixelFilter filter : {PixelFilter::box, PixelFilter::gaussian}) {
        DenoiserFixture fixture{filter};
        TraceJob job = make_corner_job();
        const ImagePair converged = fixture.render(job, 512);
        job.settings.seed = 7;
        double previous_change = INFINITY;
        for (const auto& [samples, min_gain] : {std::pair{1U, 6.0}, {4, 4}, {16, 2}, {64, 1}}) {
            const auto [raw, denoised] = fixture.render(job, samples);
            EXPECT_GT(compute_mse(raw, converged.raw) / compute_mse(denoised, converged.raw), min_gain) << samples;
            EXPECT_NEAR(compute_mean_color(denoised).g / compute_mean_color(raw).g, 1, 0.1 / std::sqrt(samples))
                << samples;
            const double change = compute_mse(raw, denoised);
            EXPECT_LT(change, previous_change / 2) << samples;
            previous_change = change;
        }
        EXPECT_LT(compute_mse(converged.raw, converged.denoised), previous_change / 4);
    }
}

TEST(Denoiser, PreservesOnePixelStripes) {
    Scene scene;
    for (int column = 0; column < 48; ++column)
        add_mesh_object(scene, make_quad({column / 24.0 - 1, -2, 0}, {1 / 24.0, 0, 0}, {0, 4, 0}),
                        make_lambert(column % 2 == 0 ? 0.4F : 0.6F));
    const FloatImage image = DenoiserFixture{PixelFilter::box}.render(make_wall_job(scene), 4).denoised;
    for (int x = 0; x < 48; ++x) EXPECT_NEAR(image.at(x, 24).g, x % 2 == 0 ? 0.4 : 0.6, 0.03) << x;
}

// The texels are 0.216 and 1. A single bilinear lookup would keep 4/9 of their variance.
TEST(Denoiser, FiltersFineTextureAtOneSample) {
    ByteImage noise{Size{1024, 1024}};
    std::mt19937 random{1};
    for (auto& texel : noise.pixels) texel = {glm::u8vec3(random() % 2 == 0 ? 128 : 255), 255};
    Scene scene;
    scene.images.push_back(std::make_shared<ByteImage>(std::move(noise)));
    Mesh mesh = make_wall();
    mesh.uvs[0] = {{0, 0}, {3.1, 0}, {3.1, 3.1}, {0, 3.1}};
    Material material = make_lambert(1);
    material.base_color_map.image = 0;
    add_mesh_object(scene, std::move(mesh), material);
    const FloatImage image = DenoiserFixture{}.render(make_wall_job(scene), 1).denoised;
    EXPECT_NEAR(compute_mean_color(image).g, 0.608, 0.05);
    EXPECT_LT(compute_mse(image, FloatImage{image.size, glm::vec4{compute_mean_color(image), 1}}),
              0.27 * 0.392 * 0.392);
}

TEST(Denoiser, ClampsFireflies) {
    Scene scene;
    add_mesh_object(scene, make_wall(), make_lambert(0.5F));
    const TraceJob job = make_wall_job(scene);
    for (const PixelFilter filter : {PixelFilter::box, PixelFilter::gaussian}) {
        for (const size_t samples : {1, 4, 16}) {
            std::vector batches(samples, Image<CameraSample>{job.size, {{0.5, 0.5, 0.5}, 0x80008000}});
            batches.back().at(20, 30) = {{1000, 1000, 1000}, 0x6000b000};
            const auto [raw, denoised] = DenoiserFixture{filter}.denoise_batches(job, batches);
            ASSERT_GT(raw.at(20, 30).g, 20);
            EXPECT_LT(std::ranges::max(denoised.pixels, {}, [](glm::vec4 pixel) { return pixel.g; }).g, 0.6) << samples;
        }
    }
}

TEST(Denoiser, LeavesFewDarkOutliersAtOneSample) {
    const ProcessResult result =
        run_clview({"render", "--size=320x180", "--filter=box", "--samples=1", "-o", "demo.exr"});
    ASSERT_EQ(result.status, 0) << result.err;
    const FloatImage image = read_float_image(get_scratch_directory() / "demo.exr");
    const auto green = [&](int x, int y) { return image.at(x, y).g; };
    int dark_outlier_count = 0;
    for (int y = 1; y + 1 < image.size.height; ++y)
        for (int x = 1; x + 1 < image.size.width; ++x)
            if (4 * green(x, y) < std::min({green(x - 1, y), green(x + 1, y), green(x, y - 1), green(x, y + 1)}))
                ++dark_outlier_count;
    EXPECT_LT(dark_outlier_count, 25);
}

// The chrome strip on the car's side has highlights one pixel wide and 1000 times as bright as the paint.
TEST(Denoiser, LimitsBleedingFromThinHighlight) {
    SKIP_WITHOUT_SHARED_FILES();
    const fs::path data = get_shared_directory() / "data";
    const auto render_toy_car = [&](const std::string& samples, const std::string& setting) {
        const ProcessResult result =
            run_clview({"render", data / "scenes/ToyCar/ToyCar.gltf", "--env",
                        data / "environments/studio_small_03_1k.hdr", "--eye=0.04,0.03,0.05", "--target=0,0,0",
                        "--fov=40", "--filter=box", "--size=480x270", "--seed=11", samples, setting, "-o", "car.exr"});
        EXPECT_EQ(result.status, 0) << result.err;
        return read_float_image(get_scratch_directory() / "car.exr");
    };
    const FloatImage denoised = render_toy_car("--samples=4", "--bounces=8"),
                     raw = render_toy_car("--samples=32", "--reference");
    double spill = 0;
    for (size_t i = 0; i < raw.pixels.size(); ++i)
        if (raw.pixels[i].g < 0.1F) spill += std::max(denoised.pixels[i].g - 1, 0.0F);
    EXPECT_LT(spill, 2);
}

TEST(Denoiser, ReprojectsHistoryUnlessSceneChanged) {
    DenoiserFixture fixture;
    TraceJob job = make_corner_job();
    const FloatImage converged = fixture.render(job, 256).raw;
    const Camera last = job.camera;
    const auto measure_error_after_motion = [&](bool only_view_changed) {
        FloatImage image;
        for (int step = 10; step >= 0; --step) {
            job.camera.eye = last.eye + glm::dvec3{0.03 * step, 0, 0};
            job.settings.seed = step + 1;
            image = fixture.render(job, 1, only_view_changed && step < 10).denoised;
        }
        return compute_mse(image, converged);
    };
    EXPECT_LT(measure_error_after_motion(true), 0.7 * measure_error_after_motion(false));
}

TEST(Denoiser, ExcludesFirefliesFromHistory) {
    Scene scene;
    add_mesh_object(scene, make_wall(), make_lambert(0.5F));
    TraceJob job = make_wall_job(scene), coarse = job;
    coarse.size = {12, 12};
    DenoiserFixture fixture{PixelFilter::box};
    Image<CameraSample> batch{coarse.size, {{0.5, 0.5, 0.5}, 0x80008000}};
    batch.at(6, 6) = {{1000, 1000, 1000}, 0x80008000};
    fixture.denoise_batches(coarse, {batch});
    for (const glm::vec4& pixel : fixture.render(job, 2, true).denoised.pixels) ASSERT_LT(pixel.g, 0.6);
}

TEST(Denoiser, WeightsLowResolutionHistoryByArea) {
    Scene scene;
    add_mesh_object(scene, make_wall(), make_lambert(0.5F));
    TraceJob job = make_wall_job(scene), before = job;
    for (const auto& [side, fraction] : {std::pair{48, 1 / 2.0}, {12, 1 / 17.0}}) {
        DenoiserFixture fixture{PixelFilter::box};
        before.size = {side, side};
        fixture.denoise_batches(before, {Image<CameraSample>{before.size, {{1.5, 1.5, 1.5}, 0x80008000}}});
        EXPECT_NEAR(compute_mean_color(fixture.render(job, 1, true).denoised).g, 0.5 + fraction, 0.02) << side;
    }
}

// An emitter covers the middle half of every third pixel, and the last tiles extend beyond the image.
TEST(Denoiser, SharesPrimaryHitsWithIntegrator) {
    Scene scene;
    for (int column = 0; column < 45; column += 3)
        add_mesh_object(scene, make_quad({(column + 0.25) / 22.5 - 1, 0, 0}, {0.5 / 22.5, 0, 0}, {0, 2, 0}),
                        make_lambert(0, 4));
    for (const TracerKind kind : {TracerKind::megakernel, TracerKind::wavefront}) {
        TraceJob job = make_wall_job(scene);
        job.size = {45, 45};
        job.primary_hits = {get_test_context(), "test", get_primary_hit_count(job.size)};
        DenoiserFixture fixture{PixelFilter::box, kind};
        const FloatImage first = fixture.render(job, 1).raw, later = fixture.render(job, 256).raw;
        for (int x = 0; x < 45; ++x) {
            EXPECT_NEAR(first.at(x, 21).g, x % 3 == 0 ? 4 : 1, 1e-3) << x;
            EXPECT_NEAR(first.at(x, 44).g, 1, 1e-3) << x;
            EXPECT_NEAR(later.at(x, 21).g, x % 3 == 0 ? 2.5 : 1, 0.1) << x;
        }
    }
}

TEST(Denoiser, LowResolutionHistoryDoesNotDarkenEmitterEdges) {
    Scene scene;
    add_mesh_object(scene, make_wall(), make_lambert(0.5F));
    add_mesh_object(scene, make_quad({-0.4, -0.3, 0.001}, {0.7, 0.2, 0}, {-0.2, 0.7, 0}), make_lambert(0, 20));
    TraceJob job = make_wall_job(scene), coarse = job;
    coarse.size = {12, 12};
    DenoiserFixture fixture;
    fixture.render(coarse, 1);
    const FloatImage image = fixture.render(job, 4, true).denoised;
    for (const glm::vec4& pixel : image.pixels) ASSERT_GT(pixel.g, 0.25) << "the wall is 0.5";
}

// The card has the wall's normal and albedo, so only depth distinguishes them.
TEST(Denoiser, RejectsHistoryAtDisocclusions) {
    Scene scene;
    add_mesh_object(scene, make_wall(), make_lambert(0.5F));
    add_mesh_object(scene, make_quad({-0.1, -0.1, 0.5}, {0.2, 0, 0}, {0, 0.2, 0}), make_lambert(0.5F));
    TraceJob job = make_wall_job(scene);
    DenoiserFixture fixture{PixelFilter::box};
    Image<CameraSample> batch{job.size, {{0.1, 0.1, 0.1}, 0x80008000}};
    for (int y = 19; y < 29; ++y) std::fill_n(&batch.at(19, y), 10, CameraSample{{50, 50, 50}, 0x80008000});
    ASSERT_GT(fixture.denoise_batches(job, {batch, batch, batch, batch}).denoised.at(24, 24).g, 40);

    // The card moves 14 pixels to the left, and the wall 7.
    job.camera.eye.x = job.camera.target.x = 0.3;
    const FloatImage moved = fixture.render(job, 1, true).denoised;
    EXPECT_GT(moved.at(9, 24).g, 10) << "history follows the card";
    for (int x = 16; x < 48; ++x) EXPECT_LT(moved.at(x, 24).g, 0.8) << x;
}

}  // namespace
}  // namespace clview::detail

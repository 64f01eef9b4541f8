#include "film/film.h"

#include <gtest/gtest.h>

#include <limits>
#include <random>

#include <glm/common.hpp>

#include "support/device.h"

namespace clview::detail {
namespace {

constexpr Size film_size{37, 21};

// Colors are random unless `color` is set.
std::vector<CameraSample> make_random_samples(u32 batch_count, std::optional<float> color = {}) {
    std::mt19937 random{7};
    std::uniform_real_distribution<float> uniform{0, 4};
    std::vector<CameraSample> samples(batch_count * film_size.get_area());
    for (CameraSample& sample : samples) {
        for (float& channel : sample.radiance) channel = color.value_or(uniform(random));
        sample.position = random();
    }
    return samples;
}

void add_batches(Film& film, std::span<const CameraSample> samples) {
    for (size_t first = 0; first < samples.size(); first += film_size.get_area())
        film.add_samples({get_test_context(), "test", samples.subspan(first, film_size.get_area())});
}

std::vector<glm::vec4> read_resolved(Film& film) {
    const Buffer<glm::vec4> linear{get_test_context(), "test", film.size().get_area()};
    film.resolve(linear);
    return linear.read();
}

void splat_all(Film& film, const std::vector<glm::vec4>& positions_and_values) {
    const Program program = build_test_program(R"(#include "film/splat.h"
        kernel void run(global Splats* splats, global const float4* points, uint count) {
            if (get_global_id(0) < count) splat(splats, points[get_global_id(0)].xy, points[get_global_id(0)].zwz);
        })");
    const Buffer<glm::vec4> points{get_test_context(), "test", positions_and_values};
    Kernel<RawBuffer, Buffer<glm::vec4>, u32>{get_test_context(), program, "run"}.launch(
        points.size(), film.get_splat_buffer(), points, points.size());
}

class PixelFilterTest : public testing::TestWithParam<FilmSettings> {};
INSTANTIATE_TEST_SUITE_P(Film, PixelFilterTest,
                         testing::Values(FilmSettings{.filter = PixelFilter::box},
                                         FilmSettings{.filter = PixelFilter::preview}, FilmSettings{},
                                         FilmSettings{.filter_radius = 0.5F}, FilmSettings{.filter_radius = 3.2F}));

TEST_P(PixelFilterTest, PreservesConstantImageAtBorders) {
    Film film{get_test_context(), film_size, GetParam()};
    add_batches(film, make_random_samples(1, 0.7F));
    for (const glm::vec4 pixel : read_resolved(film)) ASSERT_NEAR(pixel.g, 0.7F, 1e-6);
}

TEST_P(PixelFilterTest, TileWeightIsIndependentOfSampleCount) {
    const std::vector<CameraSample> batch = make_random_samples(1);
    const int tiles_per_row = (film_size.width + TILE_WIDTH - 1) / TILE_WIDTH;
    std::vector<CameraSample> tiled;
    std::vector<u32> starts{0};
    for (int tile = 0; tile / tiles_per_row * TILE_HEIGHT < film_size.height; ++tile) {
        starts.push_back(starts.back() + 1 + tile % 3);
        for (int i = 0; tiled.size() < size_t{starts.back()} * TILE_PIXELS; ++i) {
            const int x = tile % tiles_per_row * TILE_WIDTH + i % TILE_WIDTH,
                      y = tile / tiles_per_row * TILE_HEIGHT + i % TILE_PIXELS / TILE_WIDTH;
            tiled.push_back(x < film_size.width && y < film_size.height ? batch[y * film_size.width + x]
                                                                        : CameraSample{{1e9}});
        }
    }
    Film film{get_test_context(), film_size, GetParam()};
    add_batches(film, batch);
    const std::vector<glm::vec4> expected = film.get_sums().read();
    film.clear(GetParam());
    film.add_tiles({get_test_context(), "test", tiled}, {get_test_context(), "test", starts},
                   {static_cast<u32>(tiles_per_row), 2}, 2);
    const std::vector<glm::vec4> sums = film.get_sums().read();
    for (size_t i = 0; i < sums.size(); ++i)
        for (int channel = 0; channel < 4; ++channel)
            ASSERT_NEAR(sums[i][channel], 2 * expected[i][channel], 1e-5 * sums[i][channel]);
}

TEST_P(PixelFilterTest, NanAndInfinityAreCountedAndDropped) {
    std::vector<CameraSample> samples = make_random_samples(2, 2.0F);
    samples[40].radiance[1] = std::numeric_limits<float>::quiet_NaN();
    samples[90].radiance[2] = std::numeric_limits<float>::infinity();
    samples[120] = {{9, 9, 9}, NO_SAMPLE_POSITION};
    Film film{get_test_context(), film_size, GetParam()};
    add_batches(film, samples);
    for (const glm::vec4 pixel : read_resolved(film)) ASSERT_NEAR(pixel.r + pixel.g + pixel.b, 6, 1e-5);
    EXPECT_EQ(film.read_dropped_sample_count(), 2U);
    film.clear(GetParam());
    EXPECT_EQ(film.read_dropped_sample_count(), 0U);
}

TEST_P(PixelFilterTest, SplatsAreConservativeAndOrderIndependent) {
    std::mt19937 random{3};
    std::uniform_real_distribution<float> distribution{9, 11};
    std::vector<glm::vec4> points(40000);
    for (glm::vec4& point : points) point = {distribution(random), distribution(random), 3, -0.25F};
    points[0] = {10, 10, 3, -0.25F};  // on the corner of four pixels
    points.emplace_back(-1e30F, 5, 1, 1);
    points.emplace_back(5, 5, std::numeric_limits<float>::quiet_NaN(), 1);
    Film film{get_test_context(), film_size, GetParam()};
    splat_all(film, points);
    const std::vector<glm::vec4> first = read_resolved(film);
    glm::dvec4 total{0};
    for (const glm::vec4 pixel : first) total += pixel;
    EXPECT_NEAR(total.r, 120000, 0.1);
    EXPECT_NEAR(total.g, -10000, 0.01);
    EXPECT_EQ(film.read_dropped_sample_count(), 1U);

    film.clear(GetParam());
    std::shuffle(points.begin(), points.end(), random);
    splat_all(film, points);
    EXPECT_TRUE(read_resolved(film) == first);
}

TEST(Film, GaussianMatchesHostReference) {
    constexpr double radius = 2;
    const auto profile = [](double distance) {
        const double centre = (std::floor(std::abs(distance) / radius * 16) + 0.5) * radius / 16;
        return std::max(0.0, std::exp(-2 * centre * centre) - std::exp(-2 * radius * radius));
    };
    const std::vector<CameraSample> samples = make_random_samples(2);
    std::vector<glm::dvec2> sums(film_size.get_area(), glm::dvec2{0});
    for (size_t i = 0; i < samples.size(); ++i) {
        const auto [row, column] = std::div(static_cast<int>(i % film_size.get_area()), film_size.width);
        const double x = column + ((samples[i].position & 0xffffU) + 0.5) / 65536;
        const double y = row + ((samples[i].position >> 16U) + 0.5) / 65536;
        for (int pixel = 0; pixel < film_size.width * film_size.height; ++pixel) {
            const auto [v, u] = std::div(pixel, film_size.width);
            sums[pixel] += profile(u + 0.5 - x) * profile(v + 0.5 - y) * glm::dvec2{samples[i].radiance[0], 1};
        }
    }
    Film film{get_test_context(), film_size, {.filter_radius = radius}};
    add_batches(film, samples);
    const std::vector<glm::vec4> image = read_resolved(film);
    for (size_t i = 0; i < sums.size(); ++i) ASSERT_NEAR(image[i].r, sums[i].x / sums[i].y, 1e-5) << i;
}

TEST(Film, MergesRawFilm) {
    Film film{get_test_context(), film_size, FilmSettings{}};
    const RawFilm other{FloatImage{film_size, {1, 2, 3, 4}}};
    film.add_raw_film(other);
    film.add_raw_film(other);
    EXPECT_TRUE(film.get_sums().read() == std::vector(film_size.get_area(), glm::vec4{2, 4, 6, 8}));
}

TEST(Film, PreviewFilterFillsUnsampledPixels) {
    std::vector<CameraSample> samples = make_random_samples(1, 1.0F);
    for (size_t i = 0; i < samples.size(); i += 2) samples[i].position = NO_SAMPLE_POSITION;
    Film film{get_test_context(), film_size, {.filter = PixelFilter::box}};
    add_batches(film, samples);
    EXPECT_EQ(read_resolved(film)[40].r, 0);
    film.clear({.filter = PixelFilter::preview});
    add_batches(film, samples);
    for (const glm::vec4 pixel : read_resolved(film)) ASSERT_FLOAT_EQ(pixel.r, 1);
}

}  // namespace
}  // namespace clview::detail

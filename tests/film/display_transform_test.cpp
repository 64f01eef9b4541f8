#include "film/display_transform.h"

#include <gtest/gtest.h>

#include <limits>

#include <glm/gtc/packing.hpp>

#include "core/color.h"
#include "support/device.h"

namespace clview::detail {
namespace {

std::vector<glm::u8vec4> transform_pixels(const std::vector<glm::vec4>& linear, const FilmSettings& settings) {
    const Buffer<glm::u8vec4> bytes{get_test_context(), "test", linear.size()};
    DisplayTransform{get_test_context()}.to_bytes({get_test_context(), "test", linear},
                                                  {static_cast<int>(linear.size()), 1}, settings, bytes);
    return bytes.read();
}

glm::ivec3 transform_color(glm::vec3 linear, const FilmSettings& settings) {
    return transform_pixels({{linear, 1}}, settings)[0];
}

glm::ivec3 to_srgb_bytes(glm::vec3 linear) {
    for (int i = 0; i < 3; ++i) linear[i] = std::round(255 * srgb_from_linear(linear[i]));
    return linear;
}

TEST(DisplayTransform, GammaTableIsCorrectlyRounded) {
    std::vector<glm::vec4> ramp(20001);
    for (size_t i = 0; i < ramp.size(); ++i) ramp[i] = glm::vec4{std::pow(static_cast<float>(i) / 20000, 3.0F)};
    for (const float gamma : {0.0F, 1.0F, 2.2F, 3.0F}) {
        const auto bytes = transform_pixels(ramp, {.tone_map = ToneMap::none, .gamma = gamma});
        for (size_t i = 0; i < ramp.size(); ++i) {
            const float encoded = gamma == 0 ? srgb_from_linear(ramp[i].r) : std::pow(ramp[i].r, 1 / gamma);
            ASSERT_NEAR(bytes[i].b, 255 * encoded, 0.5001) << gamma << " " << ramp[i].r;
            ASSERT_NEAR(bytes[i].a, 255 * ramp[i].a, 0.5001);
        }
    }
}

TEST(DisplayTransform, AppliesExposureAndClampsNonFiniteValues) {
    EXPECT_EQ(transform_color({0.125F, 0.25F, 0}, {.exposure = 2, .tone_map = ToneMap::none}), glm::ivec3(188, 255, 0));
    const float infinity = std::numeric_limits<float>::infinity();
    EXPECT_EQ(transform_color({std::nanf(""), infinity, -1}, passthrough_film_settings), glm::ivec3(0, 255, 0));
    EXPECT_EQ(transform_color(glm::vec3{infinity}, {}), glm::ivec3{255});
}

TEST(DisplayTransform, ToneMapsMatchPublishedValues) {
    EXPECT_EQ(transform_color({0.54F, 0.24F, 0.14F}, {}), to_srgb_bytes({0.5F, 0.2F, 0.1F}));
    EXPECT_EQ(transform_color({2, 0, 0}, {}), to_srgb_bytes({0.96108F, 0.12958F, 0.12958F}));
    EXPECT_EQ(transform_color(glm::vec3{1}, {.tone_map = ToneMap::filmic}), to_srgb_bytes(glm::vec3{0.67329F}));
}

TEST(DisplayTransform, ImageAndFloat16OutputsMatchBuffers) {
    Context& context = get_test_context();
    const std::vector<glm::vec4> values{{0.1F, 0.5F, 3, 1}, {0, 1e6F, -2, 0.5F}};
    const Buffer<glm::vec4> linear{context, "test", values};
    DisplayTransform transform{context};

    const cl::Image2D image{context.get_handle(), CL_MEM_WRITE_ONLY, {CL_RGBA, CL_UNORM_INT8}, 1, 2};
    transform.to_image(linear, {1, 2}, {}, image);
    std::vector<glm::u8vec4> texels(2);
    context.get_queue().enqueueReadImage(image, CL_TRUE, {0, 0, 0}, {1, 2, 1}, 0, 0, texels.data());
    EXPECT_TRUE(texels == transform_pixels(values, {}));

    const Buffer<glm::u16vec4> float16_pixels{context, "test", 2};
    transform.to_float16(linear, {1, 2}, float16_pixels);
    EXPECT_TRUE(glm::unpackHalf(float16_pixels.read()[1]) == glm::vec4(0, 65504, -2, 0.5F));
}

}  // namespace
}  // namespace clview::detail

#include <numbers>

#include "core/color.h"
#include "io/image/environment_file.h"
#include "io/image/image_file.h"
#include "models.h"

namespace clview::detail {
namespace {

ByteImage make_gradient_image(u8 alpha) {
    ByteImage image{{37, 21}};
    for (int y = 0; y < 21; ++y)
        for (int x = 0; x < 37; ++x) image.at(x, y) = {6 * x, 11 * y, x + y, alpha};
    return image;
}

// The luminance of a white diffuse surface with the normal +Y.
double compute_upward_luminance(const FloatImage& map) {
    double sum = 0;
    const double step = std::numbers::pi / map.size.height;
    for (int y = 0; y < map.size.height / 2; ++y)
        for (int x = 0; x < map.size.width; ++x)
            sum += luminance(map.at(x, y)) * 0.5 * std::sin(2 * (y + 0.5) * step) * step * step;
    return sum / std::numbers::pi;
}

TEST(ImageFile, PngRoundTripsPixelsAndText) {
    const fs::path file = get_scratch_directory() / "a.PNG";
    for (const u8 alpha : {255, 77}) {
        write_image(file, make_gradient_image(alpha), {{"view", "{\"é\": 1}"}});
        EXPECT_EQ(read_byte_image(file).pixels, make_gradient_image(alpha).pixels);
        EXPECT_EQ(read_png_text(file).at("view"), "{\"é\": 1}");
    }
    EXPECT_FLOAT_EQ(read_float_image(file).at(10, 0).r, linear_from_srgb(60.0f / 255));
}

TEST(ImageFile, JpegRoundTripsWithinTolerance) {
    write_image(get_scratch_directory() / "a.jpg", make_gradient_image(255));
    EXPECT_LT(
        glm::distance(glm::vec4{read_byte_image(get_scratch_directory() / "a.jpg").at(20, 10)}, {120, 110, 30, 255}),
        4);
}

TEST(ImageFile, ExrRoundTripsFloat32AndClampsFloat16) {
    const fs::path file = get_scratch_directory() / "a.exr";
    FloatImage image{{3, 2}, {0.1f, -2, 1e9f, 0.5f}};
    image.at(2, 1).r = 7;
    write_exr(file, image);
    EXPECT_EQ(read_float_image(file).pixels, image.pixels);
    write_exr(file, {{"beauty", &image, "RGB"}}, ExrPrecision::half);
    EXPECT_EQ(read_float_image(file).at(2, 1), glm::vec4(7, -2, 65504, 1));
}

TEST(ImageFile, DecodesPnmOfAnyBitDepth) {
    const auto decode_red_values = [](const std::string& bytes) {
        const ByteImage image = decode_byte_image(bytes, "a");
        return std::pair<int, int>{image.at(0, 0).r, image.at(1, 0).r};
    };
    EXPECT_EQ(decode_red_values("P1\n# bits\n2 1\n10"), std::pair(0, 255));
    EXPECT_EQ(decode_red_values("P4 2 1\n\x40"), std::pair(255, 0));
    EXPECT_EQ(decode_red_values("P2 2 1 15\r\n5 15"), std::pair(85, 255));
    EXPECT_EQ(decode_red_values("P5 2 1 1023\n\x03\xFF\x01\x55"), std::pair(255, 85));
    EXPECT_EQ(decode_red_values("P6 2 1 255\n\n..A.."), std::pair(10, 65));
}

TEST(ImageFile, RejectsTruncatedAndOversizedFiles) {
    write_exr(get_scratch_directory() / "a.exr", FloatImage{{64, 64}});
    for (const char* name : {"a.png", "a.jpg"}) write_image(get_scratch_directory() / name, make_gradient_image(255));
    write_test_file("a.hdr", "#?RADIANCE\n\n-Y 1 +X 8\n" + to_raw_bytes<u8>({2, 2, 0, 8, 136, 128, 136, 64, 136, 0, 8,
                                                                             130, 130, 130, 130, 130, 130, 130, 130}));
    EXPECT_EQ(read_float_image(get_scratch_directory() / "a.hdr").at(7, 0), glm::vec4(2, 1, 0, 1));
    for (const char* name : {"a.png", "a.jpg", "a.exr", "a.hdr"}) {
        const std::string bytes = read_file(get_scratch_directory() / name);
        EXPECT_THROW(decode_byte_image(bytes.substr(0, bytes.size() * 7 / 8), name), Error) << name;
    }
    EXPECT_THROW(decode_byte_image("P5 16000 16000 255\n..", "a"), Error);
}

TEST(EnvironmentFile, LoadsUniformAndProceduralEnvironments) {
    EXPECT_EQ(load_environment("1, 2,3").map.at(0, 0), glm::vec4(1, 2, 3, 1));
    EXPECT_EQ(load_environment("none").map.at(0, 0).g, 0);
    EXPECT_THROW(load_environment("1,-1,1"), UsageError);
    EXPECT_THROW(load_environment("missing.hdr"), Error);
    for (const char* name : {"studio", "sky"})
        EXPECT_NEAR(compute_upward_luminance(load_environment(name).map), 1, 0.3) << name;
    EXPECT_LT(compute_upward_luminance(load_environment("sky", {.elevation_degrees = 5}).map), 0.4);
}

TEST(EnvironmentFile, SanitizesNonFiniteAndNegativeTexels) {
    write_exr(get_scratch_directory() / "a.exr", FloatImage{{2, 1}, {NAN, -1, INFINITY, 1}});
    EXPECT_EQ(load_environment(get_scratch_directory() / "a.exr").map.at(0, 0), glm::vec4(0, 0, 65504, 1));
}

TEST(EnvironmentFile, CubeMapIsNotMirrored) {
    float level = 0;
    for (const std::string face : {"posx", "negx", "posy", "negy", "posz", "negz"})
        write_exr(get_scratch_directory() / ("Sky_" + face + ".exr"), FloatImage{{2, 2}, glm::vec4{++level}});
    const FloatImage map = load_environment(get_scratch_directory()).map;
    const auto sample_red = [&](double u, double v) {
        return map.at(static_cast<int>(u * map.size.width), static_cast<int>(v * map.size.height)).r;
    };
    EXPECT_THAT((std::array{sample_red(0.75, 0.5), sample_red(0.99, 0.5), sample_red(0.25, 0.5), sample_red(0.5, 0.5),
                            sample_red(0.5, 0), sample_red(0.5, 0.99)}),
                ElementsAre(5, 1, 6, 2, 3, 4))
        << "turning right from the front face leads to the right one";
}

}  // namespace
}  // namespace clview::detail

#include <array>
#include <bit>
#include <map>

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfStandardAttributes.h>
#include <lcms2.h>
#include <webp/encode.h>

#include "io/image/environment_file.h"
#include "io/image/image_file.h"
#include "models.h"

namespace clview::detail {
namespace {

using namespace std::string_literals;

MATCHER_P2(IsWithin, tolerance, expected, testing::PrintToString(expected)) {
    return glm::distance(glm::vec4{arg}, glm::vec4{expected}) <= tolerance;
}

std::string encode_u32(size_t value, std::endian order = std::endian::big) {
    const auto word = static_cast<u32>(value);
    const auto bytes = std::bit_cast<std::array<char, 4>>(order == std::endian::big ? std::byteswap(word) : word);
    return {bytes.data(), bytes.size()};
}

std::string make_png_chunk(const std::string& type, const std::string& data) {
    u32 crc = ~0U;
    for (const char byte : type + data) {
        crc ^= static_cast<u8>(byte);
        for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc % 2 == 1 ? 0xEDB88320 : 0);
    }
    return encode_u32(data.size()) + type + data + encode_u32(~crc);
}

// Writes a uniform image of 4x2 pixels, and inserts `metadata` after its header.
fs::path write_tagged_image(const std::string& name, glm::u8vec4 color, const std::string& metadata) {
    write_image(get_scratch_directory() / name, ByteImage{{4, 2}, color});
    return write_test_file(name,
                           read_file(get_scratch_directory() / name).insert(name.ends_with(".png") ? 33 : 2, metadata));
}

fs::path write_tagged_webp(glm::u8vec4 color, const std::string& type, const std::string& data) {
    const ByteImage image{{4, 2}, color};
    u8* encoded = nullptr;
    const size_t size = WebPEncodeLosslessRGBA(&image.pixels[0].r, 4, 2, 16, &encoded);
    const std::string body = "WEBP" + std::string{encoded + 12, encoded + size} + type +
                             encode_u32(data.size(), std::endian::little) + data + std::string(data.size() % 2, '\0');
    WebPFree(encoded);
    return write_test_file("a.webp", "RIFF" + encode_u32(body.size(), std::endian::little) + body);
}

std::string serialize_profile(cmsHPROFILE profile) {
    cmsUInt32Number size = 0;
    cmsSaveProfileToMem(profile, nullptr, &size);
    std::string bytes(size, '\0');
    cmsSaveProfileToMem(profile, bytes.data(), &size);
    cmsCloseProfile(profile);
    return bytes;
}

std::string make_adobe_rgb_profile() {
    const cmsCIExyY white{0.3127, 0.329, 1};
    const cmsCIExyYTRIPLE primaries{{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}};
    cmsToneCurve* const curve = cmsBuildGamma(nullptr, 563.0 / 256);
    const std::array curves{curve, curve, curve};
    std::string profile = serialize_profile(cmsCreateRGBProfile(&white, &primaries, curves.data()));
    cmsFreeToneCurve(curve);
    return profile;
}

// The profile is split into two APP2 segments.
std::string make_icc_segments(const std::string& profile) {
    std::string segments;
    for (const char number : {'\1', '\2'}) {
        const std::string part = number == 1 ? profile.substr(0, 100) : profile.substr(100);
        segments += "\xFF\xE2" + encode_u32(part.size() + 16).substr(2) + "ICC_PROFILE\0"s + number + '\2' + part;
    }
    return segments;
}

glm::u8vec4 read_first_srgb_pixel(const fs::path& path) {
    return convert_to_srgb_bytes(read_color_image(path)).pixels[0];
}

struct ExrPart {
    Imf::Header header;
    std::map<std::string, float> channel_values;
};

// Each channel is uniform, and a data window has at most 64 pixels.
fs::path write_exr_parts(std::vector<ExrPart> parts) {
    fs::path path = get_scratch_directory() / "a.exr";
    std::vector<Imf::Header> headers;
    for (ExrPart& part : parts) {
        part.header.setType(Imf::SCANLINEIMAGE);
        for (const auto& [name, value] : part.channel_values)
            part.header.channels().insert(name, Imf::Channel{Imf::FLOAT});
        headers.push_back(part.header);
    }
    Imf::MultiPartOutputFile file{path.c_str(), headers.data(), static_cast<int>(headers.size())};
    for (int index = 0; index < file.parts(); ++index) {
        const Imath::Box2i window = headers[index].dataWindow();
        std::map<std::string, std::vector<float>> planes;
        Imf::FrameBuffer frame;
        for (const auto& [name, value] : parts[index].channel_values) {
            planes[name].assign(64, value);
            frame.insert(name, Imf::Slice::Make(Imf::FLOAT, planes[name].data(), window));
        }
        Imf::OutputPart output{file, index};
        output.setFrameBuffer(frame);
        output.writePixels(window.size().y + 1);
    }
    return path;
}

TEST(ImageMetadata, IccProfileIsAppliedExceptToDataMaps) {
    const glm::u8vec4 stored{200, 60, 59, 255};
    const glm::vec4 expected{231, 57, 56, 255};
    const fs::path jpeg = write_tagged_image("a.jpg", stored, make_icc_segments(make_adobe_rgb_profile()));
    EXPECT_THAT(read_first_srgb_pixel(jpeg), IsWithin(1.5, expected));
    EXPECT_THAT(read_byte_image(jpeg).pixels[0], IsWithin(1.5, stored));
    EXPECT_THAT(read_first_srgb_pixel(write_tagged_webp(stored, "ICCP", make_adobe_rgb_profile())),
                IsWithin(1.5, expected));
}

TEST(ImageMetadata, GrayIccProfileIsApplied) {
    cmsToneCurve* const curve = cmsBuildGamma(nullptr, 1);
    const std::string profile = serialize_profile(cmsCreateGrayProfile(cmsD50_xyY(), curve));
    cmsFreeToneCurve(curve);
    EXPECT_THAT(
        read_float_image(write_tagged_image("a.jpg", {128, 128, 128, 255}, make_icc_segments(profile))).at(0, 0),
        IsWithin(2e-3, glm::vec4(0.502, 0.502, 0.502, 1)));
}

TEST(ImageMetadata, SrgbAndInvalidProfilesKeepTheBytes) {
    for (const std::string& profile : {serialize_profile(cmsCreate_sRGBProfile()), std::string(200, 'x')}) {
        const ColorImage image = read_color_image(write_tagged_webp({200, 3, 59, 255}, "ICCP", profile));
        EXPECT_FALSE(image.is_changed_by_metadata);
        EXPECT_EQ(std::get<ByteImage>(image.pixels).at(0, 0), glm::u8vec4(200, 3, 59, 255));
    }
}

TEST(ImageMetadata, PngColorChunksFollowTheirPrecedence) {
    const auto read_red = [](const std::string& chunks) {
        return read_float_image(write_tagged_image("a.png", {128, 0, 0, 255}, chunks)).pixels[0].r;
    };
    const std::string linear_gamma = make_png_chunk("gAMA", encode_u32(100000));
    EXPECT_NEAR(read_red(linear_gamma), 0.50196, 1e-4);
    EXPECT_NEAR(read_red(make_png_chunk("gAMA", encode_u32(45455))), 0.21586, 1e-4);
    EXPECT_NEAR(read_red(linear_gamma + make_png_chunk("sRGB", "\0"s)), 0.21586, 1e-4);
    std::string bt2020_chromaticities;
    for (const size_t value : {31270, 32900, 70800, 29200, 17000, 79700, 13100, 4600})
        bt2020_chromaticities += encode_u32(value);
    EXPECT_NEAR(read_red(linear_gamma + make_png_chunk("cHRM", bt2020_chromaticities)), 1.6605 * 0.50196, 1e-3);
    EXPECT_NEAR(read_red(linear_gamma + make_png_chunk("cICP", "\x0C\x0D\0\1"s)), 1.2249 * 0.21586, 1e-3);
}

TEST(ImageMetadata, ObjColorTextureIsConvertedAndDataMapIsNot) {
    write_tagged_image("a.png", {128, 128, 128, 255}, make_png_chunk("gAMA", encode_u32(100000)));
    write_test_file("a.mtl", "newmtl m\nmap_Kd a.png\nmap_Pr a.png\n");
    const Model model =
        load_model_from_bytes("a.obj", "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    const Material& material = model.scene.materials.at(0);
    EXPECT_EQ(model.scene.images.at(material.base_color_map.image)->pixels[0].g, 188);
    EXPECT_EQ(model.scene.images.at(material.metallic_roughness_map.image)->pixels[0].g, 128);
    EXPECT_THAT(model.film_1_differences, Contains("textures with color metadata"));
}

TEST(ImageMetadata, ExifOrientationAppliesToPngAndWebp) {
    const std::string exif = "MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0"s;
    for (const fs::path& path : {write_tagged_image("a.png", glm::u8vec4{255}, make_png_chunk("eXIf", exif)),
                                 write_tagged_webp(glm::u8vec4{255}, "EXIF", exif)}) {
        EXPECT_EQ(read_float_image(path).size, (Size{2, 4})) << path;
        EXPECT_EQ(read_byte_image(path).size, (Size{4, 2})) << path;
    }
}

TEST(ImageMetadata, RadianceExposureIsCumulativeAndMarksTheEnvironment) {
    const auto load_with_header = [](const std::string& header) {
        return load_environment(write_test_file("a.hdr", "#?RADIANCE\n" + header + "\n-Y 1 +X 1\n\x80\x80\x80\x81"));
    };
    const Environment exposed = load_with_header("EXPOSURE=2\nEXPOSURE= 2.0e+00\nCOLORCORR=1 1 0.5\n");
    EXPECT_EQ(exposed.map.at(0, 0), glm::vec4(0.25, 0.25, 0.5, 1));
    EXPECT_TRUE(exposed.differs_from_film_1);
    const Environment plain = load_with_header("EXPOSURE=1\nPRIMARIES=0 0 0 0 0 0 0 0\n");
    EXPECT_EQ(plain.map.at(0, 0), glm::vec4(1));
    EXPECT_FALSE(plain.differs_from_film_1);
}

TEST(ImageMetadata, ExrChromaticitiesAreConverted) {
    ExrPart aces{{2, 2}, {{"R", 0.4397f}, {"G", 0.0898f}, {"B", 0.0175f}}};
    Imf::addChromaticities(aces.header, {{0.7347f, 0.2653f}, {0, 1}, {0.0001f, -0.077f}, {0.32168f, 0.33767f}});
    EXPECT_THAT(read_float_image(write_exr_parts({aces})).pixels[0], IsWithin(1e-3, glm::vec4(1, 0, 0, 1)));
}

TEST(ImageMetadata, ExrBeautyLayerIsChosen) {
    const glm::vec4 green{0, 1, 0, 1};
    const ExrPart layered{{2, 2}, {{"View.AO.R", 0.25f}, {"View.Combined.R", 0}, {"View.Combined.G", 1}}};
    EXPECT_EQ(read_float_image(write_exr_parts({layered})).pixels[0], green);
    ExrPart albedo{{2, 2}, {{"R", 0.25f}}};
    ExrPart beauty{{2, 2}, {{"R", 0}, {"G", 1}}};
    albedo.header.setName("albedo");
    beauty.header.setName("beauty");
    const Environment environment = load_environment(write_exr_parts({albedo, beauty}));
    EXPECT_EQ(environment.map.pixels[0], green);
    EXPECT_TRUE(environment.differs_from_film_1);
}

TEST(ImageMetadata, ExrIsCroppedAndPaddedToItsDisplayWindow) {
    const Imf::Header header{Imath::Box2i{{10, 10}, {13, 13}}, Imath::Box2i{{8, 11}, {11, 12}}};
    const FloatImage image = read_float_image(write_exr_parts({{header, {{"R", 1}, {"A", 1}}}}));
    ASSERT_EQ(image.size, (Size{4, 4}));
    for (int y = 0; y < 4; ++y)
        for (int x = 0; x < 4; ++x)
            EXPECT_EQ(image.at(x, y), x < 2 && (y == 1 || y == 2) ? glm::vec4(1, 0, 0, 1) : glm::vec4(0));
}

}  // namespace
}  // namespace clview::detail

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include <spng.h>

#include "io/byte_reader.h"
#include "io/image/image_codecs.h"
#include "io/limits.h"

namespace clview::detail {
namespace {

using PngContext = std::unique_ptr<spng_ctx, void (*)(spng_ctx*)>;

void check_png(int status) {
    if (status != 0) throw Error{fmt::format("PNG error: {}.", spng_strerror(status))};
}

PngContext open_png(std::string_view bytes, spng_ihdr& header) {
    PngContext context{spng_ctx_new(0), spng_ctx_free};
    check_png(spng_set_chunk_limits(context.get(), 1 << 26, 1 << 28));
    check_png(spng_set_png_buffer(context.get(), bytes.data(), bytes.size()));
    check_png(spng_get_ihdr(context.get(), &header));
    return context;
}

template <typename Result>
Result decode_png_as(std::string_view bytes, spng_format format) {
    spng_ihdr header{};
    const PngContext context = open_png(bytes, header);
    auto image = reserve_image<Result>(
        validate_image_size(header.width, header.height, bytes.size(), 1032 * 8 / header.bit_depth + 1));
    check_png(spng_decode_image(context.get(), nullptr, 0, format, SPNG_DECODE_TRNS | SPNG_DECODE_PROGRESSIVE));
    for (int status = 0; status != SPNG_EOI;) {
        spng_row_info row{};
        check_png(spng_get_row_info(context.get(), &row));
        const auto y = static_cast<int>(row.row_num);
        ensure_row_count(image, y + 1);
        status = spng_decode_row(context.get(), &image.at(0, y), header.width * sizeof(image.pixels[0]));
        if (status != SPNG_EOI) check_png(status);
    }
    return image;
}

// For chunks that libspng does not know, or reports only after it has decoded the image. Empty if there is none.
std::string_view find_png_chunk(std::string_view bytes, std::string_view type) {
    ByteReader chunks{bytes, std::endian::big};
    chunks.read_bytes(8);
    while (chunks.get_remaining_size() >= 12) {
        const size_t size = chunks.read_value<u32>();
        if (size + 8 > chunks.get_remaining_size()) break;
        const std::string_view chunk = chunks.read_bytes(size + 8);  // the type, the data and the CRC
        if (chunk.starts_with(type)) return chunk.substr(4, size);
    }
    return {};
}

// The precedence is cICP, iCCP, sRGB, and then cHRM with gAMA.
ColorSpace read_png_color_space(std::string_view bytes, spng_ctx* context) {
    if (const std::string_view codes = find_png_chunk(bytes, "cICP"); codes.size() == 4)
        return get_cicp_color_space(static_cast<u8>(codes[0]), static_cast<u8>(codes[1]));
    ColorSpace space;
    if (spng_iccp profile{}; spng_get_iccp(context, &profile) == 0)
        space.icc_profile.assign(profile.profile, profile.profile_len);
    if (u8 intent = 0; spng_get_srgb(context, &intent) == 0) return space;
    if (spng_chrm xy{}; spng_get_chrm(context, &xy) == 0)
        space.primaries_matrix = compute_primaries_matrix({{xy.red_x, xy.red_y},
                                                           {xy.green_x, xy.green_y},
                                                           {xy.blue_x, xy.blue_y},
                                                           {xy.white_point_x, xy.white_point_y}});
    // Encoders write a gamma of 1 / 2.2 to mean sRGB.
    if (double gamma = 0; spng_get_gama(context, &gamma) == 0 && gamma > 0 && std::abs(2.2 * gamma - 1) > 0.011) {
        space.transfer = TransferFunction::power;
        space.exponent = static_cast<float>(1 / gamma);
    }
    return space;
}

}  // namespace

StoredImage decode_png(std::string_view bytes, ImageMetadata& metadata) {
    spng_ihdr header{};
    const PngContext context = open_png(bytes, header);
    metadata.color_space = read_png_color_space(bytes, context.get());
    metadata.orientation = parse_exif_orientation(find_png_chunk(bytes, "eXIf"));
    if (spng_phys density{}; spng_get_phys(context.get(), &density) == 0)
        metadata.pixel_aspect_ratio =
            compute_pixel_aspect_ratio(density.ppu_x, density.ppu_y, density.unit_specifier != 0);
    if (header.bit_depth == 16) return decode_png_as<WordImage>(bytes, SPNG_FMT_RGBA16);
    return decode_png_as<ByteImage>(bytes, SPNG_FMT_RGBA8);
}

PngText decode_png_text(std::string_view bytes) {
    spng_ihdr header{};
    const PngContext context = open_png(bytes, header);
    u32 count = 0;
    const int status = spng_get_text(context.get(), nullptr, &count);
    if (status == SPNG_ECHUNKAVAIL) return {};
    check_png(status);
    std::vector<spng_text> chunks(count);
    check_png(spng_get_text(context.get(), chunks.data(), &count));
    PngText text;
    for (const spng_text& chunk : chunks) text[chunk.keyword] = chunk.text != nullptr ? chunk.text : "";
    return text;
}

template <typename Pixel>
std::string encode_png(const Image<Pixel>& image, const PngText& text, double pixel_aspect_ratio) {
    using Sample = Pixel::value_type;
    const bool is_opaque =
        std::ranges::all_of(image.pixels, [](Pixel pixel) { return pixel.a == std::numeric_limits<Sample>::max(); });
    const PngContext context{spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free};
    std::string bytes;
    const auto append_bytes = [](spng_ctx* /*context*/, void* user, void* data, size_t length) {
        static_cast<std::string*>(user)->append(static_cast<const char*>(data), length);
        return 0;
    };
    check_png(spng_set_png_stream(context.get(), append_bytes, &bytes));
    // Renders have few repeated byte sequences, so deflate's match search costs much time for little compression.
    constexpr int zlib_run_length_strategy = 3;
    check_png(spng_set_option(context.get(), SPNG_IMG_COMPRESSION_STRATEGY, zlib_run_length_strategy));
    check_png(spng_set_option(context.get(), SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_UP));
    spng_ihdr header{
        .width = static_cast<u32>(image.size.width),
        .height = static_cast<u32>(image.size.height),
        .bit_depth = 8 * sizeof(Sample),
        .color_type = static_cast<u8>(is_opaque ? SPNG_COLOR_TYPE_TRUECOLOR : SPNG_COLOR_TYPE_TRUECOLOR_ALPHA)};
    check_png(spng_set_ihdr(context.get(), &header));
    if (pixel_aspect_ratio != 1) {
        constexpr u32 denominator = 332'640;  // divisible by the denominators of the common ratios
        spng_phys density{static_cast<u32>(std::lround(denominator * pixel_aspect_ratio)), denominator};
        check_png(spng_set_phys(context.get(), &density));
    }

    PngText writable = text;  // libspng takes non-const pointers
    std::string empty_string;
    std::vector<spng_text> chunks;
    for (auto& [keyword, value] : writable) {
        chunks.push_back({.type = SPNG_ITXT,
                          .length = value.size(),
                          .text = value.data(),
                          .language_tag = empty_string.data(),
                          .translated_keyword = empty_string.data()});
        keyword.copy(chunks.back().keyword, sizeof(chunks.back().keyword) - 1);
    }
    if (!chunks.empty()) check_png(spng_set_text(context.get(), chunks.data(), static_cast<u32>(chunks.size())));

    check_png(
        spng_encode_image(context.get(), nullptr, 0, SPNG_FMT_PNG, SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE));
    const size_t channels = is_opaque ? 3 : 4;
    std::vector<Sample> row(4 * size_t{header.width});
    for (int y = 0; y < image.size.height; ++y) {
        for (int x = 0; x < image.size.width; ++x) std::copy_n(&image.at(x, y).r, 4, &row[channels * x]);
        const int status = spng_encode_row(context.get(), row.data(), channels * header.width * sizeof(Sample));
        if (status != SPNG_EOI) check_png(status);
    }
    return bytes;
}

template std::string encode_png(const ByteImage&, const PngText&, double);
template std::string encode_png(const WordImage&, const PngText&, double);

}  // namespace clview::detail

// Radiance RGBE images. stb_image's decoder loops forever on a truncated file.
#include <cmath>
#include <span>

#include <glm/vec3.hpp>

#include <fmt/core.h>

#include "io/byte_reader.h"
#include "io/image/image_codecs.h"
#include "io/scanner.h"

namespace clview::detail {
namespace {

void read_radiance_row(ByteReader& reader, std::span<glm::u8vec4> row) {
    row[0] = reader.read_value<glm::u8vec4>();
    const bool is_run_length_encoded =
        row[0].r == 2 && row[0].g == 2 && static_cast<size_t>(row[0].b << 8 | row[0].a) == row.size();
    if (!is_run_length_encoded) {
        for (glm::u8vec4& pixel : row.subspan(1)) pixel = reader.read_value<glm::u8vec4>();
        return;
    }
    for (int channel = 0; channel < 4; ++channel) {
        for (size_t x = 0; x < row.size();) {
            const size_t code = reader.read_value<u8>();
            const bool is_run = code > 128;
            const size_t count = is_run ? code - 128 : code;
            if (count == 0 || count > row.size() - x)
                throw Error{fmt::format("the run length at offset {} is {}; expected 1 to {}.", reader.get_offset() - 1,
                                        count, row.size() - x)};
            const std::string_view values = reader.read_bytes(is_run ? 1 : count);
            for (size_t i = 0; i < count; ++i) row[x++][channel] = static_cast<u8>(values[is_run ? 0 : i]);
        }
    }
}

// Returns the values of a header line `name`, if it has `count` finite numbers.
template <size_t count>
std::optional<std::array<float, count>> parse_radiance_variable(std::string_view line, std::string_view name) {
    if (!line.starts_with(name)) return std::nullopt;
    Scanner scanner{line.substr(name.size())};
    std::array<float, count> values{};
    for (float& value : values)
        if (!scanner.read_number(value) || !std::isfinite(value)) return std::nullopt;
    return values;
}

// EXPOSURE and COLORCORR are cumulative.
void parse_radiance_header_line(std::string_view line, ImageMetadata& metadata) {
    if (line.starts_with("FORMAT=") && !line.ends_with("rgbe"))
        throw Error{fmt::format("header field 'FORMAT' is {}; expected 32-bit_rle_rgbe.", quote_input(line.substr(7)))};
    if (const auto factor = parse_radiance_variable<1>(line, "EXPOSURE="); factor && factor->front() > 0)
        metadata.exposure *= factor->front();
    if (const auto factors = parse_radiance_variable<3>(line, "COLORCORR="); factors && std::ranges::min(*factors) > 0)
        metadata.exposure *= glm::vec3{(*factors)[0], (*factors)[1], (*factors)[2]};
    if (const auto ratio = parse_radiance_variable<1>(line, "PIXASPECT="); ratio && ratio->front() > 0)
        metadata.pixel_aspect_ratio /= ratio->front();  // height over width
    if (const auto values = parse_radiance_variable<8>(line, "PRIMARIES=")) {
        const std::array<float, 8>& xy = *values;
        metadata.color_space.primaries_matrix =
            compute_primaries_matrix({{xy[0], xy[1]}, {xy[2], xy[3]}, {xy[4], xy[5]}, {xy[6], xy[7]}});
    }
}

}  // namespace

FloatImage decode_radiance(std::string_view bytes, ImageMetadata& metadata) {
    Scanner header{bytes};
    for (std::string_view line; !(line = header.read_rest_of_line()).empty(); header.skip_line())
        parse_radiance_header_line(line, metadata);
    header.skip_line();
    int width = 0;
    int height = 0;
    Scanner resolution_line = header;
    const std::string_view y_axis = header.read_word();
    if ((y_axis != "-Y" && y_axis != "+Y") || !header.read_number(height) || header.read_word() != "+X" ||
        !header.read_number(width))
        throw Error{fmt::format("the resolution line is {}; expected \"-Y HEIGHT +X WIDTH\" or \"+Y HEIGHT +X WIDTH\".",
                                quote_input(resolution_line.read_rest_of_line()))};
    header.skip_line();

    std::array<float, 256> scales{};
    for (int exponent = 1; exponent < 256; ++exponent) scales[exponent] = std::ldexp(1.0f, exponent - 136);
    auto stored = reserve_image<ByteImage>(validate_image_size(width, height, bytes.size(), 16));
    ByteReader reader{bytes};
    reader.read_bytes(bytes.size() - header.get_remaining_text().size());
    for (int y = 0; y < height; ++y) {
        ensure_row_count(stored, y + 1);
        read_radiance_row(reader, std::span{stored.pixels}.last(width));
    }
    auto image = reserve_image<FloatImage>(stored.size);
    for (int y = 0; y < height; ++y)
        for (const glm::u8vec4 pixel :
             std::span{&stored.at(0, y_axis == "-Y" ? y : height - 1 - y), static_cast<size_t>(width)})
            image.pixels.emplace_back(glm::vec3{pixel} * scales[pixel.a], 1);
    return image;
}

}  // namespace clview::detail

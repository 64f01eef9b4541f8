// PBM, PGM and PPM, plain or raw, of 1 to 16 bits. stb_image supports only raw PGM and PPM, and ignores maxval.
#include <fmt/core.h>

#include "io/byte_reader.h"
#include "io/image/image_codecs.h"
#include "io/scanner.h"

namespace clview::detail {
namespace {

void skip_pnm_comments(Scanner& scanner) {
    while (scanner.is_line_exhausted() && !scanner.is_at_end()) scanner.skip_line();
}

[[noreturn]] void throw_pnm_token_error(Scanner scanner, std::string_view field, std::string_view expected) {
    if (scanner.is_at_end()) throw Error{fmt::format("truncated file: {} is missing; expected {}.", field, expected)};
    throw Error{fmt::format("{} is {}; expected {}.", field, quote_input(scanner.read_word()), expected)};
}

u32 read_pnm_number(Scanner& scanner, std::string_view field) {
    skip_pnm_comments(scanner);

    if (u32 value = 0; scanner.read_number(value)) return value;
    throw_pnm_token_error(scanner, field, "a non-negative integer");
}

bool read_plain_pnm_bit(Scanner& scanner) {
    skip_pnm_comments(scanner);
    if (scanner.consume_character('1')) return true;
    if (scanner.consume_character('0')) return false;
    throw_pnm_token_error(scanner, "a sample", "0 or 1");
}

// The fast path for raw data with 8 bits per sample.
ByteImage decode_pnm_bytes(ByteReader data, Size size, bool is_color) {
    const size_t step = is_color ? 1 : 0, channels = 1 + 2 * step;
    const char* sample = data.read_bytes(size.get_area() * channels).data();
    ByteImage image{size};
    for (glm::u8vec4& pixel : image.pixels) {
        pixel = {sample[0], sample[step], sample[2 * step], 255};
        sample += channels;
    }
    return image;
}

}  // namespace

StoredImage decode_pnm(std::string_view bytes, ImageMetadata& metadata) {
    const int kind = bytes[1] - '1';
    const bool is_raw = kind >= 3;
    const bool is_bitmap = kind % 3 == 0;
    const bool is_color = kind % 3 == 2;
    Scanner text{bytes.substr(2)};
    const u32 width = read_pnm_number(text, "header field 'width'");
    const u32 height = read_pnm_number(text, "header field 'height'");
    const u32 max_value = is_bitmap ? 1 : read_pnm_number(text, "header field 'maxval'");
    if (max_value == 0 || max_value > 65535)
        throw Error{fmt::format("header field 'maxval' is {}; expected an integer from 1 to 65535.", max_value)};
    const Size size = validate_image_size(width, height, bytes.size(), is_bitmap ? 8 : 1);

    ByteReader data{bytes, std::endian::big};
    data.read_bytes(bytes.size() - text.get_remaining_text().size());
    data.read_bytes(1);  // the whitespace after the header
    if (is_raw && max_value == 255) return decode_pnm_bytes(data, size, is_color);
    metadata.is_low_depth = max_value <= 255;
    auto image = reserve_image<WordImage>(size);
    u8 packed = 0;
    const auto read_sample = [&](int x) -> u32 {
        if (is_bitmap && is_raw && x % 8 == 0) packed = data.read_value<u8>();
        if (is_bitmap) return (is_raw ? (packed << x % 8 & 128) != 0 : read_plain_pnm_bit(text)) ? 0 : 65535;
        const u32 value = !is_raw           ? read_pnm_number(text, "a sample")
                          : max_value > 255 ? data.read_value<u16>()
                                            : data.read_value<u8>();
        return (std::min(value, max_value) * 65535 + max_value / 2) / max_value;
    };
    for (int y = 0; y < image.size.height; ++y) {
        ensure_row_count(image, y + 1);
        for (int x = 0; x < image.size.width; ++x) {
            const u32 first = read_sample(x);
            image.at(x, y) = {first, is_color ? read_sample(x) : first, is_color ? read_sample(x) : first, 65535};
        }
    }
    return image;
}

}  // namespace clview::detail

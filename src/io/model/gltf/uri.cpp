#include <charconv>

#include <fmt/core.h>

#include "io/model/gltf/document.h"
#include "io/scanner.h"

namespace clview::detail::gltf {
namespace {

std::string decode_percent_escapes(std::string_view text) {
    std::string decoded;
    for (size_t i = 0; i < text.size(); ++i) {
        u8 byte = 0;
        const char* const digits = text.data() + i + 1;
        const bool is_escape =
            text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        decoded += is_escape ? static_cast<char>(byte) : text[i];
        if (is_escape) i += 2;
    }
    return decoded;
}

}  // namespace

std::string decode_data_uri(std::string_view uri) {
    static constexpr std::array<std::int8_t, 256> digit_values = [] {
        constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        std::array<std::int8_t, 256> values{};
        values.fill(-1);
        for (size_t i = 0; i < digits.size(); ++i) values[static_cast<u8>(digits[i])] = static_cast<std::int8_t>(i);
        return values;
    }();
    const size_t comma = uri.find(',');
    if (comma == std::string_view::npos)
        throw Error{
            fmt::format("field 'uri' is {}; expected a comma after the media type of a data URI.", quote_input(uri))};
    const std::string_view data = uri.substr(comma + 1);
    if (!uri.substr(0, comma).ends_with(";base64")) return decode_percent_escapes(data);
    const std::string unescaped = data.contains('%') ? decode_percent_escapes(data) : "";
    std::string bytes;
    bytes.reserve(uri.size() / 4 * 3);
    u32 bits = 0;
    int bit_count = 0;
    for (const char digit : unescaped.empty() ? data : std::string_view{unescaped}) {
        const std::int8_t value = digit_values[static_cast<u8>(digit)];
        if (value < 0) continue;  // padding or a line break
        bits = bits << 6 | static_cast<u32>(value);
        bit_count += 6;
        if (bit_count >= 8) bytes += static_cast<char>(bits >> (bit_count -= 8));
    }
    return bytes;
}

std::optional<fs::path> find_uri(LoadContext& context, const std::string& uri, std::string_view kind) {
    // Some exporters do not percent-encode, so the literal name is tried first.
    const std::string name = decode_percent_escapes(uri);
    if (name != uri)
        if (std::optional<fs::path> literal = context.resolve_file(uri, "")) return literal;
    return context.resolve_file(name, kind);
}

}  // namespace clview::detail::gltf

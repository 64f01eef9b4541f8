#include "core/control_characters.h"

#include <array>
#include <bit>

#include <fmt/core.h>

namespace clview::detail {
namespace {

// The length of the UTF-8 sequence at the start of `text`; 0 if it is invalid or encodes a control character.
size_t get_printable_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
    const auto length = static_cast<size_t>(std::countl_one(lead));
    if (length < 2 || length > 4 || length > text.size()) return 0;
    char32_t code_point = lead & (0x7fU >> length);
    for (const char next : text.substr(1, length - 1)) {
        const auto byte = static_cast<unsigned char>(next);
        if (std::countl_one(byte) != 1) return 0;
        code_point = code_point << 6U | (byte & 0x3fU);
    }
    // By length. Smaller values are overlong encodings or, from U+0080 to U+009F, C1 controls.
    constexpr std::array<char32_t, 5> minimum{0, 0, 0xa0, 0x800, 0x10000};
    const bool is_surrogate = code_point >= 0xd800 && code_point <= 0xdfff;
    return code_point >= minimum[length] && code_point <= 0x10ffff && !is_surrogate ? length : 0;
}

}  // namespace

std::string escape_control_characters(std::string_view text, std::string_view preserved) {
    std::string escaped;
    while (!text.empty()) {
        const size_t length = preserved.contains(text.front()) ? 1 : get_printable_length(text);
        if (length > 0)
            escaped += text.substr(0, length);
        else
            escaped += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
        text.remove_prefix(length > 0 ? length : 1);
    }
    return escaped;
}

}  // namespace clview::detail

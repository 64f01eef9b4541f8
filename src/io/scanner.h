#pragma once

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <string_view>

#include <fast_float/fast_float.h>

#include "core/error.h"
#include "core/text.h"
#include "core/types.h"

namespace clview::detail {

// A locale-independent tokenizer that accepts LF, CRLF and CR line endings. Only skip_line and skip_whitespace advance
// past the current line. A trailing backslash continues a line.
class Scanner {
public:
    explicit Scanner(std::string_view text) : cursor_{text.data()}, end_{text.data() + text.size()} {}

    [[nodiscard]] bool is_at_end() const { return cursor_ == end_; }
    [[nodiscard]] const char* get_cursor() const { return cursor_; }
    [[nodiscard]] std::string_view get_remaining_text() const { return {cursor_, end_}; }

    // Whether the rest of the line is blank or a comment.
    bool is_line_exhausted() {
        skip_blanks();
        return is_at_line_end() || *cursor_ == '#';
    }

    void skip_line() {
        while (!is_at_line_end()) ++cursor_;
        consume_character('\r');
        consume_character('\n');
    }

    void skip_whitespace() {
        while (!is_at_end() && is_space(*cursor_)) ++cursor_;
    }

    bool consume_character(char character) {
        const bool found = !is_at_end() && *cursor_ == character;
        if (found) ++cursor_;
        return found;
    }

    std::string_view read_word() {
        skip_blanks();
        const char* const begin = cursor_;
        while (!is_at_end() && !is_space(*cursor_)) ++cursor_;
        return {begin, cursor_};
    }

    std::string_view read_rest_of_line() {
        const char* const begin = cursor_;
        while (!is_at_line_end()) ++cursor_;
        return trim_whitespace({begin, cursor_});
    }

    // Returns false, and leaves `value` unchanged, if the next token is not a number.
    template <typename Number>
    bool read_number(Number& value) {
        skip_blanks();
        consume_character('+');
        return read_adjacent_number(value);
    }

    // Reads one number in both precisions. `rounded` equals the result of read_number<float>.
    bool read_coordinate(double& exact, float& rounded) {
        const char* const begin = cursor_;
        if (!read_number(exact)) return false;
        rounded = static_cast<float>(exact);
        // Rounding twice differs from rounding once only halfway between two floats, and outside their normal range.
        const bool is_halfway = (std::bit_cast<u64>(exact) & 0x1FFFFFFFU) == 0x10000000U;
        if (!is_halfway && (std::isnormal(rounded) || exact == 0)) return true;
        cursor_ = begin;
        return read_number(rounded);
    }

    template <typename Number>
    bool read_adjacent_number(Number& value) {
        const auto [number_end, error_code] = [&] {
            if constexpr (std::is_floating_point_v<Number>)
                return fast_float::from_chars(cursor_, end_, value);
            else
                return std::from_chars(cursor_, end_, value);
        }();
        if (error_code != std::errc{}) return false;
        cursor_ = number_end;
        return true;
    }

    [[nodiscard]] bool is_at_word_end() const {
        return is_at_end() || is_space(*cursor_) || *cursor_ == '#' || *cursor_ == '\\';
    }

private:
    static bool is_space(char character) { return static_cast<unsigned char>(character) <= ' '; }
    [[nodiscard]] bool is_at_line_end() const { return is_at_end() || *cursor_ == '\n' || *cursor_ == '\r'; }

    void skip_blanks() {
        while (!is_at_line_end()) {
            if (is_space(*cursor_))
                ++cursor_;
            else if (*cursor_ == '\\' && cursor_ + 1 != end_ && (cursor_[1] == '\n' || cursor_[1] == '\r'))
                skip_line();
            else
                break;
        }
    }

    const char* cursor_;
    const char* end_;
};

// `text` in quotes for an error message, truncated to 80 bytes and with control characters escaped.
std::string quote_input(std::string_view text);

// Removes a UTF-8 byte order mark. Throws Error for a UTF-16 one.
inline std::string_view strip_byte_order_mark(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
        throw Error{"the text encoding is UTF-16; expected UTF-8."};
    return bytes.starts_with("\xEF\xBB\xBF") ? bytes.substr(3) : bytes;
}

}  // namespace clview::detail

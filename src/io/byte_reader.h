#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>

#include "core/error.h"

namespace clview::detail {

static_assert(std::endian::native == std::endian::little);

// The file has only `found_size` of the `expected_size` bytes that start at `offset`.
[[noreturn]] void throw_truncation_error(size_t expected_size, size_t offset, size_t found_size);

// A sequential, bounds-checked reader of binary data. Throws Error on a read past the end, with the offset
// from the start of `bytes`.
class ByteReader {
public:
    explicit ByteReader(std::string_view bytes, std::endian order = std::endian::little)
        : origin_{bytes.data()}, bytes_{bytes}, order_{order} {}

    [[nodiscard]] size_t get_remaining_size() const { return bytes_.size(); }
    [[nodiscard]] size_t get_offset() const { return static_cast<size_t>(bytes_.data() - origin_); }

    std::string_view read_bytes(size_t count) {
        if (count > bytes_.size()) throw_truncation_error(count, get_offset(), bytes_.size());
        const std::string_view slice{bytes_.data(), count};
        bytes_.remove_prefix(count);
        return slice;
    }

    // Consumes `count` bytes, and returns a reader that is limited to them and reports the same offsets as this one.
    ByteReader read_section(size_t count) {
        ByteReader section = *this;
        section.bytes_ = read_bytes(count);
        return section;
    }

    // For big-endian data, T must be a scalar type.
    template <typename T>
    T read_value() {
        std::array<char, sizeof(T)> raw;
        std::memcpy(raw.data(), read_bytes(sizeof(T)).data(), sizeof(T));
        if (order_ == std::endian::big) [[unlikely]]
            std::ranges::reverse(raw);
        return std::bit_cast<T>(raw);
    }

private:
    const char* origin_;
    std::string_view bytes_;
    std::endian order_;
};

}  // namespace clview::detail

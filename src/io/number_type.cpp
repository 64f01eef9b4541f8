#include "io/number_type.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include <glm/gtc/packing.hpp>

namespace clview::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "integers are narrowed by copying their first bytes");

template <typename T>
T load_unaligned(const void* source) {
    T value{};
    std::memcpy(&value, source, sizeof value);
    return value;
}

}  // namespace

std::string NumberType::get_name() const {
    constexpr std::array integers{"char", "short", "int", "long"};
    constexpr std::array floats{"", "half", "float", "double"};
    const int rank = std::countr_zero(static_cast<unsigned>(scalar_bytes));
    return std::string{kind == 'u' ? "u" : ""} + (is_float() ? floats : integers).at(rank) +
           (lane_count > 1 ? std::to_string(lane_count) : "");
}

const std::vector<NumberType>& get_number_types() {
    static const std::vector<NumberType> types = [] {
        std::vector<NumberType> result;
        for (const char kind : {'i', 'u', 'f'})
            for (int bytes = kind == 'f' ? 2 : 1; bytes <= 8; bytes *= 2)
                for (const int lane_count : {1, 2, 3, 4, 8, 16}) result.push_back({kind, bytes, lane_count});
        return result;
    }();
    return types;
}

std::optional<NumberType> find_number_type(std::string_view name) {
    const std::string canonical_name =
        name.starts_with("unsigned ") ? std::string{name}.replace(1, 8, "") : std::string{name};
    const auto found = std::ranges::find(get_number_types(), canonical_name, &NumberType::get_name);
    return found == get_number_types().end() ? std::nullopt : std::optional{*found};
}

bool is_representable(NumberType type, double value) {
    if (type.is_float()) return true;
    const double span = std::ldexp(1, 8 * type.scalar_bytes);
    const double lowest = type.kind == 'u' ? 0 : -span / 2;
    return value == std::floor(value) && value >= lowest && value < lowest + span;
}

void store_scalar(NumberType type, double value, void* target) {
    u64 bits = std::bit_cast<u64>(value);
    if (!type.is_float())
        bits = value < 0 ? static_cast<u64>(static_cast<std::int64_t>(value)) : static_cast<u64>(value);
    else if (type.scalar_bytes == 4)
        bits = std::bit_cast<u32>(static_cast<float>(value));
    else if (type.scalar_bytes == 2)
        bits = glm::packHalf1x16(static_cast<float>(value));
    std::memcpy(target, &bits, type.scalar_bytes);
}

double load_scalar(NumberType type, const void* source) {
    if (type.is_float() && type.scalar_bytes == 2) return glm::unpackHalf1x16(load_unaligned<u16>(source));
    if (type.is_float()) return type.scalar_bytes == 4 ? load_unaligned<float>(source) : load_unaligned<double>(source);
    u64 bits = 0;
    std::memcpy(&bits, source, type.scalar_bytes);
    const int unused_bits = 64 - 8 * type.scalar_bytes;
    return type.kind == 'u' ? static_cast<double>(bits)
                            : static_cast<double>(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
}

void store_numbers(NumberType type, std::span<const double> values, char* target) {
    for (size_t lane = 0; lane < static_cast<size_t>(type.lane_count); ++lane)
        store_scalar(type, lane < values.size() ? values[lane] : 0, target + lane * type.scalar_bytes);
}

}  // namespace clview::detail

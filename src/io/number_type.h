// OpenCL C scalar and vector types, and conversions between them and double.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/types.h"

namespace clview::detail {

struct NumberType {
    char kind = 'f';  // NumPy's kind code: i, u or f
    int scalar_bytes = 4;
    int lane_count = 1;

    // A 3-component vector has the size of a 4-component one.
    [[nodiscard]] size_t get_byte_size() const {
        return static_cast<size_t>(scalar_bytes) * (lane_count == 3 ? 4 : lane_count);
    }
    [[nodiscard]] bool is_float() const { return kind == 'f'; }
    [[nodiscard]] NumberType get_scalar_type() const { return {kind, scalar_bytes, 1}; }
    [[nodiscard]] std::string get_name() const;
    bool operator==(const NumberType&) const = default;
};

// All scalar and vector types of OpenCL C.
const std::vector<NumberType>& get_number_types();

std::optional<NumberType> find_number_type(std::string_view name);

// Whether `type` can store `value`. Always true for floating-point types, which round.
bool is_representable(NumberType type, double value);

// Stores one component. An out-of-range integer wraps.
void store_scalar(NumberType type, double value, void* target);
double load_scalar(NumberType type, const void* source);

// Components beyond values.size() are set to zero.
void store_numbers(NumberType type, std::span<const double> values, char* target);

}  // namespace clview::detail

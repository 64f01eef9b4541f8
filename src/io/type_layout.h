// The memory layout of an OpenCL C number or struct type.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/number_type.h"

namespace clview::detail {

struct TypeField {
    std::string path;  // "" for a number; ".mass" or ".spring.length" in a struct
    NumberType type;
    size_t offset = 0;
    size_t element_count = 1;  // greater than 1 for an array
};

struct TypeLayout {
    size_t bytes = 0;
    std::vector<TypeField> fields;  // numeric fields only; unions and arrays of structs are omitted

    [[nodiscard]] std::optional<NumberType> get_number_type() const {
        return fields.size() == 1 && fields[0].path.empty() ? std::optional{fields[0].type} : std::nullopt;
    }
};

inline TypeLayout make_number_layout(NumberType type) { return {type.get_byte_size(), {{.type = type}}}; }

}  // namespace clview::detail

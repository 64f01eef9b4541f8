// Array input and output for --buffer and --save.
#pragma once

#include "core/file.h"
#include "io/type_layout.h"

namespace clview::detail {

struct ArrayData {
    size_t element_count = 0;
    std::vector<size_t> shape;  // in elements, slowest axis first; one axis unless it is from a .npy file
    std::string bytes;          // empty means all zeros
};

// `fill` is zeros:N, random:N or the path of a raw or .npy file. Random floats are in [0, 1) and random integers in
// [0, 100); they depend only on `seed`. A .npy file of another number type is converted; throws Error if an integer
// `element` cannot represent a value.
ArrayData make_array(const std::string& fill, const TypeLayout& element, u64 max_bytes, const std::string& seed);

// The path in `fill`, or nullopt for zeros:N and random:N.
std::optional<fs::path> get_fill_path(const std::string& fill);

// Writes raw bytes, or a .npy file if `path` has that extension; there a vector is the last axis and a struct is a
// record.
void save_array(const fs::path& path, const ArrayData& array, const TypeLayout& element);

}  // namespace clview::detail

#include "io/byte_reader.h"

#include <fmt/core.h>

namespace clview::detail {

void throw_truncation_error(size_t expected_size, size_t offset, size_t found_size) {
    throw Error{fmt::format("truncated file: expected {} byte{} at offset {}, found {}.", expected_size,
                            expected_size == 1 ? "" : "s", offset, found_size)};
}

}  // namespace clview::detail

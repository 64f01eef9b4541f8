// Lexical analysis of how a kernel uses its arguments and its NDRange. It is conservative: an unclear use counts as
// both a read and a write.
#pragma once

#include <string_view>

namespace clview::detail {

struct PointerAccess {
    bool reads = false;
    bool writes = false;
};

PointerAccess analyze_pointer_access(std::string_view body, std::string_view name);

// Returns 3 or 4 if pointer `name` is only indexed like `p[3 * i + 1]`, which implies interleaved channels; otherwise
// 1.
int detect_interleaved_channels(std::string_view body, std::string_view name);

// Whether image `name` is passed to read_imageui, write_imagei or similar, which require an unnormalised integer
// format.
bool is_integer_image(std::string_view code, std::string_view name);

// One more than the highest axis passed to get_global_id or get_group_id; 0 if `code` calls neither.
size_t count_used_dimensions(std::string_view code);

}  // namespace clview::detail

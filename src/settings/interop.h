#pragma once

#include <string>
#include <vector>

namespace clview::detail {

// How frames are transferred from OpenCL to OpenGL.
enum class Interop { automatic, texture, pbo, copy };

inline const std::vector<std::string> interop_names{"auto", "texture", "pbo", "copy"};

}  // namespace clview::detail

#include "helper/assimp/fbx_visibility.h"

#include <string_view>

#include "helper/assimp/fbx_coordinates.h"

namespace clview::detail {

bool expose_fbx_visibility(std::string& bytes) {
    using namespace std::string_view_literals;
    const bool is_binary = is_binary_fbx(bytes);
    // The property's name and its type are the same string. Assimp compares types up to the first null byte.
    const std::string_view token = is_binary ? "S\x0A\0\0\0Visibility"sv : "\"Visibility\""sv;
    const std::string_view replacement = is_binary ? "S\x0A\0\0\0double\0\0\0\0"sv : "    \"double\""sv;
    bool is_changed = false;
    for (size_t name = bytes.find(token); name != std::string::npos; name = bytes.find(token, name + 1)) {
        const size_t type = bytes.find_first_not_of(", \t", name + token.size());
        if (type == std::string::npos || bytes.compare(type, token.size(), token) != 0) continue;
        bytes.replace(type, token.size(), replacement);
        is_changed = true;
    }
    return is_changed;
}

bool is_fbx_node_visible(const aiNode& node) {
    float visibility = 1;
    bool is_shown = true;
    if (node.mMetaData != nullptr) {
        node.mMetaData->Get("Visibility", visibility);
        node.mMetaData->Get("Show", is_shown);
    }
    return visibility > 0 && is_shown;
}

}  // namespace clview::detail

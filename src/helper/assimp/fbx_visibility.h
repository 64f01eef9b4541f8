// Assimp copies an FBX node's properties into its metadata, but drops those of the type "Visibility".
#pragma once

#include <string>

#include <assimp/scene.h>

namespace clview::detail {

// Changes that type to "double" in a text or binary FBX file, without moving any byte. False if there is none.
bool expose_fbx_visibility(std::string& bytes);

bool is_fbx_node_visible(const aiNode& node);

}  // namespace clview::detail

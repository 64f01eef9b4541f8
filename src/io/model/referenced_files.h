// Lists the dependencies of a model file without building its geometry or decoding its images.
#pragma once

#include <vector>

#include "core/file.h"

namespace clview::detail {

class LoadContext;

// The material libraries, buffers and textures that `model` references, including unused and missing ones. For a
// malformed file, those found before the error. Starts no thread.
std::vector<fs::path> list_referenced_files(const fs::path& model);

// Each calls LoadContext::resolve_file() for every reference in its format.
void find_gltf_references(LoadContext& context);
void find_obj_references(LoadContext& context);
void find_ply_references(LoadContext& context);
void find_assimp_references(LoadContext& context);

}  // namespace clview::detail

// Assimp's C API. It is loaded with dlopen on first use, because linking it would increase the start-up time.
#pragma once

#include <string_view>
#include <vector>

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/scene.h>
#include <glm/vec3.hpp>

#include "core/file.h"

namespace clview::detail {

struct AssimpLibrary {
    decltype(&aiImportFile) import_file;
    decltype(&aiImportFileFromMemory) import_memory;
    decltype(&aiGetErrorString) get_error_string;
    decltype(&aiGetMaterialFloatArray) get_material_floats;
    decltype(&aiGetMaterialString) get_material_string;
};

const AssimpLibrary& get_assimp_library();

// Both return null on failure. The scene is never released, because the importer process exits after one import.
const aiScene* import_from_file(const fs::path& path);
// the extension of `path` selects the format
const aiScene* import_from_memory(std::string_view bytes, const fs::path& path);

// Empty if `vectors` is null.
std::vector<glm::vec3> convert_vectors(const aiVector3D* vectors, size_t count);

}  // namespace clview::detail

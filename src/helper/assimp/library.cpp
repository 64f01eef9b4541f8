#include "helper/assimp/library.h"

#include <limits>

#include <assimp/postprocess.h>

#include "helper/assimp/shared_library.h"
#include "io/limits.h"

namespace clview::detail {
namespace {

constexpr unsigned assimp_import_flags =
    aiProcess_ValidateDataStructure | aiProcess_SortByPType | aiProcess_GenUVCoords;

}  // namespace

const AssimpLibrary& get_assimp_library() {
    static const AssimpLibrary library = [] {
        const SharedLibrary assimp{"Assimp", CLVIEW_ASSIMP_SONAME};
        return AssimpLibrary{.import_file = CLVIEW_FIND_FUNCTION(assimp, aiImportFile),
                             .import_memory = CLVIEW_FIND_FUNCTION(assimp, aiImportFileFromMemory),
                             .get_error_string = CLVIEW_FIND_FUNCTION(assimp, aiGetErrorString),
                             .get_material_floats = CLVIEW_FIND_FUNCTION(assimp, aiGetMaterialFloatArray),
                             .get_material_string = CLVIEW_FIND_FUNCTION(assimp, aiGetMaterialString)};
    }();
    return library;
}

const aiScene* import_from_file(const fs::path& path) {
    return get_assimp_library().import_file(path.c_str(), assimp_import_flags);
}

const aiScene* import_from_memory(std::string_view bytes, const fs::path& path) {
    check_limit(bytes.size(), std::numeric_limits<unsigned>::max(), "file size in bytes");
    return get_assimp_library().import_memory(bytes.data(), static_cast<unsigned>(bytes.size()), assimp_import_flags,
                                              get_lower_extension(path).substr(1).c_str());
}

std::vector<glm::vec3> convert_vectors(const aiVector3D* vectors, size_t count) {
    std::vector<glm::vec3> result;
    for (size_t i = 0; vectors != nullptr && i < count; ++i)
        result.emplace_back(vectors[i].x, vectors[i].y, vectors[i].z);
    return result;
}

}  // namespace clview::detail

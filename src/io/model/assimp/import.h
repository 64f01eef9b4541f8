// The result of an Assimp import. Assimp crashes, hangs or exhausts memory on some malformed files, so it runs in a
// child process with resource limits, which serializes these types.
#pragma once

#include <fmt/core.h>

#include "io/model/load_context.h"

namespace clview::detail {

struct ImportedProperty {
    std::string text;
    std::vector<float> numbers;
};

// Keyed by make_property_key().
using ImportedMaterial = std::map<std::string, ImportedProperty>;

// The arguments are the expansion of an AI_MATKEY_ macro.
inline std::string make_property_key(const char* name, unsigned texture_type, unsigned index) {
    return fmt::format("{} {} {}", name, texture_type, index);
}

struct ImportedTexture {
    Size size;  // in BGRA texels; if the height is 0, `bytes` is an encoded image file
    std::string bytes;
};

struct ImportedScene {
    Rig rig;
    std::vector<ImportedMaterial> materials;
    std::map<std::string, ImportedTexture> embedded_textures;  // keyed by the texture name in the material
    std::vector<std::string> warnings;
    bool has_refined_nodes = false;  // node translations have more precision than Assimp's floats
    std::string error_message;       // if not empty, the other fields are empty
};

// Registers the material's image requests in `context`. They may reference `imported`.
Material translate_assimp_material(const ImportedMaterial& material, const ImportedScene& imported,
                                   LoadContext& context);

}  // namespace clview::detail

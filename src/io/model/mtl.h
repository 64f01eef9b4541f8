#pragma once

#include "io/model/load_context.h"

namespace clview::detail {

// The MTL files of one OBJ file. Only the materials that faces reference are translated and have their textures read.
class MtlLibrary {
public:
    // One `newmtl` block. `statements` maps each lower-case keyword to its arguments.
    struct Definition {
        std::map<std::string, std::string> statements;
        fs::path directory;
        bool from_blender = false;
    };

    MtlLibrary(LoadContext& context, const std::vector<std::string>& mtllib_lines, Material fallback);

    // Returns the index of the material in the scene, and adds it on first use.
    u32 get_material_index(const std::string& name);

    // Resolves the textures of all definitions, used or not, which adds them to Model::files.
    void find_textures();

private:
    void read_library(const fs::path& file);

    LoadContext& context_;
    Material fallback_;
    std::map<std::string, Definition> definitions_;
    std::map<std::string, u32> material_indices_;
};

}  // namespace clview::detail

// Runs Assimp in clview-helper, and adds the result to the model.
#include <csignal>
#include <sstream>

#include <assimp/material.h>

#include "io/model/assimp/import_serialization.h"
#include "io/model/film_1_differences.h"
#include "io/model/referenced_files.h"
#include "io/model/texture_baking.h"
#include "process/helper_process.h"

namespace clview::detail {
namespace {

ImportedScene import_in_child(LoadContext& context) {
    ChildProcess importer = start_helper(import_mode, context.path.string());
    while (!wait_readable(importer.get_socket(), 0.05))
        context.report_geometry_progress(0);  // throws CancelledError after a stop request
    std::optional<Fields> reply = receive_fields(importer.get_socket());
    if (!reply) {
        const ExitStatus status = importer.wait();
        if (status.signal_number == SIGXCPU || status.signal_number == SIGALRM)
            throw Error{"Assimp exceeded its time limit; the file is probably corrupt."};
        throw Error{fmt::format("Assimp crashed ({}); the file is probably corrupt.", to_string(status))};
    }
    std::istringstream bytes{std::move(reply->at(0))};
    ImportedScene imported;
    cereal::BinaryInputArchive{bytes}(imported);
    if (!imported.error_message.empty()) throw Error{imported.error_message};
    return imported;
}

}  // namespace

void find_assimp_references(LoadContext& context) {
    const ImportedScene imported = import_in_child(context);
    for (const ImportedMaterial& material : imported.materials)
        for (const auto& [key, property] : material)
            if (key.starts_with(_AI_MATKEY_TEXTURE_BASE " ") && !imported.embedded_textures.contains(property.text))
                context.resolve_file(property.text, "");
}

void read_with_assimp(LoadContext& context) {
    ImportedScene imported = import_in_child(context);
    context.report_geometry_progress(0.9);
    for (const std::string& warning : imported.warnings) context.add_warning(warning);
    if (imported.has_refined_nodes) add_film_1_difference(context.model, recentred_coordinates);
    for (const ImportedMaterial& material : imported.materials)
        add_material(context.model.scene, translate_assimp_material(material, imported, context));
    context.load_requested_images();
    choose_alpha_modes(context.model.scene);
    context.finish_with_rig(std::move(imported.rig));
}

}  // namespace clview::detail

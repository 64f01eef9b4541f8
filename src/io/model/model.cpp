#include "io/model/model.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "core/embedded.h"
#include "core/numbered_files.h"
#include "core/text.h"
#include "io/limits.h"
#include "io/model/load_context.h"
#include "io/model/mesh_sequence.h"
#include "io/model/referenced_files.h"
#include "io/scanner.h"

namespace clview::detail {
namespace {

using ModelReader = void (*)(LoadContext&);

ModelReader find_model_reader(const fs::path& path) {
    static const std::map<std::string, ModelReader> readers{
        {".gltf", read_gltf}, {".glb", read_gltf}, {".vrm", read_gltf}, {".obj", read_obj},
        {".ply", read_ply},   {".stl", read_stl},  {".vox", read_vox}};
    static const std::set<std::string> assimp_extensions{".fbx", ".dae", ".zae",  ".3mf", ".amf",     ".3ds",
                                                         ".off", ".x",   ".x3d",  ".lwo", ".dxf",     ".ifc",
                                                         ".ase", ".ac",  ".ms3d", ".md2", ".md5mesh", ".b3d"};
    const std::string extension = get_lower_extension(path);
    if (const auto found = readers.find(extension); found != readers.end()) return found->second;
    return assimp_extensions.contains(extension) ? read_with_assimp : nullptr;
}

Model load_file_or_sequence(const fs::path& path, const LoadOptions& options) {
    if (std::error_code ignored; !fs::exists(path, ignored))
        if (std::vector<fs::path> frames = list_numbered_files(path); !frames.empty())
            return load_mesh_sequence(std::move(frames), options);
    LoadContext context{path, options};
    read_model_file(context);
    return std::move(context.model);
}

// The result has no files, because an embedded file cannot change, and no scenes to choose from.
Model load_demo_model() {
    constexpr std::string_view name = "assets/demo.glb";
    LoadContext context{name, {}};
    parse_gltf(get_embedded_files().at(name), context);
    return {.scene = std::move(context.model.scene)};
}

template <typename T>
void append_unique(std::vector<T>& to, const std::vector<T>& from) {
    std::set<T> known{to.begin(), to.end()};
    for (const T& entry : from)
        if (known.insert(entry).second) to.push_back(entry);
}

// Clips with the same index play together. A part with fewer clips plays its last one.
Model merge_models(std::vector<Model> parts) {
    Model merged;
    for (const Model& part : parts) {
        append_scene(merged.scene, part.scene);
        append_unique(merged.warnings, part.warnings);
        append_unique(merged.files, part.files);
        append_unique(merged.external_files, part.external_files);
        append_unique(merged.film_1_differences, part.film_1_differences);
        append_unique(merged.scenes, part.scenes);
        append_unique(merged.variants, part.variants);
        for (size_t i = 0; i < part.clips.size(); ++i) {
            if (i == merged.clips.size()) merged.clips.push_back(part.clips[i]);
            if (merged.clips[i].frames_per_second != part.clips[i].frames_per_second)
                merged.clips[i].frames_per_second = 0;
            merged.clips[i].seconds = std::max(merged.clips[i].seconds, part.clips[i].seconds);
        }
    }
    if (merged.clips.empty()) return merged;
    merged.pose = [shared = std::make_shared<const std::vector<Model>>(std::move(parts))](size_t clip, double seconds) {
        Scene scene;
        for (const Model& part : *shared)
            append_scene(scene, part.pose ? part.pose(std::min(clip, part.clips.size() - 1), seconds) : part.scene);
        return scene;
    };
    return merged;
}

}  // namespace

void read_model_file(LoadContext& context) {
    const fs::path& path = context.path;
    try {
        if (!fs::is_regular_file(path)) throw Error{fs::exists(path) ? "not a regular file." : "no such file."};
        const ModelReader read_format = find_model_reader(path);
        if (read_format == nullptr)
            throw Error{
                fmt::format("the extension is {}; expected a model format such as .gltf, .glb, .obj, .ply, .stl, .vox, "
                            ".fbx, .dae or .3mf.",
                            quote_input(path.extension().string()))};
        if (fs::file_size(path) == 0) throw Error{"the file is empty."};
        check_limit(fs::file_size(path), max_model_file_bytes, "file size in bytes");
        context.report_geometry_progress(0);
        read_format(context);
        check_limit(count_triangles(context.model.scene), max_mesh_elements, "instanced triangle count");
        context.load_requested_images();
    } catch (const CancelledError&) {
        throw;
    } catch (const std::bad_alloc&) {
        throw Error{fmt::format("Cannot open {}: out of memory.", path.string())};
    } catch (const std::exception& error) {
        throw Error{fmt::format("Cannot open {}: {}", path.string(), error.what())};
    }
}

Model load_model(const std::vector<fs::path>& files, const LoadOptions& options) {
    if (files.empty()) return load_demo_model();
    std::vector<Model> parts;
    for (const fs::path& file : files) {
        LoadOptions file_options = options;
        if (options.on_progress)
            file_options.on_progress = [&](float fraction) {
                options.on_progress((static_cast<float>(parts.size()) + fraction) / static_cast<float>(files.size()));
            };
        Model& part = parts.emplace_back(load_file_or_sequence(file, file_options));
        if (count_triangles(part.scene) == 0 && !part.pose)
            part.warnings.push_back(fmt::format("{} contains no visible geometry.", file.filename().string()));
    }
    Model model = merge_models(std::move(parts));
    resolve_choice(model.scenes, options.scene, "scene");
    resolve_choice(model.variants, options.variant, "variant");
    return model;
}

std::optional<size_t> find_choice(const std::vector<std::string>& names, const std::string& selector) {
    if (selector.empty()) return {};
    if (const auto named = std::ranges::find(names, selector); named != names.end()) return named - names.begin();
    for (size_t i = 0; i < names.size(); ++i)
        if (selector == std::to_string(i)) return i;
    return {};
}

std::optional<size_t> resolve_choice(const std::vector<std::string>& names, const std::string& selector,
                                     std::string_view kind) {
    const std::optional<size_t> index = find_choice(names, selector);
    if (index || selector.empty()) return index;
    throw UsageError{fmt::format("The model has no {} \"{}\".", kind, selector),
                     Hint{names.empty() ? "" : fmt::format("Expected one of: {}.", join_text(names, ", "))}};
}

std::vector<fs::path> list_referenced_files(const fs::path& model) {
    const ModelReader read_format = find_model_reader(model);
    LoadContext context{model, {}};
    try {
        if (!fs::is_regular_file(model) || fs::file_size(model) > max_model_file_bytes) return {};
        if (read_format == read_gltf) find_gltf_references(context);
        if (read_format == read_obj) find_obj_references(context);
        if (read_format == read_ply) find_ply_references(context);
        if (read_format == read_with_assimp) find_assimp_references(context);
    } catch (const std::exception&) {
        return std::move(context.model.files);  // load_model reports the error
    }
    return std::move(context.model.files);
}

bool is_model_file(const fs::path& path) { return find_model_reader(path) != nullptr; }

}  // namespace clview::detail

#include <algorithm>
#include <memory>

#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/kernel_info.h"
#include "cli/text_output.h"
#include "core/clock.h"
#include "core/json.h"
#include "core/text.h"
#include "io/image/image_file.h"
#include "io/model/model.h"
#include "job/saved_view.h"
#include "job/view_files.h"
#include "render/default_lighting.h"
#include "scene/texture_budget.h"
#include "settings/part_keys.h"

namespace clview::detail {
namespace {

Json describe_model(const std::vector<fs::path>& files) {
    const Stopwatch stopwatch;
    const Model model = load_model(files);
    const double load_seconds = stopwatch.get_elapsed_seconds();
    const Scene& scene = model.scene;
    u64 triangles = 0;
    u64 points = 0;
    u64 lines = 0;
    for (const Instance& instance : scene.instances) {
        const Mesh& mesh = *scene.meshes[instance.mesh];
        points += mesh.point_count;
        lines += mesh.line_count;
        if (mesh.point_count + mesh.line_count == 0) triangles += mesh.triangles.size();
    }
    Json clips = Json::array();
    for (const Clip& clip : model.clips) clips.push_back({{"name", clip.name}, {"seconds", clip.seconds}});
    const PartKeys keys = make_part_keys(scene);
    Json objects = Json::array();
    for (size_t i = 0; i < scene.instances.size(); ++i)
        objects.push_back({{"name", keys.objects[i]}, {"material", keys.materials[scene.instances[i].material]}});
    const auto [low, high] = compute_world_bounds(scene);
    return {{"triangles", triangles},
            {"points", points},
            {"lines", lines},
            {"meshes", scene.meshes.size()},
            {"instances", scene.instances.size()},
            {"bounds", {{"low", {low.x, low.y, low.z}}, {"high", {high.x, high.y, high.z}}}},
            {"objects", objects},
            {"materials", keys.materials},
            {"textures", scene.images.size()},
            {"texture_bytes", count_image_bytes(scene.images)},
            {"lights", scene.lights.size()},
            {"cameras", get_names(scene.cameras)},
            {"scenes", model.scenes},
            {"variants", model.variants},
            {"animations", clips},
            {"environment", get_environment_source(choose_default_environment(scene))},
            {"load_seconds", load_seconds},
            {"external_files", model.external_files},
            {"skipped", model.warnings}};
}

Json describe_view_file(const fs::path& path) {
    const View view = load_view(path);
    return {{"files", view.inputs.files},
            {"environment", view.inputs.environment},
            {"external_files", list_external_files(view, path)}};
}

Json describe_files(const std::vector<fs::path>& files) {
    if (files.size() == 1 && is_image_file(files[0])) {
        const Size size = read_byte_image(files[0]).size;
        return {{"width", size.width}, {"height", size.height}};
    }
    if (files.size() == 1 && get_lower_extension(files[0]) == ".cl") return describe_kernel_file(files[0]);
    if (files.size() == 1 && contains_view(files[0])) return describe_view_file(files[0]);
    return describe_model(files);
}

std::string format_line(const Json& value) {
    if (value.is_string()) return value;
    if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
    if (!value.is_structured()) return format_json(value);
    std::vector<std::string> parts;
    for (const auto& [key, entry] : value.items())
        parts.push_back(value.is_array() || key == "name" ? format_line(entry) : key + " " + format_line(entry));
    return join_text(parts, value.is_array() ? " " : ", ");
}

void print_properties(const Json& properties) {
    for (const auto& [key, value] : properties.items()) {
        std::string label = key;
        std::ranges::replace(label, '_', ' ');
        print_text("{:<14} {}\n", label, value.is_array() ? std::to_string(value.size()) : format_line(value));
        if (!value.is_array()) continue;
        // Compiler warnings span several lines; in names, line feeds are escaped.
        for (const Json& entry : value)
            print_text("    {}\n", escape_control_characters(format_line(entry), key == "warnings" ? "\n" : ""));
    }
}

}  // namespace

Command make_info_command() {
    const auto files = std::make_shared<std::vector<fs::path>>();
    const auto json = std::make_shared<bool>();
    return {"info",
            "Print a file's contents, and the features that are skipped or replaced",
            {{"FILE", "FILE", "The input file; several models are loaded as one scene",
              [files](const std::string& name) { files->emplace_back(name); }, true},
             make_flag("--json", "Print JSON", *json)},
            [files, json] {
                const Json properties = describe_files(*files);
                if (*json)
                    print_json(properties);
                else
                    print_properties(properties);
                return 0;
            }};
}

}  // namespace clview::detail

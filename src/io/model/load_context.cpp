#include "io/model/load_context.h"

#include <algorithm>
#include <atomic>
#include <span>

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include "core/external_files.h"
#include "core/text.h"
#include "io/limits.h"
#include "io/model/color_texture.h"
#include "io/model/film_1_differences.h"

namespace clview::detail {
namespace {

constexpr double geometry_progress_fraction = 0.7;  // of the total progress

std::optional<fs::path> find_ignoring_case(fs::path found, std::span<const std::string_view> parts) {
    std::error_code ignored;
    for (const std::string_view part : parts) {
        fs::path next = found / part;
        if (!fs::exists(next, ignored))
            for (const auto& entry : fs::directory_iterator{found.empty() ? "." : found, ignored})
                if (to_lower_case(entry.path().filename().string()) == to_lower_case(part))
                    next = found / entry.path().filename();
        found = next;
    }
    if (!fs::exists(found, ignored) || fs::is_directory(found, ignored)) return {};
    return found;
}

}  // namespace

LoadContext::LoadContext(fs::path file, LoadOptions load_options, ImageCache cached_images)
    : path{std::move(file)},
      options{std::move(load_options)},
      model{.files = {path}},
      images{std::move(cached_images)} {}

void LoadContext::report_geometry_progress(double fraction) { report_progress(geometry_progress_fraction * fraction); }

void LoadContext::report_progress(double fraction) {
    throw_if_cancelled(options.stop);
    const std::scoped_lock lock{mutex_};
    if (!options.on_progress || fraction <= reported_fraction_) return;
    reported_fraction_ = fraction;
    options.on_progress(static_cast<float>(fraction));
}

void LoadContext::add_warning(const std::string& text) {
    constexpr size_t max_warning_count = 1000;
    std::string warning = text;
    std::ranges::replace(warning, '\n', ' ');  // prevents log injection through a name in the file
    const std::scoped_lock lock{mutex_};
    std::vector<std::string>& warnings = model.warnings;
    if (warnings.size() > max_warning_count || std::ranges::contains(warnings, warning)) return;
    warnings.push_back(warnings.size() < max_warning_count
                           ? warning
                           : fmt::format("Warnings after the first {} are omitted.", max_warning_count));
}

std::optional<fs::path> LoadContext::resolve_file(std::string_view name, std::string_view kind,
                                                  const fs::path& directory) {
    if (name.contains("://") && !name.starts_with("file://")) {
        if (!kind.empty())
            add_warning(fmt::format("The {} {} is ignored: network URLs are not supported.", kind, name));
        return {};
    }
    const fs::path base = directory.empty() ? path.parent_path() : directory;
    std::vector<std::string_view> parts = split_text(name.starts_with("file://") ? name.substr(7) : name, "/\\");
    std::erase(parts, ".");
    std::optional<fs::path> found;
    if (name.starts_with('/') || name.starts_with("file://")) found = find_ignoring_case("/", parts);
    for (size_t first = 0; !found && first < parts.size(); ++first)
        found = find_ignoring_case(base, std::span{parts}.subspan(first));
    if (!found && !parts.empty())
        found = find_ignoring_case(base, std::array<std::string_view, 2>{"textures", parts.back()});

    fs::path expected = base;
    for (const std::string_view part : parts) expected /= part;
    // Not normalised: after a symbolic link, ".." does not lead to the lexical parent.
    model.files.push_back(found.value_or(expected));
    if (const auto external = found ? resolve_if_external(*found, path) : std::nullopt)
        if (!std::ranges::contains(model.external_files, *external)) model.external_files.push_back(*external);
    if (!found && !kind.empty()) add_warning(fmt::format("The {} {} is missing.", kind, name));
    return found;
}

int LoadContext::request_image(const std::string& key, std::function<ByteImage()> create_image) {
    const auto [entry, is_new] = request_indices_.try_emplace(key, static_cast<int>(requests_.size()));
    if (is_new) requests_.push_back({key, std::move(create_image)});
    return entry->second;
}

int LoadContext::request_image_file(const fs::path& file) {
    return request_image(file.string(), [this, file] { return read_color_texture(*this, file); });
}

void LoadContext::load_requested_images() {
    if (requests_.empty()) return;
    std::vector<std::shared_ptr<const ByteImage>> loaded_images(requests_.size());
    std::vector<std::string> error_messages(requests_.size());
    std::atomic<size_t> completed_count = 0;
    tbb::parallel_for(size_t{0}, requests_.size(), [&](size_t i) {
        try {
            const auto cached = images.find(requests_[i].key);
            loaded_images[i] = cached != images.end() ? cached->second
                                                      : std::make_shared<const ByteImage>(requests_[i].create_image());
        } catch (const Error& error) {
            error_messages[i] = error.what();
        }
        report_progress(geometry_progress_fraction + (1 - geometry_progress_fraction) *
                                                         static_cast<double>(++completed_count) /
                                                         static_cast<double>(loaded_images.size()));
    });

    Scene& scene = model.scene;
    std::vector<int> indices(loaded_images.size(), -1);
    for (size_t i = 0; i < loaded_images.size(); ++i) {
        if (loaded_images[i]) {
            indices[i] = static_cast<int>(scene.images.size());
            scene.images.push_back(loaded_images[i]);
            images[requests_[i].key] = loaded_images[i];
        } else {
            add_warning("A texture is ignored. " + error_messages[i]);
        }
    }
    for (Material& material : scene.materials)
        for (const auto map : material_maps)
            if (material.*map) (material.*map).image = indices[(material.*map).image];
    requests_.clear();
    request_indices_.clear();
}

void LoadContext::finish_with_rig(Rig rig) {
    check_triangle_count(rig);
    load_requested_images();
    const Scene base_scene = model.scene;
    PoseTraits traits;
    model.scene = pose_rig(rig, {}, 0, base_scene, traits);
    add_rig_differences(model, rig, traits);
    for (const Animation& animation : rig.animations) {
        const bool is_duplicate =
            std::ranges::contains(model.clips, animation.name, &Clip::name) || animation.name.empty();
        model.clips.push_back(
            {is_duplicate ? fmt::format("{} #{}", animation.name, model.clips.size()) : animation.name,
             animation.get_duration()});
    }
    if (model.clips.empty()) return;
    model.pose = [shared = std::make_shared<const Rig>(std::move(rig)), base_scene](size_t clip, double seconds) {
        return pose_rig(*shared, shared->animations.at(clip), seconds, base_scene);
    };
}

void check_triangle_count(const Rig& rig) {
    u64 count = 0;
    for (const RigInstance& instance : rig.instances) count += rig.meshes[instance.mesh].rest->triangles.size();
    check_limit(count, max_mesh_elements, "instanced triangle count");
}

Material make_default_material(bool has_vertex_colors) {
    return {.name = "default", .base_color = glm::vec3{has_vertex_colors ? 1.0f : 0.7f}};
}

}  // namespace clview::detail

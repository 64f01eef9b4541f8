#include "settings/edits.h"

#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>
#include <glm/gtc/matrix_transform.hpp>

#include "core/error.h"
#include "core/number.h"
#include "core/text.h"
#include "settings/part_keys.h"

namespace clview::detail {
namespace {

struct ObjectEdit {
    bool visible = true;
    float scale = 1;
};

std::vector<Param> describe_params(ObjectEdit& edit, std::string_view part_key) {
    const std::string key_prefix = fmt::format("object.{}.", part_key);
    return {
        make_param(edit.visible,
                   {.key = key_prefix + "visible", .help = "A hidden object casts no shadow and emits no light."}),
        make_param(edit.scale, {.key = key_prefix + "scale",
                                .range = Range{0.01, 100},
                                .logarithmic = true,
                                .help = "Uniform scale about the centre of the base of its bounding box."}),
    };
}

std::vector<Param> describe_params(Material& material, std::string_view part_key) {
    const std::string key_prefix = fmt::format("material.{}.", part_key);
    constexpr Range unit{0, 1};
    return {
        make_param(material.base_color, {.key = key_prefix + "color",
                                         .range = unit,
                                         .color = true,
                                         .help = "Base colour, in linear RGB; multiplies the texture."}),
        make_param(material.metallic,
                   {.key = key_prefix + "metallic", .range = unit, .help = "0 is a dielectric; 1 is a conductor."}),
        make_param(material.roughness,
                   {.key = key_prefix + "roughness", .range = unit, .help = "Microfacet roughness; 0 is a mirror."}),
        make_param(material.specular, {.key = key_prefix + "specular",
                                       .range = unit,
                                       .help = "Weight of the dielectric specular lobe; 0 is diffuse."}),
        make_param(material.transmission,
                   {.key = key_prefix + "transmission", .range = unit, .help = "Weight of the transmission lobe."}),
        make_param(material.solid,
                   {.key = key_prefix + "solid", .help = "A refracting volume rather than a thin-walled surface."}),
        make_param(material.ior, {.key = key_prefix + "ior",
                                  .range = Range{1, 3},
                                  .help = "Index of refraction: 1.33 for water, 1.5 for glass."}),
        make_param(
            material.emission,
            {.key = key_prefix + "emission", .range = Range{0, 1e9}, .help = "Emitted radiance, in linear RGB."}),
    };
}

// An edit key is KIND.PART.PROPERTY, and only PART may contain dots. Empty if `key` has no PART.
std::string_view get_part_key(std::string_view key) {
    const size_t first_dot = key.find('.');
    const size_t last_dot = key.rfind('.');
    return first_dot == last_dot ? "" : key.substr(first_dot + 1, last_dot - first_dot - 1);
}

std::string replace_part_key(std::string key, std::string_view part_key) {
    key.replace(key.find('.') + 1, get_part_key(key).size(), part_key);
    return key;
}

// Finds objects or materials by index or name key. `keys` must outlive it.
class PartLookup {
public:
    explicit PartLookup(const std::vector<std::string>& keys) {
        for (const std::string& key : keys) indices_.emplace(key, indices_.size());
    }

    [[nodiscard]] std::optional<size_t> find_index(std::string_view part_key) const {
        if (is_part_index(part_key)) {
            const std::optional<size_t> index = parse_number<size_t>(part_key);
            return index && *index < indices_.size() ? index : std::nullopt;
        }
        const auto found = indices_.find(part_key);
        return found == indices_.end() ? std::nullopt : std::optional{found->second};
    }

private:
    std::unordered_map<std::string_view, size_t> indices_;
};

void scale_about_base(const Scene& scene, Instance& instance, double scale) {
    const Bounds bounds = compute_world_bounds({.meshes = scene.meshes, .instances = {instance}});
    const glm::dvec3 base{bounds.get_center().x, bounds.low.y, bounds.get_center().z};
    const glm::dmat4 about_base =
        glm::translate(glm::scale(glm::translate(glm::dmat4{1}, base), glm::dvec3{scale}), -base);
    instance.world_from_object = about_base * instance.world_from_object;
}

void convert_z_up_to_y_up(Scene& scene) {
    const glm::dmat3 y_from_z{y_up_from_z_up};
    for (Instance& instance : scene.instances) instance.world_from_object = y_up_from_z_up * instance.world_from_object;
    for (PunctualLight& light : scene.lights) {
        light.position = y_from_z * light.position;
        light.direction = glm::mat3{y_from_z} * light.direction;
    }
    for (NamedCamera& named : scene.cameras)
        for (glm::dvec3* vector : {&named.camera.eye, &named.camera.target, &named.camera.up})
            *vector = y_from_z * *vector;
}

}  // namespace

bool is_edit_key(std::string_view key) { return key.starts_with("object.") || key.starts_with("material."); }

Values select_edits(const Values& values) {
    Values edits;
    for (const auto& entry : values)
        if (is_edit_key(entry.first)) edits.insert(edits.end(), entry);
    return edits;
}

std::vector<std::string> find_index_edit_keys(const Values& values) {
    std::vector<std::string> keys;
    for (const auto& entry : values)
        if (is_edit_key(entry.first) && is_part_index(get_part_key(entry.first))) keys.push_back(entry.first);
    return keys;
}

PickedObject describe_picked_object(const Scene& scene, u32 instance, glm::dvec3 position) {
    const PartKeys keys = make_part_keys(scene);
    const u32 material_index = scene.instances.at(instance).material;
    ObjectEdit object;
    Material material = scene.materials.at(material_index);
    PickedObject picked{keys.objects[instance], keys.materials[material_index], position};
    for (const Param& param : describe_params(object, picked.name)) picked.params.push_back(make_owned_param(param));
    for (const Param& param : describe_params(material, picked.material))
        picked.params.push_back(make_owned_param(param));
    return picked;
}

EditedScene apply_edits(Scene scene, const Values& edits, UpAxis up, std::vector<std::string>& unused_keys) {
    if (up == UpAxis::z) convert_z_up_to_y_up(scene);
    const PartKeys keys = edits.empty() ? PartKeys{} : make_part_keys(scene);
    const PartLookup objects{keys.objects};
    const PartLookup materials{keys.materials};
    std::map<size_t, ObjectEdit> object_edits;
    NamedEditKeys named_keys;
    for (const bool by_index : {false, true}) {
        for (const auto& [key, text] : edits) {
            const std::string_view part_key = get_part_key(key);
            if (part_key.empty())
                throw UsageError{
                    fmt::format("There is no setting '{}'.", key),
                    Hint{"An edit key is KIND.PART.PROPERTY, such as object.Chair.scale or material.2.color."}};
            if (is_part_index(part_key) != by_index) continue;
            const bool is_object_key = key.starts_with("object.");
            const std::optional<size_t> index = (is_object_key ? objects : materials).find_index(part_key);
            if (!index) {
                unused_keys.push_back(key);
                continue;
            }
            const std::vector<Param> params = is_object_key ? describe_params(object_edits[*index], part_key)
                                                            : describe_params(scene.materials[*index], part_key);
            parse_value(find_param(params, key), text);
            if (by_index)
                named_keys[key] = replace_part_key(key, (is_object_key ? keys.objects : keys.materials)[*index]);
        }
    }
    for (const auto& [index, edit] : object_edits)
        if (edit.scale != 1) scale_about_base(scene, scene.instances[index], edit.scale);

    EditedScene edited{.scene = std::move(scene), .named_edit_keys = std::move(named_keys)};
    std::vector<Instance> instances = std::exchange(edited.scene.instances, {});
    for (u32 index = 0; index < instances.size(); ++index) {
        if (const auto edit = object_edits.find(index); edit != object_edits.end() && !edit->second.visible) continue;
        edited.scene.instances.push_back(std::move(instances[index]));
        edited.source_indices.push_back(index);
    }
    return edited;
}

Values rename_index_edits(Values values, const NamedEditKeys& named_keys) {
    for (const auto& [index_key, name_key] : named_keys)
        if (auto entry = values.extract(index_key)) values[name_key] = std::move(entry.mapped());
    return values;
}

bool review_stored_index_edits(Values& values, const std::vector<std::string>& stored_keys,
                               const NamedEditKeys& named_keys, std::vector<LogMessage>& messages) {
    const size_t value_count = values.size();
    std::vector<std::string> mappings;
    for (const std::string& key : stored_keys) {
        const auto named = named_keys.find(key);
        if (named == named_keys.end()) continue;
        if (values.contains(named->second))
            values.erase(key);
        else
            mappings.push_back(fmt::format("{} applies to '{}'", key, get_part_key(named->second)));
    }
    if (!mappings.empty())
        messages.push_back({fmt::format(
            "The view stores edits by index, which a new export of the model can reorder: {}. Saving it again stores "
            "the names.",
            join_text(mappings, ", "))});
    return values.size() != value_count;
}

}  // namespace clview::detail

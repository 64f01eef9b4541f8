#include "job/fingerprint.h"

#include <fmt/core.h>

#include "core/hash.h"
#include "core/text.h"
#include "render/film_migration.h"
#include "settings/setting_flags.h"
#include "settings/view_migration.h"

namespace clview::detail {
namespace {

Values get_default_values() {
    Settings settings;
    return get_values(describe_params(settings));
}

// A turntable's camera is recovered from a stored frame by the inverse rotation, which rounds.
bool are_vectors_close(const std::string& first_text, const std::string& second_text) {
    glm::dvec3 first{0}, second{0};
    parse_value(make_param(first, {.key = "camera"}), first_text);
    parse_value(make_param(second, {.key = "camera"}), second_text);
    return glm::distance(first, second) <= 1e-12 * (1 + glm::length(first));
}

// Whether two different texts of `key` give the same samples in `old_film`, of format 1, and in a job of format 2 that
// has no film_1_differences.
bool is_equivalent_in_film_1(const Fingerprint& old_film, const std::string& key, const std::string& old_text,
                             const std::string& new_text) {
    if (!old_film.values.contains(key)) return get_view_1_defaults().contains(key) || is_lighting_key(key);
    if (key == "scene.up_axis") return old_text == "y" && new_text == "auto";
    const bool is_vector = key == "camera.eye" || key == "camera.target" || key == "camera.up";
    return is_vector && are_vectors_close(old_text, new_text);
}

}  // namespace

Values apply_fingerprint_settings(const Fingerprint& fingerprint, Values values) {
    // Any other lighting method would recompute the lighting.
    const bool is_lighting_fixed = values.contains(lighting_method_key) && values.at(lighting_method_key) == "fixed";
    for (const auto& [key, default_value] : get_default_values()) {
        const auto stored = fingerprint.values.find(key);
        if (stored == fingerprint.values.end() || !affects_samples(key)) continue;
        if (stored->second != default_value || values.contains(key) || (is_lighting_key(key) && !is_lighting_fixed))
            values[key] = stored->second;
    }
    return values;
}

std::string describe_difference(const Fingerprint& other, const Fingerprint& expected) {
    const bool mixes_formats = other.format != expected.format;
    const Fingerprint& older = other.format < expected.format ? other : expected;
    const Fingerprint& newer = other.format < expected.format ? expected : other;
    // Checked first: another model also changes the default camera, which is the less useful cause to report.
    if (!mixes_formats && other.scene_hash != expected.scene_hash)
        return "the scene hash (model or environment) differs";
    if (mixes_formats && !newer.film_1_differences.empty())
        return fmt::format(
            "samples of film format 1 can be finished but not extended, because light transport has changed for {}",
            join_text(newer.film_1_differences, ", "));

    // A film lacks the settings that were added after it was written; they count as their defaults.
    const Values defaults = get_default_values();
    const auto get_value = [&](const Fingerprint& fingerprint, const std::string& key) {
        return fingerprint.values.contains(key) ? fingerprint.values.at(key)
               : defaults.contains(key)         ? defaults.at(key)
                                                : "unset";
    };
    for (const Values* values : {&other.values, &expected.values}) {
        for (const auto& [key, text] : *values) {
            if (!affects_samples(key) || get_value(other, key) == get_value(expected, key)) continue;
            // Equal hashes cover the edits, whether their keys have names or indices.
            if (!mixes_formats && is_edit_key(key)) continue;
            if (mixes_formats && is_equivalent_in_film_1(older, key, get_value(older, key), get_value(newer, key)))
                continue;
            return fmt::format("{} is {}, not {}", key, get_value(other, key), get_value(expected, key));
        }
    }
    return "";
}

Values expand_values(Settings settings, const Values& explicit_values) {
    Values values = get_values(describe_params(settings));
    values.insert_range(explicit_values);
    if (std::string& kernel = values["kernel"]; kernel == "wavefront" || kernel == "megakernel") kernel = "auto";
    return values;
}

Fingerprint Fingerprinter::describe_frame(const Engine& engine) {
    const HostScene& host_scene = engine.get_host_scene();
    const Scene& scene = host_scene.edited->scene;
    std::string parts = std::string{engine.get_capabilities().film_identity} + hasher_.hash_scene(scene);
    // Procedural environments are hashed by name, because sin() may round differently between machines.
    const bool is_procedural = host_scene.environment_source == "sky" || host_scene.environment_source == "studio";
    parts += is_procedural ? host_scene.environment_source
                           : hasher_.hash_environment_map({host_scene.environment, &host_scene.environment->map});
    if (!engine.get_settings().bake.objects.empty())
        for (const Instance& instance : scene.instances) parts += "\n" + instance.name;

    Values values = expand_values(engine.get_settings(), engine.get_values());
    for (const PunctualLight& light : scene.lights)
        if (light.range > 0) values[light_range_key] += fmt::format("{} ", light.range);
    return {compute_content_hash(parts), std::move(values)};
}

Fingerprint Fingerprinter::operator()(const Engine& engine) {
    Fingerprint fingerprint = describe_frame(engine);
    std::erase_if(fingerprint.values, [](const auto& entry) { return !affects_samples(entry.first); });
    fingerprint.film_1_differences = list_film_1_differences(engine);
    return fingerprint;
}

}  // namespace clview::detail

#include "io/model/film_1_differences.h"

#include <algorithm>
#include <span>

#include <glm/gtc/matrix_transform.hpp>

#include "scene/strokes.h"

namespace clview::detail {

void add_film_1_difference(Model& model, std::string_view feature) {
    if (!std::ranges::contains(model.film_1_differences, feature)) model.film_1_differences.emplace_back(feature);
}

void add_rig_differences(Model& model, const Rig& rig, PoseTraits traits) {
    const bool has_skins =
        std::ranges::any_of(rig.meshes, [](const RigMesh& mesh) { return !mesh.joint_sets.empty(); });
    for (const Animation& animation : rig.animations) {
        for (const Channel& channel : animation.channels) {
            if (channel.target != Channel::Target::scale) continue;
            const bool is_cubic = channel.interpolation == Channel::Interpolation::cubic_spline;
            for (size_t i = is_cubic ? 3 : 0; i < channel.values.size(); i += is_cubic ? 9 : 3) {
                const std::span scale = std::span{channel.values}.subspan(i, 3);
                if (std::ranges::count(scale, 0.0f) >= 2) traits.has_hidden_nodes = true;
                if (has_skins && scale[0] * scale[1] * scale[2] < 0) traits.has_mirrored_skins = true;
            }
        }
    }
    if (traits.has_hidden_nodes) add_film_1_difference(model, "hidden nodes");
    if (traits.has_mirrored_skins) add_film_1_difference(model, "mirrored skins");
    if (traits.has_local_origins) add_film_1_difference(model, recentred_coordinates);
}

void apply_local_origin(Model& model, glm::dvec3 origin, bool had_residuals) {
    if (origin == glm::dvec3{0}) return;
    for (Instance& instance : model.scene.instances) {
        instance.world_from_object = glm::translate(instance.world_from_object, origin);
        if (had_residuals || is_stroke_mesh(*model.scene.meshes[instance.mesh]))
            add_film_1_difference(model, recentred_coordinates);
    }
}

}  // namespace clview::detail

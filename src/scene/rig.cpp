#include "scene/rig.h"

#include <algorithm>
#include <cmath>

#include <tbb/parallel_for.h>
#include <glm/gtc/matrix_transform.hpp>

#include "scene/normals.h"
#include "scene/origin.h"

namespace clview::detail {
namespace {

glm::dquat to_quaternion(const float* xyzw) { return glm::normalize(glm::dquat{xyzw[3], xyzw[0], xyzw[1], xyzw[2]}); }

std::vector<float> sample_channel(const Channel& channel, double seconds) {
    const std::vector<float>& times = channel.seconds;
    const bool cubic = channel.interpolation == Channel::Interpolation::cubic_spline;
    const size_t stride = channel.values.size() / times.size();
    const size_t width = cubic ? stride / 3 : stride;
    const auto get_key_value = [&](size_t key) { return channel.values.data() + key * stride + (cubic ? width : 0); };

    const auto next = static_cast<size_t>(std::ranges::upper_bound(times, static_cast<float>(seconds)) - times.begin());
    const float* const from = get_key_value(next == 0 ? 0 : next - 1);
    std::vector<float> value{from, from + width};
    if (next == 0 || next == times.size() || channel.interpolation == Channel::Interpolation::step) return value;

    const float* const to = get_key_value(next);
    const float span = times[next] - times[next - 1];
    const float t = (static_cast<float>(seconds) - times[next - 1]) / span;
    if (!cubic && channel.target == Channel::Target::rotation) {
        const glm::quat rotation{glm::slerp(to_quaternion(from), to_quaternion(to), double{t})};
        return {rotation.x, rotation.y, rotation.z, rotation.w};
    }
    for (size_t i = 0; i < width; ++i) {
        value[i] = glm::mix(from[i], to[i], cubic ? t * t * (3 - 2 * t) : t);
        if (cubic) value[i] += span * t * (1 - t) * ((1 - t) * (from + width)[i] - t * (to - width)[i]);
    }
    return value;
}

std::vector<RigNode> animate_nodes(std::vector<RigNode> nodes, const Animation& animation, double seconds) {
    for (const Channel& channel : animation.channels) {
        RigNode& node = nodes[channel.node];
        const std::vector<float> value = sample_channel(channel, seconds);
        switch (channel.target) {
            case Channel::Target::translation: node.translation = {value[0], value[1], value[2]}; break;
            case Channel::Target::rotation: node.rotation = to_quaternion(value.data()); break;
            case Channel::Target::scale: node.scale = {value[0], value[1], value[2]}; break;
            case Channel::Target::morph_weights: node.morph_weights = value; continue;
        }
        node.matrix.reset();
    }
    return nodes;
}

std::vector<glm::dmat4> compute_world_transforms(const std::vector<RigNode>& nodes, const std::vector<u32>& order) {
    std::vector<glm::dmat4> world_from_node(nodes.size());
    for (const u32 index : order) {
        const RigNode& node = nodes[index];
        const glm::dmat4 local = node.matrix.value_or(compose_transform(node.translation, node.rotation, node.scale));
        world_from_node[index] = node.parent < 0 ? local : world_from_node[node.parent] * local;
    }
    return world_from_node;
}

void apply_morphs(Mesh& mesh, const std::vector<MorphTarget>& targets, const std::vector<float>& weights) {
    const auto add_offsets = [](std::vector<glm::vec3>& to, const std::vector<glm::vec3>& offsets, float weight) {
        for (size_t i = 0; i < std::min(to.size(), offsets.size()); ++i) to[i] += weight * offsets[i];
    };
    for (size_t i = 0; i < std::min(targets.size(), weights.size()); ++i) {
        if (weights[i] == 0) continue;
        add_offsets(mesh.positions, targets[i].positions, weights[i]);
        add_offsets(mesh.normals, targets[i].normals, weights[i]);
        for (size_t vertex = 0; vertex < std::min(mesh.tangents.size(), targets[i].tangents.size()); ++vertex)
            mesh.tangents[vertex] += glm::vec4{weights[i] * targets[i].tangents[vertex], 0};
    }
}

std::vector<bool> find_visible_nodes(const Rig& rig) {
    std::vector<bool> is_visible(rig.nodes.size());
    for (const u32 index : rig.order) {
        const RigNode& node = rig.nodes[index];
        is_visible[index] = node.is_visible && (node.parent < 0 || is_visible[node.parent]);
    }
    return is_visible;
}

// Whether all triangles lose their area. A zero scale along one axis only flattens a mesh.
bool is_collapsed(const glm::dmat3& linear) {
    for (int axis = 0; axis < 3; ++axis) {
        const glm::dvec3 a = linear[axis];
        const glm::dvec3 b = linear[(axis + 1) % 3];
        if (!(glm::length(glm::cross(a, b)) <= 1e-12 * glm::length(a) * glm::length(b))) return false;
    }
    return true;
}

// Calls visit_joint(joint, weight) for each joint that moves `vertex`.
void visit_joints(const std::vector<JointSet>& sets, size_t vertex, size_t joint_count, const auto& visit_joint) {
    for (const JointSet& set : sets)
        for (int i = 0; i < 4; ++i)
            if (set.weights[vertex][i] > 0 && set.joints[vertex][i] < joint_count)
                visit_joint(set.joints[vertex][i], set.weights[vertex][i]);
}

// Reverses the triangles that the joints mirror, and removes those that they scale to a point.
void update_skinned_triangles(Mesh& mesh, const std::vector<JointSet>& sets,
                              const std::vector<glm::dmat4>& world_from_mesh, bool is_node_mirrored,
                              PoseTraits& traits) {
    std::vector<float> signs;
    signs.reserve(world_from_mesh.size());
    for (const glm::dmat4& matrix : world_from_mesh)
        signs.push_back(is_collapsed(matrix) ? 0.0f : glm::determinant(glm::dmat3{matrix}) < 0 ? -1.0f : 1.0f);
    if (!is_node_mirrored && std::ranges::min(signs) > 0) return;

    std::vector<glm::uvec3> triangles;
    triangles.reserve(mesh.triangles.size());
    for (glm::uvec3 triangle : mesh.triangles) {
        float weighted_sign = 0;
        bool has_volume = false;
        const auto add_joint = [&](u32 joint, float weight) {
            weighted_sign += weight * signs[joint];
            has_volume = has_volume || signs[joint] != 0;
        };
        for (int i = 0; i < 3; ++i) visit_joints(sets, triangle[i], signs.size(), add_joint);
        if (!has_volume && mesh.positions[triangle.x] == mesh.positions[triangle.y] &&
            mesh.positions[triangle.x] == mesh.positions[triangle.z]) {
            traits.has_hidden_nodes = true;
            continue;
        }
        const bool is_mirrored = (has_volume ? weighted_sign : signs[0]) < 0;  // unweighted vertices follow joint 0
        if (is_mirrored) std::swap(triangle.y, triangle.z);
        if (is_mirrored != is_node_mirrored) traits.has_mirrored_skins = true;
        triangles.push_back(triangle);
    }
    mesh.triangles = std::move(triangles);
}

// The local origin of a skinned mesh relative to `first_joint`, which is zero unless the mesh is far from it.
glm::dvec3 choose_skin_offset(const Mesh& mesh, const std::vector<JointSet>& sets,
                              const std::vector<glm::dmat4>& world_from_mesh, glm::dvec3 first_joint) {
    std::vector<glm::vec3> samples;
    for (size_t vertex = 0; vertex < mesh.positions.size(); vertex += mesh.positions.size() / 64 + 1)
        visit_joints(sets, vertex, world_from_mesh.size(), [&](u32 joint, float /*weight*/) {
            samples.emplace_back(glm::dvec3{world_from_mesh[joint] * glm::dvec4{mesh.positions[vertex], 1}} -
                                 first_joint);
        });
    return choose_local_origin(samples);
}

// Returns the transform of the skinned mesh, a translation to a nearby point, so that floats suffice for its positions.
glm::dmat4 apply_skin(Mesh& mesh, const RigMesh& source, const Skin& skin,
                      const std::vector<glm::dmat4>& world_from_node, bool is_node_mirrored, PoseTraits& traits) {
    const std::vector<JointSet>& sets = source.joint_sets;
    const auto compute_joint_matrices = [&](const glm::dmat4& target_from_world) {
        std::vector<glm::dmat4> matrices;
        matrices.reserve(skin.joints.size());
        for (size_t i = 0; i < skin.joints.size(); ++i)
            matrices.push_back(glm::translate(
                target_from_world * world_from_node[skin.joints[i]] * skin.joint_from_mesh[i], source.origin));
        return matrices;
    };
    const std::vector<glm::dmat4> world_from_mesh = compute_joint_matrices(glm::dmat4{1});
    const glm::dvec3 first_joint = world_from_node[skin.joints[0]][3];
    const glm::dvec3 origin = first_joint + choose_skin_offset(mesh, sets, world_from_mesh, first_joint);
    if (origin != first_joint) traits.has_local_origins = true;
    std::vector<glm::mat4> joints;
    joints.reserve(skin.joints.size());
    for (const glm::dmat4& matrix : compute_joint_matrices(glm::translate(glm::dmat4{1}, -origin)))
        joints.emplace_back(matrix);
    tbb::parallel_for(size_t{0}, mesh.positions.size(), [&](size_t vertex) {
        glm::mat4 blend{0};
        visit_joints(sets, vertex, joints.size(), [&](u32 joint, float weight) { blend += weight * joints[joint]; });
        blend = blend[3][3] > 0 ? blend / blend[3][3] : joints[0];  // blend[3][3] is the sum of the weights
        const glm::mat3 linear{blend};
        mesh.positions[vertex] = blend * glm::vec4{mesh.positions[vertex], 1};
        if (!mesh.normals.empty()) mesh.normals[vertex] = mesh.normals[vertex] * glm::inverse(linear);
        if (!mesh.tangents.empty())
            mesh.tangents[vertex] = {linear * glm::vec3{mesh.tangents[vertex]},
                                     glm::determinant(linear) < 0 ? -mesh.tangents[vertex].w : mesh.tangents[vertex].w};
    });
    update_skinned_triangles(mesh, sets, world_from_mesh, is_node_mirrored, traits);
    return glm::translate(glm::dmat4{1}, origin);
}

// The file defines only a view direction. The target, which is the orbit pivot, is at the depth of the scene's centre.
Camera make_rig_camera(const RigCamera& source, const glm::dmat4& world_from_camera, const Bounds& bounds) {
    const glm::dvec3 eye{world_from_camera[3]};
    const glm::dvec3 forward = glm::normalize(source.target ? *source.target - eye : -glm::dvec3{world_from_camera[2]});
    Camera camera{.eye = eye,
                  .up = glm::normalize(glm::dvec3{world_from_camera[1]}),
                  .fov_y_degrees = source.fov_y_degrees,
                  .near_distance = source.near_distance};
    // A camera without roll uses the world's up vector, which gives the same image and a level orbit.
    if (std::abs(glm::cross(forward, camera.up).y) < 1e-5 && camera.up.y > 0.05) camera.up = {0, 1, 0};
    double distance = std::max({glm::dot(bounds.get_center() - camera.eye, forward), 0.1 * bounds.get_radius(), 1e-9});
    if (source.orthographic_half_height > 0) {
        camera.orthographic = true;
        camera.fov_y_degrees = std::clamp(
            static_cast<float>(2 * glm::degrees(std::atan(source.orthographic_half_height / distance))), 1.0f, 120.0f);
        distance = source.orthographic_half_height / std::tan(glm::radians(0.5 * camera.fov_y_degrees));
    }
    camera.target = source.target && !camera.orthographic ? *source.target : eye + distance * forward;
    return camera;
}

}  // namespace

double Animation::get_duration() const {
    float last = 0;
    for (const Channel& channel : channels) last = std::max(last, channel.seconds.back());
    return last;
}

glm::dmat4 compose_transform(glm::dvec3 translation, glm::dquat rotation, glm::dvec3 scale) {
    return glm::scale(glm::translate(glm::dmat4{1}, translation) * glm::mat4_cast(rotation), scale);
}

Scene pose_rig(const Rig& rig, const Animation& animation, double seconds, Scene scene, PoseTraits& traits) {
    const std::vector<RigNode> nodes = animate_nodes(rig.nodes, animation, seconds);
    const std::vector<glm::dmat4> world_from_node = compute_world_transforms(nodes, rig.order);
    scene = {.images = std::move(scene.images), .materials = std::move(scene.materials)};

    const std::vector<bool> is_visible = find_visible_nodes(rig);
    static const auto empty_mesh = std::make_shared<const Mesh>();
    std::optional<u32> empty_index;
    std::vector<std::optional<u32>> rest_indices(rig.meshes.size());
    for (const RigInstance& source : rig.instances) {
        const RigMesh& mesh = rig.meshes[source.mesh];
        if (mesh.rest->triangles.empty()) continue;
        const auto add_instance = [&](std::optional<u32>& index, const std::shared_ptr<const Mesh>& shared,
                                      const glm::dmat4& world_from_object) {
            if (!index) {
                index = static_cast<u32>(scene.meshes.size());
                scene.meshes.push_back(shared);
            }
            scene.instances.push_back({source.name, *index, source.material, world_from_object});
        };
        const auto add_hidden_instance = [&] {
            add_instance(empty_index, empty_mesh, glm::dmat4{1});
            traits.has_hidden_nodes = true;
        };
        const std::vector<float>& weights = nodes[source.node].morph_weights;
        const bool skinned = source.skin >= 0 && !mesh.joint_sets.empty() && !rig.skins[source.skin].joints.empty();
        glm::dmat4 world_from_object = world_from_node[source.node] * source.node_from_object;
        if (mesh.origin != glm::dvec3{0}) {
            world_from_object = glm::translate(world_from_object, mesh.origin);
            traits.has_local_origins = true;
        }
        if (!is_visible[source.node] || (!skinned && is_collapsed(world_from_object))) {
            add_hidden_instance();
        } else if (skinned || (!mesh.targets.empty() && !weights.empty())) {
            Mesh deformed = *mesh.rest;
            apply_morphs(deformed, mesh.targets, weights);
            if (skinned)
                world_from_object = apply_skin(deformed, mesh, rig.skins[source.skin], world_from_node,
                                               glm::determinant(world_from_object) < 0, traits);
            repair_normals(deformed);
            if (deformed.triangles.empty())
                add_hidden_instance();
            else
                add_object(scene, source.name, std::move(deformed), source.material, world_from_object);
        } else {
            add_instance(rest_indices[source.mesh], mesh.rest, world_from_object);
        }
    }

    for (auto [node, light] : rig.lights) {
        if (!is_visible[node]) {
            traits.has_hidden_nodes = true;
            continue;
        }
        light.position = world_from_node[node] * glm::dvec4{light.position, 1};
        light.direction = glm::normalize(glm::dmat3{world_from_node[node]} * glm::dvec3{light.direction});
        if (std::isfinite(light.direction.x + light.position.x)) scene.lights.push_back(light);
    }
    const Bounds bounds = rig.cameras.empty() ? Bounds{} : compute_world_bounds(scene);
    for (const RigCamera& source : rig.cameras) {
        const Camera camera = make_rig_camera(source, world_from_node[source.node], bounds);
        if (glm::length(glm::cross(camera.target - camera.eye, camera.up)) > 0)
            scene.cameras.push_back({source.name, camera});
    }
    return scene;
}

Scene pose_rig(const Rig& rig, const Animation& animation, double seconds, Scene scene) {
    PoseTraits traits;
    return pose_rig(rig, animation, seconds, std::move(scene), traits);
}

}  // namespace clview::detail

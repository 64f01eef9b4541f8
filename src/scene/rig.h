// An animated scene: a node hierarchy with skins, morph targets and keyframes, as in glTF.
#pragma once

#include <optional>

#include <glm/gtc/quaternion.hpp>

#include "scene/scene.h"

namespace clview::detail {

struct RigNode {
    int parent = -1;
    glm::dvec3 translation{0};
    glm::dquat rotation{1, 0, 0, 0};
    glm::dvec3 scale{1};
    std::optional<glm::dmat4> matrix;  // overrides the TRS fields, unless a channel animates the node
    std::vector<float> morph_weights;
    bool is_visible = true;  // false hides the meshes and lights of the node and its descendants
};

// Per-vertex offsets; any of the arrays may be empty.
struct MorphTarget {
    std::vector<glm::vec3> positions;
    std::vector<glm::vec3> normals;
    std::vector<glm::vec3> tangents;
};

// Up to four joints for each vertex.
struct JointSet {
    std::vector<glm::uvec4> joints;  // indices into Skin::joints; ignored if out of range
    std::vector<glm::vec4> weights;
};

struct RigMesh {
    std::shared_ptr<const Mesh> rest;
    std::vector<MorphTarget> targets;
    std::vector<JointSet> joint_sets;
    glm::dvec3 origin{0};  // in object space; the positions of `rest` are relative to it
};

struct Skin {
    std::vector<u32> joints;  // node indices
    std::vector<glm::dmat4> joint_from_mesh;
};

struct RigInstance {
    std::string name;
    u32 node = 0;
    u32 mesh = 0;
    u32 material = 0;
    int skin = -1;  // if set, the joints replace the node's transform
    glm::dmat4 node_from_object{1};
};

struct RigLight {
    u32 node = 0;
    PunctualLight light;  // in the node's space
};

// Looks along its node's -Z.
struct RigCamera {
    std::string name;
    u32 node = 0;
    float fov_y_degrees = 40;
    double orthographic_half_height = 0;  // 0 for a perspective camera
    double near_distance = 0;             // in world units: a camera ignores the scale of its node
    std::optional<glm::dvec3> target;     // in world space; overrides the view direction of the node
};

struct Channel {
    enum class Target { translation, rotation, scale, morph_weights };
    enum class Interpolation { step, linear, cubic_spline };

    u32 node = 0;
    Target target = Target::translation;
    Interpolation interpolation = Interpolation::linear;
    std::vector<float> seconds;  // keyframe times; not empty
    std::vector<float> values;   // equally many for each keyframe; cubic: in-tangent, value, out-tangent
};

struct Animation {
    std::string name;
    std::vector<Channel> channels;

    [[nodiscard]] double get_duration() const;
};

struct Rig {
    std::vector<RigNode> nodes;
    std::vector<u32> order;  // all node indices, in topological order
    std::vector<RigMesh> meshes;
    std::vector<Skin> skins;
    std::vector<RigInstance> instances;
    std::vector<RigLight> lights;
    std::vector<RigCamera> cameras;
    std::vector<Animation> animations;
};

// Returns translation * rotation * scale.
glm::dmat4 compose_transform(glm::dvec3 translation, glm::dquat rotation, glm::dvec3 scale);

struct PoseTraits {
    bool has_hidden_nodes = false;
    bool has_mirrored_skins = false;  // joints are mirrored and their mesh's node is not, or the reverse
    bool has_local_origins = false;
};

// Replaces the meshes, instances, lights and cameras of `scene`. An empty animation gives the rest pose.
// An instance that is invisible or scaled to zero gets an empty mesh, so all poses number their instances alike.
Scene pose_rig(const Rig& rig, const Animation& animation, double seconds, Scene scene, PoseTraits& traits);
Scene pose_rig(const Rig& rig, const Animation& animation, double seconds, Scene scene);

}  // namespace clview::detail

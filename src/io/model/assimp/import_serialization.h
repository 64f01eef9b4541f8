// The cereal format in which clview-helper returns an ImportedScene.
#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include "io/model/assimp/import.h"

namespace clview::detail {

// Both processes come from the same build, so trivially copyable data is sent as its bytes.
template <typename T>
void transfer_plain(auto& archive, std::vector<T>& values) {
    static_assert(std::is_trivially_copyable_v<T>);
    cereal::size_type count = values.size();
    archive(count);
    values.resize(count);
    archive(cereal::binary_data(values.data(), count * sizeof(T)));
}

template <typename T>
void transfer_plain(auto& archive, T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    archive(cereal::binary_data(&value, sizeof value));
}

void transfer_all_plain(auto& archive, auto&... values) { (transfer_plain(archive, values), ...); }

// The structured bindings fail to compile when a struct gains a member.

template <typename Archive>
void serialize(Archive& archive, Mesh& mesh) {
    auto& [positions, normals, uvs, tangents, colors, triangles, points, lines] = mesh;
    transfer_all_plain(archive, positions, normals, uvs[0], uvs[1], tangents, colors, triangles, points, lines);
}

template <typename Archive>
void serialize(Archive& archive, JointSet& set) {
    auto& [joints, weights] = set;
    transfer_all_plain(archive, joints, weights);
}

template <typename Archive>
void serialize(Archive& archive, RigMesh& mesh) {
    archive(mesh.rest, mesh.joint_sets);  // morph targets are not read
    transfer_plain(archive, mesh.origin);
}

template <typename Archive>
void serialize(Archive& archive, RigNode& node) {
    transfer_all_plain(archive, node.parent, node.matrix, node.is_visible);  // Assimp provides only matrices
}

template <typename Archive>
void serialize(Archive& archive, Skin& skin) {
    auto& [joints, joint_from_mesh] = skin;
    transfer_all_plain(archive, joints, joint_from_mesh);
}

template <typename Archive>
void serialize(Archive& archive, RigInstance& instance) {
    auto& [name, node, mesh, material, skin, node_from_object] = instance;
    archive(name);
    transfer_all_plain(archive, node, mesh, material, skin, node_from_object);
}

template <typename Archive>
void serialize(Archive& archive, Channel& channel) {
    auto& [node, target, interpolation, seconds, values] = channel;
    archive(node, target, interpolation, seconds, values);
}

template <typename Archive>
void serialize(Archive& archive, Animation& animation) {
    archive(animation.name, animation.channels);
}

template <typename Archive>
void serialize(Archive& archive, ImportedProperty& property) {
    archive(property.text, property.numbers);
}

template <typename Archive>
void serialize(Archive& archive, ImportedTexture& texture) {
    archive(texture.size.width, texture.size.height, texture.bytes);
}

template <typename Archive>
void serialize(Archive& archive, ImportedScene& imported) {
    auto& [rig, materials, embedded_textures, warnings, has_refined_nodes, error_message] = imported;
    archive(rig.nodes, rig.order, rig.meshes, rig.skins, rig.instances, rig.animations);
    archive(materials, embedded_textures, warnings, has_refined_nodes, error_message);
}

}  // namespace clview::detail

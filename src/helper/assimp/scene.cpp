// Converts an aiScene (FBX, COLLADA, 3MF and other formats) to an ImportedScene.
#include "helper/assimp/scene.h"

#include <glm/gtc/type_ptr.hpp>

#include "core/color.h"
#include "helper/assimp/fbx_visibility.h"
#include "helper/assimp/library.h"
#include "helper/assimp/precision.h"
#include "io/limits.h"
#include "io/model/assimp/import.h"
#include "scene/normals.h"
#include "scene/polygon.h"
#include "scene/strokes.h"

namespace clview::detail {
namespace {

glm::dmat4 from_assimp(aiMatrix4x4 rows) {
    glm::mat4 columns;
    std::memcpy(glm::value_ptr(columns), &rows, sizeof(columns));
    return glm::transpose(columns);
}

// `source` has a single primitive type, because of aiProcess_SortByPType.
Mesh convert_assimp_mesh(const aiMesh& source, std::vector<glm::vec3> positions) {
    Mesh mesh{.positions = std::move(positions), .normals = convert_vectors(source.mNormals, source.mNumVertices)};
    for (size_t set = 0; set < 2; ++set)
        for (const glm::vec3 uv : convert_vectors(source.mTextureCoords[set], source.mNumVertices))
            mesh.uvs[set].emplace_back(uv.x, 1 - uv.y);
    for (const aiColor4D& color : std::span{source.mColors[0], source.HasVertexColors(0) ? source.mNumVertices : 0})
        mesh.colors.emplace_back(linear_from_srgb(color.r), linear_from_srgb(color.g), linear_from_srgb(color.b), 1);
    std::vector<u32> stroke_indices;
    for (const aiFace& face : std::span{source.mFaces, source.mNumFaces}) {
        if (face.mNumIndices >= 3)
            triangulate_polygon(mesh.positions, {face.mIndices, face.mNumIndices}, mesh.triangles);
        else
            stroke_indices.insert(stroke_indices.end(), face.mIndices, face.mIndices + face.mNumIndices);
    }
    if (source.mPrimitiveTypes == aiPrimitiveType_LINE) return make_line_mesh(mesh, stroke_indices);
    if (source.mPrimitiveTypes == aiPrimitiveType_POINT) return make_point_mesh(mesh, stroke_indices);
    repair_normals(mesh);
    return mesh;
}

std::vector<JointSet> convert_assimp_joint_sets(const aiMesh& source) {
    std::vector<JointSet> sets;
    std::vector<u32> influence_counts(source.mNumVertices);
    for (u32 bone = 0; bone < source.mNumBones; ++bone) {
        for (const aiVertexWeight& influence :
             std::span{source.mBones[bone]->mWeights, source.mBones[bone]->mNumWeights}) {
            const u32 slot = influence_counts[influence.mVertexId]++;
            if (slot / 4 == sets.size())
                sets.push_back({std::vector<glm::uvec4>(influence_counts.size()),
                                std::vector<glm::vec4>(influence_counts.size())});
            sets[slot / 4].joints[influence.mVertexId][static_cast<int>(slot % 4)] = bone;
            sets[slot / 4].weights[influence.mVertexId][static_cast<int>(slot % 4)] = influence.mWeight;
        }
    }
    return sets;
}

// Assimp converts most formats to Y-up itself.
bool is_imported_z_up(const aiScene& scene, const fs::path& path) {
    i32 axis = 1;
    if (scene.mMetaData != nullptr) scene.mMetaData->Get("UpAxis", axis);
    return axis == 2 || get_lower_extension(path) == ".3mf" || get_lower_extension(path) == ".amf";
}

ImportedProperty convert_assimp_property(const aiMaterial& material, const aiMaterialProperty& property) {
    const char* const key = property.mKey.C_Str();
    if (property.mType == aiPTI_String) {
        aiString text;
        get_assimp_library().get_material_string(&material, key, property.mSemantic, property.mIndex, &text);
        return {.text = text.C_Str()};
    }
    std::array<float, 8> numbers{};
    unsigned count = numbers.size();
    if (get_assimp_library().get_material_floats(&material, key, property.mSemantic, property.mIndex, numbers.data(),
                                                 &count) != AI_SUCCESS)
        count = 0;
    return {.numbers = {numbers.begin(), numbers.begin() + count}};
}

ImportedTexture convert_assimp_texture(const aiTexture& texture) {
    const size_t bytes = texture.mHeight == 0 ? texture.mWidth : sizeof(aiTexel) * texture.mWidth * texture.mHeight;
    return {{static_cast<int>(texture.mWidth), static_cast<int>(texture.mHeight)},
            {reinterpret_cast<const char*>(texture.pcData), bytes}};
}

class AssimpSceneReader {
public:
    // `origin` was subtracted from the vertices before the import.
    AssimpSceneReader(const aiScene& scene, glm::dvec3 origin, ImportResiduals residuals)
        : scene_{scene}, origin_{origin}, residuals_{std::move(residuals)} {}

    ImportedScene read_scene(const fs::path& path) && {
        is_fbx_ = get_lower_extension(path) == ".fbx";
        imported_.has_refined_nodes = !residuals_.translations.empty();
        add_node({.matrix = is_imported_z_up(scene_, path) ? y_up_from_z_up : glm::dmat4{1}});
        visit_node(*scene_.mRootNode, 0, 0);
        for (const aiMesh* mesh : std::span{scene_.mMeshes, scene_.mNumMeshes}) add_mesh(*mesh);
        for (const aiAnimation* animation : std::span{scene_.mAnimations, scene_.mNumAnimations})
            add_animation(*animation);
        // These formats define no physical unit for lights, and Assimp's camera conventions differ between them.
        if (scene_.HasLights()) imported_.warnings.emplace_back("Lights are not supported for this format.");
        if (scene_.HasCameras()) imported_.warnings.emplace_back("Cameras are not supported for this format.");
        check_limit(rig_.instances.size(), max_instances, "instance count");
        return std::move(imported_);
    }

private:
    u32 add_node(RigNode node) {
        rig_.order.push_back(static_cast<u32>(rig_.nodes.size()));
        rig_.nodes.push_back(std::move(node));
        return rig_.order.back();
    }

    void visit_node(const aiNode& source, u32 parent, size_t depth) {
        check_limit(depth, max_node_depth, "node depth");
        glm::dmat4 matrix = from_assimp(source.mTransformation);
        if (const auto residual = residuals_.translations.find(&source); residual != residuals_.translations.end())
            matrix[3] += glm::dvec4{residual->second, 0};
        const u32 node = add_node({.parent = static_cast<int>(parent),
                                   .matrix = matrix,
                                   .is_visible = !is_fbx_ || is_fbx_node_visible(source)});
        node_indices_.emplace(source.mName.C_Str(), node);
        for (const u32 mesh : std::span{source.mMeshes, source.mNumMeshes})
            rig_.instances.push_back(
                {source.mName.C_Str(), node, mesh, get_material_index(*scene_.mMeshes[mesh]), static_cast<int>(mesh)});
        for (const aiNode* child : std::span{source.mChildren, source.mNumChildren})
            visit_node(*child, node, depth + 1);
    }

    u32 get_material_index(const aiMesh& mesh) {
        const auto [entry, is_new] = material_indices_.try_emplace(mesh.mMaterialIndex, imported_.materials.size());
        if (is_new) add_material(*scene_.mMaterials[mesh.mMaterialIndex]);
        return entry->second;
    }

    void add_material(const aiMaterial& source) {
        ImportedMaterial& material = imported_.materials.emplace_back();
        for (const aiMaterialProperty* property : std::span{source.mProperties, source.mNumProperties}) {
            const ImportedProperty& value =
                material[make_property_key(property->mKey.C_Str(), property->mSemantic, property->mIndex)] =
                    convert_assimp_property(source, *property);
            if (value.text.empty() || property->mKey != aiString{_AI_MATKEY_TEXTURE_BASE}) continue;
            if (const aiTexture* const embedded = scene_.GetEmbeddedTexture(value.text.c_str()))
                imported_.embedded_textures[value.text] = convert_assimp_texture(*embedded);
        }
    }

    // Adds the mesh and a skin with the same index, which is empty if the mesh has no bones.
    void add_mesh(const aiMesh& source) {
        RigMesh& mesh = rig_.meshes.emplace_back(RigMesh{.origin = origin_});
        std::vector<glm::vec3> positions = convert_vectors(source.mVertices, source.mNumVertices);
        const PositionResiduals& residuals = residuals_.positions[&source];
        const bool has_faces =
            source.mPrimitiveTypes != aiPrimitiveType_LINE && source.mPrimitiveTypes != aiPrimitiveType_POINT;
        if (!residuals.empty() || !has_faces || source.HasBones())
            mesh.origin += recenter_positions(positions, residuals);
        mesh.rest = std::make_shared<const Mesh>(convert_assimp_mesh(source, std::move(positions)));
        if (has_faces) mesh.joint_sets = convert_assimp_joint_sets(source);
        Skin& skin = rig_.skins.emplace_back();
        for (const aiBone* bone : std::span{source.mBones, source.mNumBones}) {
            skin.joints.push_back(node_indices_[bone->mName.C_Str()]);
            skin.joint_from_mesh.push_back(from_assimp(bone->mOffsetMatrix));
        }
        if (source.mNumAnimMeshes > 0)
            imported_.warnings.emplace_back("Morph targets are not supported for this format.");
    }

    void add_animation(const aiAnimation& source) {
        const double ticks_per_second = source.mTicksPerSecond > 0 ? source.mTicksPerSecond : 25;
        Animation animation{source.mName.length > 0 ? source.mName.C_Str()
                                                    : fmt::format("animation {}", rig_.animations.size())};
        for (const aiNodeAnim* track : std::span{source.mChannels, source.mNumChannels}) {
            const auto node = node_indices_.find(track->mNodeName.C_Str());
            if (node == node_indices_.end()) continue;
            const auto add_channel = [&](Channel::Target target, const auto* keys, size_t count) {
                Channel channel{.node = node->second, .target = target};
                for (const auto& key : std::span{keys, count}) {
                    channel.seconds.push_back(static_cast<float>(key.mTime / ticks_per_second));
                    channel.values.insert(channel.values.end(), {key.mValue.x, key.mValue.y, key.mValue.z});
                    if constexpr (requires { key.mValue.w; }) channel.values.push_back(key.mValue.w);
                }
                if (count > 0) animation.channels.push_back(std::move(channel));
            };
            add_channel(Channel::Target::translation, track->mPositionKeys, track->mNumPositionKeys);
            add_channel(Channel::Target::rotation, track->mRotationKeys, track->mNumRotationKeys);
            add_channel(Channel::Target::scale, track->mScalingKeys, track->mNumScalingKeys);
        }
        if (animation.get_duration() > 0) rig_.animations.push_back(std::move(animation));
    }

    const aiScene& scene_;
    glm::dvec3 origin_;
    ImportResiduals residuals_;
    bool is_fbx_ = false;
    ImportedScene imported_;
    Rig& rig_ = imported_.rig;
    std::map<std::string, u32> node_indices_;
    std::map<u32, u32> material_indices_;
};

}  // namespace

ImportedScene import_with_assimp(const fs::path& path) {
    const std::string extension = get_lower_extension(path);
    std::string bytes = extension == ".fbx" || extension == ".dxf" ? read_file(path) : std::string{};
    const glm::dvec3 origin = extension == ".dxf" ? recenter_dxf(bytes) : glm::dvec3{0};
    const bool is_rewritten = origin != glm::dvec3{0} || (extension == ".fbx" && expose_fbx_visibility(bytes));
    const aiScene* const scene = is_rewritten ? import_from_memory(bytes, path) : import_from_file(path);
    if (scene == nullptr || scene->mRootNode == nullptr) {
        const std::string cause = get_assimp_library().get_error_string();
        throw Error{cause.empty() ? "Assimp returned no root node." : cause};
    }
    return AssimpSceneReader{*scene, origin,
                             origin == glm::dvec3{0} ? recover_residuals(*scene, path) : ImportResiduals{}}
        .read_scene(path);
}

}  // namespace clview::detail

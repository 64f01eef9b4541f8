#include "helper/assimp/precision.h"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <limits>
#include <optional>
#include <ranges>
#include <set>
#include <span>

#include <fmt/core.h>

#include "helper/assimp/fbx_coordinates.h"
#include "helper/assimp/library.h"
#include "helper/assimp/zip_archive.h"
#include "io/scanner.h"

namespace clview::detail {
namespace {

// A numeric token of a text file, and its replacement value.
struct NumberToken {
    std::string_view text;
    double value = 0;
};

// `tokens` point into `text`, in ascending order.
std::string replace_numbers(std::string_view text, const std::vector<NumberToken>& tokens) {
    std::string result;
    const char* copied_end = text.data();
    for (const NumberToken& token : tokens) {
        result.append(copied_end, token.text.data());
        result += fmt::format("{:.7f}", token.value);
        copied_end = token.text.data() + token.text.size();
    }
    result.append(copied_end, text.data() + text.size());
    return result;
}

// Which numbers of a file are replaced by their remainder.
struct Reduction {
    double modulus = 1;
    double min_value = min_far_coordinate;
    double min_integer = std::numeric_limits<double>::infinity();  // in text; integers may be indices or counts

    // A remainder of 0 becomes `modulus`, because Assimp omits the node of an FBX translation or pivot that is zero.
    [[nodiscard]] double reduce_value(double value) const {
        if (std::abs(value) < min_value) return value;
        const double remainder = std::fmod(value, modulus);
        return remainder == 0 ? modulus : remainder;
    }
};

// A leading sign is not part of the token, and is preserved.
std::string reduce_large_numbers(std::string_view text, const Reduction& reduction) {
    const auto is_word_character = [](unsigned char character) {
        return std::isalnum(character) != 0 || character == '_' || character == '.';
    };
    std::vector<NumberToken> tokens;
    for (size_t i = 0; i < text.size(); ++i) {
        if (text[i] < '0' || text[i] > '9' || (i > 0 && is_word_character(text[i - 1]))) continue;
        Scanner scanner{text.substr(i)};
        double value = 0;
        if (!scanner.read_adjacent_number(value)) continue;
        const std::string_view token{text.data() + i, scanner.get_cursor()};
        if (value >= (token.contains('.') ? reduction.min_value : reduction.min_integer) && std::isfinite(value))
            tokens.push_back({token, reduction.reduce_value(value)});
        i += token.size() - 1;
    }
    return replace_numbers(text, tokens);
}

// The contents of `path` with `reduction` applied. Null if the file is malformed or in another binary format.
std::optional<std::string> read_reduced_file(const fs::path& path, const Reduction& reduction) {
    const std::string bytes = read_file(path);
    if (is_binary_fbx(bytes))
        return transform_fbx_coordinates(bytes, [&](double value) { return reduction.reduce_value(value); });
    if (bytes.starts_with("PK"))
        return transform_zip_entries(bytes, [&](const fs::path& name, std::string& contents) {
            if (get_lower_extension(name) == ".model" || get_lower_extension(name) == ".dae")
                contents = reduce_large_numbers(contents, reduction);
        });
    if (bytes.contains('\0')) return std::nullopt;
    return reduce_large_numbers(bytes, reduction);
}

// `reduced` is congruent to the exact value, unless Assimp has scaled or rotated it; then the residual is taken as 0.
glm::dvec3 compute_residual(glm::dvec3 rounded, glm::dvec3 reduced, double modulus) {
    glm::dvec3 residual{0};
    for (int axis = 0; axis < 3; ++axis)
        if (const double difference = std::remainder(reduced[axis] - rounded[axis], modulus);
            std::abs(difference) <= modulus / 128)
            residual[axis] = difference;
    return residual;
}

// In breadth-first order.
std::vector<const aiNode*> list_nodes(const aiScene& scene) {
    std::vector<const aiNode*> nodes{scene.mRootNode};
    for (size_t i = 0; i < nodes.size(); ++i)
        nodes.append_range(std::span{nodes[i]->mChildren, nodes[i]->mNumChildren});
    return nodes;
}

glm::vec3 get_translation(const aiNode& node) {
    return {node.mTransformation.a4, node.mTransformation.b4, node.mTransformation.c4};
}

// Assimp pairs an FBX pivot or geometric translation with a node that negates it, which would inflate the spread.
bool is_fbx_inverse_node(const aiNode& node) {
    const std::string_view name = node.mName.C_Str();
    return name.contains("$AssimpFbx$") && name.ends_with("Inverse");
}

double get_largest_magnitude(glm::dvec3 vector) {
    return std::max({std::abs(vector.x), std::abs(vector.y), std::abs(vector.z)});
}

bool is_survey_coordinate(glm::vec3 position) { return get_largest_magnitude(position) >= min_survey_coordinate; }

}  // namespace

glm::dvec3 recenter_dxf(std::string& text) {
    static const std::set<std::string_view> imported_entities{"3DFACE", "3DLINE", "INSERT", "LINE", "VERTEX"};
    std::vector<NumberToken> tokens;
    std::vector<int> axes;
    std::vector<glm::vec3> first_points;
    std::string_view section;
    std::string_view entity;
    // A group is a line with a code and a line with a value. Codes 10 to 13 are X, and 20 to 23 are Y.
    for (Scanner scanner{text}; !scanner.is_at_end(); scanner.skip_line()) {
        int code = 0;
        if (!scanner.read_number(code)) continue;
        scanner.skip_line();
        const std::string_view value = scanner.read_rest_of_line();
        if (code == 0) entity = value;
        if (code == 2 && entity == "SECTION") section = value;
        NumberToken token{value};
        if (code < 10 || code > 23 || code % 10 > 3 || section != "ENTITIES" || !imported_entities.contains(entity) ||
            !Scanner{value}.read_number(token.value))
            continue;
        tokens.push_back(token);
        axes.push_back(code / 10 - 1);
        if (code == 10) first_points.emplace_back(token.value, 0, 0);
        if (code == 20 && !first_points.empty()) first_points.back().y = static_cast<float>(token.value);
    }
    std::erase(first_points, glm::vec3{0});  // the face records of a polyface mesh
    const glm::dvec3 origin = choose_local_origin(first_points);
    if (origin == glm::dvec3{0}) return origin;
    for (size_t i = 0; i < tokens.size(); ++i) tokens[i].value -= origin[axes[i]];
    text = replace_numbers(text, tokens);
    return origin;
}

ImportResiduals recover_residuals(const aiScene& scene, const fs::path& path) {
    static const std::set<std::string> extensions{".3mf", ".ac",  ".amf", ".ase", ".dae", ".dxf",
                                                  ".fbx", ".ifc", ".off", ".x",   ".x3d", ".zae"};
    if (!extensions.contains(get_lower_extension(path))) return {};

    double magnitude = 0;
    std::vector<u32> far_meshes;
    for (u32 i = 0; i < scene.mNumMeshes; ++i) {
        const aiMesh& mesh = *scene.mMeshes[i];
        const glm::dvec3 origin = choose_local_origin(convert_vectors(mesh.mVertices, mesh.mNumVertices));
        if (origin != glm::dvec3{0}) far_meshes.push_back(i);
        magnitude = std::max(magnitude, get_largest_magnitude(origin));
    }
    const std::vector<const aiNode*> nodes = list_nodes(scene);
    std::vector<glm::vec3> far_translations;
    for (const aiNode* node : nodes)
        if (is_survey_coordinate(get_translation(*node)) && !is_fbx_inverse_node(*node))
            far_translations.push_back(get_translation(*node));
    const double node_magnitude = get_largest_magnitude(choose_local_origin(far_translations));
    magnitude = std::max(magnitude, node_magnitude);
    // IFC's importer constructs solids from the numbers, so only the placements of nodes may be reduced.
    const bool is_ifc = get_lower_extension(path) == ".ifc";
    if (magnitude == 0 || (is_ifc && !far_meshes.empty())) return {};

    const double modulus = std::exp2(std::max(std::ilogb(magnitude) - 13, 0));  // 1024 units in the last place
    Reduction reduction{.modulus = modulus};
    if (is_ifc) reduction.min_value = magnitude / 64;
    // 3MF's default unit is the millimetre, and a float holds integers only up to 2^24.
    if (get_lower_extension(path) == ".3mf") reduction.min_integer = 0x1p24;
    const std::optional<std::string> bytes = read_reduced_file(path, reduction);
    const aiScene* const reduced = bytes ? import_from_memory(*bytes, path) : nullptr;
    if (reduced == nullptr || reduced->mRootNode == nullptr || reduced->mNumMeshes != scene.mNumMeshes) return {};

    ImportResiduals residuals;
    for (const u32 index : far_meshes) {
        const aiMesh& mesh = *scene.mMeshes[index];
        if (reduced->mMeshes[index]->mNumVertices != mesh.mNumVertices) continue;
        const std::vector<glm::vec3> high = convert_vectors(mesh.mVertices, mesh.mNumVertices);
        const std::vector<glm::vec3> low = convert_vectors(reduced->mMeshes[index]->mVertices, mesh.mNumVertices);
        for (size_t i = 0; i < high.size(); ++i)
            record_residual(residuals.positions[&mesh], i,
                            glm::dvec3{high[i]} + compute_residual(high[i], low[i], modulus), high[i]);
    }
    const std::vector<const aiNode*> reduced_nodes = list_nodes(*reduced);
    if (node_magnitude == 0 || reduced_nodes.size() != nodes.size()) return residuals;
    for (const auto& [node, reduced_node] : std::views::zip(nodes, reduced_nodes))
        if (const glm::dvec3 residual =
                compute_residual(get_translation(*node), get_translation(*reduced_node), modulus);
            residual != glm::dvec3{0})
            residuals.translations[node] = residual;
    return residuals;
}

}  // namespace clview::detail

#include "user_kernel/parse/octree.h"

#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>
#include <mutex>

#include <fmt/core.h>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "core/hash.h"
#include "io/limits.h"
#include "io/model/vox_file.h"

namespace clview::detail {
namespace {

constexpr u32 octree_root = 8;
constexpr u32 octree_solid = 1U << 31U;

u32 encode_solid_voxel(glm::uvec3 color) { return octree_solid | color.r | color.g << 8U | color.b << 16U; }

std::vector<u32> make_empty_octree(u32 depth) {
    std::vector<u32> words(octree_root + 8);
    words[0] = depth;
    return words;
}

u32 add_octree_node(std::vector<u32>& words) {
    words.resize(words.size() + 8);
    return static_cast<u32>(words.size() - 8);
}

// A height field with an upright torus. Subdivision stops at cubes that the surface cannot intersect.
class TerrainGenerator {
public:
    static constexpr int depth = 10;
    static constexpr int side = 1 << depth;

    std::vector<u32> build_octree() && {
        for (int z = 0; z < side; ++z)
            for (int x = 0; x < side; ++x) heights_.push_back(compute_height(glm::vec2{x, z} / float{side}));
        fill_node(octree_root, glm::ivec3{0}, side / 2);
        return std::move(words_);
    }

private:
    static constexpr float sea_level = 150;
    static constexpr float max_slope = 3;  // of the height field

    static float compute_height(glm::vec2 position) {
        float height = 180;
        float amplitude = 90;
        position *= 7;
        for (int octave = 0; octave < 5; ++octave, amplitude *= 0.42F) {
            height += amplitude * std::sin(position.x + 1) * std::cos(position.y);
            position = {1.6F * position.x - 1.2F * position.y, 1.2F * position.x + 1.6F * position.y};
        }
        return std::max(height, sea_level);
    }

    static float compute_ring_distance(glm::ivec3 voxel) {
        const glm::vec3 p = voxel - glm::ivec3{512, 330, 512};
        return glm::length(glm::vec2{glm::length(glm::vec2{p}) - 230, p.z}) - 36;
    }

    [[nodiscard]] float get_ground_height(glm::ivec3 voxel) const {
        return heights_[static_cast<size_t>(voxel.z) * side + voxel.x];
    }

    [[nodiscard]] glm::uvec3 compute_color(glm::ivec3 voxel) const {
        if (compute_ring_distance(voxel) < 0)
            return (voxel.x / 32 + voxel.y / 32) % 2 == 0 ? glm::uvec3{225, 95, 50} : glm::uvec3{240, 225, 200};
        if (voxel.y < get_ground_height(voxel) - 6) return {115, 90, 70};
        if (get_ground_height(voxel) <= sea_level) return {50, 115, 170};
        return glm::mix(glm::vec3{90, 150, 65}, glm::vec3{215, 205, 185},
                        glm::smoothstep(170.0F, 300.0F, get_ground_height(voxel)));
    }

    // NOLINTNEXTLINE(misc-no-recursion): bounded by the tree depth
    void fill_node(u32 node, glm::ivec3 origin, int child_side) {
        for (int octant = 0; octant < 8; ++octant) {
            const glm::ivec3 child = origin + child_side * glm::ivec3{octant % 2, octant / 2 % 2, octant / 4};
            const glm::ivec3 center = child + child_side / 2;
            const float distance =
                std::min((center.y - get_ground_height(center)) / max_slope, compute_ring_distance(center));
            if (child_side == 1 || std::abs(distance) > 0.87F * child_side) {
                words_[node + octant] = distance < 0 ? encode_solid_voxel(compute_color(center)) : 0;
                continue;
            }
            const u32 child_node = add_octree_node(words_);
            fill_node(child_node, child, child_side / 2);
            const bool is_uniform = std::all_of(words_.begin() + child_node, words_.begin() + child_node + 8,
                                                [&](u32 word) { return word == words_[child_node]; });
            words_[node + octant] = is_uniform ? words_[child_node] : child_node;
            if (is_uniform) words_.resize(child_node);
        }
    }

    std::vector<float> heights_;
    std::vector<u32> words_ = make_empty_octree(depth);
};

std::vector<u32> build_octree_from_vox(const VoxFile& file) {
    std::vector<std::pair<glm::ivec3, u32>> voxels;
    glm::dvec3 low{INT_MAX};
    glm::dvec3 high{INT_MIN};
    for (const VoxInstance& instance : file.instances) {
        check_limit(voxels.size() + file.models[instance.model].voxels.size(), 100'000'000, "voxel count");
        for (const glm::u8vec4 voxel : file.models[instance.model].voxels) {
            const glm::dvec3 position = glm::floor(instance.world_from_model * glm::dvec4{glm::dvec3{voxel} + 0.5, 1});
            low = glm::min(low, position);
            high = glm::max(high, position);
            voxels.emplace_back(glm::clamp(position, -1e9, 1e9), encode_solid_voxel(file.palette[voxel.w]));
        }
    }
    if (voxels.empty()) throw Error{"the voxel count is 0."};
    const glm::dvec3 extent = high - low + 1.0;
    const auto max_extent = static_cast<u64>(std::max({extent.x, extent.y, extent.z, 2.0}));
    check_limit(max_extent, 65536, "the largest dimension in voxels");
    const auto depth = static_cast<int>(std::bit_width(max_extent - 1));
    const glm::ivec3 shift = glm::floor((std::ldexp(1, depth) - extent) / 2.0) - low;

    std::vector<u32> words = make_empty_octree(depth);
    for (const auto& [position, word] : voxels) {
        u32 node = octree_root;
        for (int level = depth - 1; level >= 0; --level) {
            const glm::ivec3 bit = (position + shift) >> level & 1;
            const u32 slot = node + bit.x + 2 * bit.y + 4 * bit.z;
            node = level == 0 ? word : words[slot] != 0 ? words[slot] : add_octree_node(words);
            words[slot] = node;
        }
    }
    return words;
}

}  // namespace

std::shared_ptr<const ArrayData> load_octree(const fs::path& vox_file) {
    static std::mutex mutex;
    static std::string cached_hash;
    static std::shared_ptr<const ArrayData> cached_octree;
    const std::string bytes = vox_file.empty() ? "" : read_file(vox_file);
    const std::string hash = vox_file.empty() ? "landscape" : compute_content_hash(bytes);
    const std::scoped_lock lock{mutex};
    if (hash == cached_hash) return cached_octree;
    try {
        const std::vector<u32> words =
            vox_file.empty() ? TerrainGenerator{}.build_octree() : build_octree_from_vox(parse_vox(bytes));
        cached_octree = std::make_shared<ArrayData>(ArrayData{
            words.size(), {words.size()}, {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(u32)}});
    } catch (const Error& error) {
        throw Error{fmt::format("Cannot open {}: {}", vox_file.string(), error.what())};
    }
    cached_hash = hash;
    return cached_octree;
}

}  // namespace clview::detail

// The binary BVH that is built and optimized before it is collapsed into a wide one.
#pragma once

#include <array>
#include <memory>

#include "accel/box.h"
#include "accel/bvh.h"

namespace clview::detail {

inline constexpr size_t max_leaf_triangles = SIMD_LEAF_SIZE;

struct BinaryNode {
    Box box;
    BinaryNode* parent = nullptr;
    union {
        std::array<BinaryNode*, 2> children;
        std::array<u32, max_leaf_triangles> triangles;
    };
    u8 triangle_count = 0;  // 0 in an inner node
    // Set by plan_widening(). Entry n is how many of n + 2 slots of a wide node go to the first child; 0 if fewer slots
    // are cheaper.
    std::array<u8, 7> first_child_slots{};

    [[nodiscard]] bool is_leaf() const { return triangle_count > 0; }
};

struct BinaryTree {
    BinaryNode* root = nullptr;      // null if there are no triangles
    size_t triangle_references = 0;  // an upper bound
    std::shared_ptr<void> memory;
};

BinaryTree build_binary_tree(const BvhInput& input, BvhQuality quality);

// Reinserts subtrees at the positions that minimize the SAH cost.
void reinsert_subtrees(BinaryTree& tree, const BvhInput& input);

}  // namespace clview::detail

// Collapses a binary BVH into the wide BVH of minimum SAH cost (Ylitie, Karras and Laine 2017, "Efficient Incoherent
// Ray Traversal on GPUs Through Compressed Wide BVHs").
#pragma once

#include "accel/binary_tree.h"

namespace clview::detail {

// Costs are relative to that of visiting a node.
struct WideningCosts {
    int width = 4;  // up to 8
    float leaf = 0;
    float triangle = 0;
};

struct WideChild {
    const BinaryNode* node = nullptr;
    std::array<u32, max_leaf_triangles> triangles{};
    u32 triangle_count = 0;  // 0 if the child is a wide node itself
};

struct WideChildren {
    std::array<WideChild, 8> slots;
    size_t count = 0;
};

// Stores the optimal collapse in each BinaryNode::first_child_slots.
void plan_widening(BinaryTree& tree, const WideningCosts& costs);

// Returns the children of the wide node that replaces `node`, sorted by decreasing area, since shadow rays visit them
// in order.
WideChildren collect_wide_children(const BinaryNode& node, int width);

}  // namespace clview::detail

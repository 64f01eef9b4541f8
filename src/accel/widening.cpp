#include "accel/widening.h"

#include <algorithm>

#include <tbb/parallel_invoke.h>

namespace clview::detail {
namespace {

// Set in first_child_slots[0] of an inner node that collapses to a leaf when it has one slot.
constexpr u8 collapse_to_leaf_flag = 0x80;

struct SubtreeCosts {
    std::array<float, 8> cost_by_slot_count{};  // for at most 1, 2, ... slots of the wide parent
    u32 triangle_count = 0;
};

SubtreeCosts plan_subtree(BinaryNode& node, const WideningCosts& costs, int depth) {
    SubtreeCosts subtree;
    const float area = node.box.get_half_area();
    const auto compute_leaf_cost = [&] {
        return area * (costs.leaf + costs.triangle * static_cast<float>(subtree.triangle_count));
    };
    if (node.is_leaf()) {
        subtree.triangle_count = node.triangle_count;
        subtree.cost_by_slot_count.fill(compute_leaf_cost());
        return subtree;
    }
    std::array<SubtreeCosts, 2> child_costs;
    const auto plan_child = [&](int i) { child_costs[i] = plan_subtree(*node.children[i], costs, depth + 1); };
    if (depth < 8) {
        tbb::parallel_invoke([&] { plan_child(0); }, [&] { plan_child(1); });
    } else {
        plan_child(0);
        plan_child(1);
    }
    subtree.triangle_count = child_costs[0].triangle_count + child_costs[1].triangle_count;

    for (int slots = 2; slots <= costs.width; ++slots) {
        float& min_cost = subtree.cost_by_slot_count[slots - 1];
        for (int first = 1; first < slots; ++first) {
            const float cost =
                child_costs[0].cost_by_slot_count[first - 1] + child_costs[1].cost_by_slot_count[slots - first - 1];
            if (first > 1 && cost >= min_cost) continue;
            min_cost = cost;
            node.first_child_slots[slots - 2] = static_cast<u8>(first);
        }
    }
    subtree.cost_by_slot_count[0] = area + subtree.cost_by_slot_count[costs.width - 1];
    const bool collapse_to_leaf =
        subtree.triangle_count <= max_leaf_triangles && compute_leaf_cost() <= subtree.cost_by_slot_count[0];
    if (collapse_to_leaf) subtree.cost_by_slot_count[0] = compute_leaf_cost();
    for (int slots = 2; slots < costs.width; ++slots) {
        if (subtree.cost_by_slot_count[slots - 1] < subtree.cost_by_slot_count[slots - 2]) continue;
        subtree.cost_by_slot_count[slots - 1] = subtree.cost_by_slot_count[slots - 2];
        node.first_child_slots[slots - 2] = 0;
    }
    if (collapse_to_leaf) node.first_child_slots[0] |= collapse_to_leaf_flag;
    return subtree;
}

// Removes the duplicate triangle references that spatial splits create.
void gather_triangles(const BinaryNode& node, WideChild& child) {
    if (!node.is_leaf()) {
        for (const BinaryNode* descendant : node.children) gather_triangles(*descendant, child);
        return;
    }
    for (const u32 triangle : std::span{node.triangles}.first(node.triangle_count))
        if (std::count(child.triangles.begin(), child.triangles.begin() + child.triangle_count, triangle) == 0)
            child.triangles[child.triangle_count++] = triangle;
}

void fill_slots(const BinaryNode& node, int slots, WideChildren& children) {
    if (node.is_leaf() || slots == 1) {
        WideChild& child = children.slots[children.count++];
        child.node = &node;
        if (node.is_leaf() || (node.first_child_slots[0] & collapse_to_leaf_flag) != 0) gather_triangles(node, child);
    } else if (const int first = node.first_child_slots[slots - 2] & ~collapse_to_leaf_flag; first == 0) {
        fill_slots(node, slots - 1, children);
    } else {
        fill_slots(*node.children[0], first, children);
        fill_slots(*node.children[1], slots - first, children);
    }
}

}  // namespace

void plan_widening(BinaryTree& tree, const WideningCosts& costs) {
    if (tree.root != nullptr) plan_subtree(*tree.root, costs, 0);
}

WideChildren collect_wide_children(const BinaryNode& node, int width) {
    WideChildren children;
    fill_slots(node, width, children);
    std::ranges::stable_sort(std::span{children.slots}.first(children.count), std::greater{},
                             [](const WideChild& child) { return child.node->box.get_half_area(); });
    return children;
}

}  // namespace clview::detail

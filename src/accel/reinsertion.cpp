// Meister and Bittner 2018, "Parallel Reinsertion for Bounding Volume Hierarchy Optimization".
#include <algorithm>
#include <unordered_set>

#include <tbb/parallel_for.h>

#include "accel/binary_tree.h"

namespace clview::detail {
namespace {

struct Reinsertion {
    BinaryNode* node = nullptr;
    BinaryNode* new_sibling = nullptr;
    float gain = 0;  // in surface area
};

BinaryNode*& get_parent_link(const BinaryNode* node) {
    return node->parent->children[node->parent->children[0] == node ? 0 : 1];
}
BinaryNode* get_sibling(const BinaryNode* node) {
    return node->parent->children[node->parent->children[0] == node ? 1 : 0];
}

// Searches the subtree of `new_sibling`. `gain` is the surface area saved so far, excluding the cost of the new parent.
void search_insertion_points(BinaryNode* new_sibling, float gain, Reinsertion& best) {
    if (gain - best.node->box.get_half_area() <= best.gain) return;
    gain -= new_sibling->box.merge(best.node->box).get_half_area();
    if (gain > best.gain) best = {best.node, new_sibling, gain};
    if (new_sibling->is_leaf()) return;
    for (BinaryNode* child : new_sibling->children)
        search_insertion_points(child, gain + new_sibling->box.get_half_area(), best);
}

Reinsertion find_best_reinsertion(BinaryNode* node) {
    Reinsertion best{node};
    float gain = node->parent->box.get_half_area();
    Box box_without_node = get_sibling(node)->box;
    search_insertion_points(get_sibling(node), gain, best);
    for (const BinaryNode* ancestor = node->parent; ancestor->parent != nullptr; ancestor = ancestor->parent) {
        search_insertion_points(get_sibling(ancestor), gain, best);
        box_without_node = box_without_node.merge(get_sibling(ancestor)->box);
        gain += ancestor->parent->box.get_half_area() - box_without_node.get_half_area();
    }
    return best;
}

void refit_ancestors(BinaryNode* node) {
    for (; node != nullptr; node = node->parent) node->box = node->children[0]->box.merge(node->children[1]->box);
}

bool is_descendant(const BinaryNode* node, const BinaryNode* ancestor) {
    while (node != nullptr && node != ancestor) node = node->parent;
    return node != nullptr;
}

// The node's parent is reused as the parent of the node and its new sibling.
void apply_reinsertion(const Reinsertion& reinsertion) {
    BinaryNode* parent = reinsertion.node->parent;
    BinaryNode* old_sibling = get_sibling(reinsertion.node);
    get_parent_link(parent) = old_sibling;
    old_sibling->parent = parent->parent;
    get_parent_link(reinsertion.new_sibling) = parent;
    parent->parent = reinsertion.new_sibling->parent;
    parent->children = {reinsertion.node, reinsertion.new_sibling};
    reinsertion.new_sibling->parent = parent;
    refit_ancestors(parent);
    refit_ancestors(old_sibling->parent);
}

// Large nodes contribute most to the SAH cost, and a top-down build is least accurate for them.
std::vector<Reinsertion> select_largest_nodes(const BinaryTree& tree) {
    std::vector<Reinsertion> reinsertions;
    std::vector<BinaryNode*> stack{tree.root};
    while (!stack.empty()) {
        BinaryNode* node = stack.back();
        stack.pop_back();
        if (node != tree.root && node->parent != tree.root)
            reinsertions.push_back({node, nullptr, node->box.get_half_area()});
        if (!node->is_leaf()) stack.append_range(node->children);
    }
    const size_t kept_count = std::min(reinsertions.size(), 2000 + reinsertions.size() / 20);
    std::ranges::nth_element(reinsertions, reinsertions.begin() + static_cast<std::ptrdiff_t>(kept_count),
                             std::greater{}, &Reinsertion::gain);
    reinsertions.resize(kept_count);
    return reinsertions;
}

}  // namespace

void reinsert_subtrees(BinaryTree& tree, const BvhInput& input) {
    if (tree.root == nullptr) return;
    std::vector<Reinsertion> reinsertions = select_largest_nodes(tree);
    const auto is_movable = [&](const BinaryNode* node) { return node->parent != tree.root; };
    for (int iteration = 0; iteration < 8; ++iteration) {
        tbb::parallel_for(size_t{0}, reinsertions.size(), [&](size_t i) {
            input.handle_pause_and_stop();
            reinsertions[i] = is_movable(reinsertions[i].node) ? find_best_reinsertion(reinsertions[i].node)
                                                               : Reinsertion{reinsertions[i].node};
        });
        std::ranges::sort(reinsertions, std::greater{}, &Reinsertion::gain);
        std::unordered_set<const BinaryNode*> modified_nodes;
        for (const Reinsertion& reinsertion : reinsertions) {
            if (reinsertion.new_sibling == nullptr) break;
            const std::array<const BinaryNode*, 5> affected_nodes{
                reinsertion.node, reinsertion.node->parent, get_sibling(reinsertion.node), reinsertion.new_sibling,
                reinsertion.new_sibling->parent};
            if (std::ranges::any_of(affected_nodes,
                                    [&](const BinaryNode* node) { return modified_nodes.contains(node); }) ||
                is_descendant(reinsertion.new_sibling, reinsertion.node))
                continue;
            modified_nodes.insert(affected_nodes.begin(), affected_nodes.end());
            apply_reinsertion(reinsertion);
        }
    }
}

}  // namespace clview::detail

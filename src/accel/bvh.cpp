// Serializes the wide BVH in a device layout.
#include "accel/bvh.h"

#include <algorithm>
#include <cstring>

#include "accel/widening.h"
#include "core/error.h"

namespace clview::detail {
namespace {

Box add_margin(const Box& box) {
    const glm::vec3 magnitude = glm::max(glm::abs(box.low), glm::abs(box.high));
    const float margin = BVH_MARGIN * std::max({magnitude.x, magnitude.y, magnitude.z});
    return {box.low - margin, box.high + margin};
}

void set_boxes(SimdNode& node, std::span<const Box> boxes) {
    for (size_t slot = 0; slot < std::size(node.children); ++slot) {
        const Box box = slot < boxes.size() ? boxes[slot] : Box{glm::vec3{1e19F}, glm::vec3{-1e19F}};
        for (size_t axis = 0; axis < 3; ++axis) {
            node.bounds[2 * axis][slot] = box.low[static_cast<int>(axis)];
            node.bounds[2 * axis + 1][slot] = box.high[static_cast<int>(axis)];
        }
    }
}

void set_boxes(CompactNode& node, std::span<const Box> boxes) {
    constexpr double rounding_margin = 1.0 / 32;  // in cells; covers float rounding 32768 cells from the origin
    Box parent_box = boxes.empty() ? Box{glm::vec3{0}, glm::vec3{1}} : Box{};
    for (const Box& box : boxes) parent_box = parent_box.merge(box);
    for (int axis = 0; axis < 3; ++axis) {
        const double extent = static_cast<double>(parent_box.high[axis]) - parent_box.low[axis];
        const float scale = node.scale[axis] = static_cast<float>(extent / 254 * BVH_QUANTIZATION_SCALE);
        const float origin = node.origin[axis] = static_cast<float>(parent_box.low[axis] - extent / 508 - scale);
        const auto to_grid_line = [&](float coordinate) {
            return ((static_cast<double>(coordinate) - origin) / scale - 1) * BVH_QUANTIZATION_SCALE;
        };
        const auto to_byte = [](double value) { return static_cast<u32>(std::clamp(value, 0.0, 255.0)); };
        u32* planes = &node.bounds[2 * static_cast<size_t>(axis)];
        for (size_t slot = 0; slot < std::size(node.children); ++slot) {
            const bool is_used = slot < boxes.size();
            planes[0] |= (is_used ? to_byte(to_grid_line(boxes[slot].low[axis]) - rounding_margin) : 255) << 8 * slot;
            planes[1] |= (is_used ? to_byte(to_grid_line(boxes[slot].high[axis]) + rounding_margin + 1) : 0)
                         << 8 * slot;
        }
    }
}

u32 get_tagged_triangle(const BvhInput& input, u32 triangle) {
    return triangle | input.tags[input.triangles[triangle].material];
}

void add_leaf(std::vector<SimdLeaf>& leaves, const BvhInput& input, std::span<const u32> triangles) {
    SimdLeaf& leaf = leaves.emplace_back();
    for (size_t lane = 0; lane < SIMD_LEAF_SIZE; ++lane) {
        const bool is_used = lane < triangles.size();
        if (is_used) leaf.triangles[lane] = get_tagged_triangle(input, triangles[lane]);
        for (int vertex = 0; vertex < 3; ++vertex) {
            const glm::vec3 position = is_used ? input.get_vertex(triangles[lane], vertex) : glm::vec3{NAN};
            for (int axis = 0; axis < 3; ++axis) leaf.positions[vertex][axis][lane] = position[axis];
        }
    }
}

void add_leaf(std::vector<CompactLeaf>& leaves, const BvhInput& input, std::span<const u32> triangles) {
    if (triangles.empty()) leaves.push_back({.a = {NAN}});
    for (const u32& triangle : triangles) {
        const glm::vec3 a = input.get_vertex(triangle, 0), b = input.get_vertex(triangle, 1),
                        c = input.get_vertex(triangle, 2);
        const u32 has_next = &triangle == &triangles.back() ? 0 : 1;
        leaves.push_back(
            {{a.x, a.y, a.z}, get_tagged_triangle(input, triangle), {b.x, b.y, b.z}, has_next, {c.x, c.y, c.z}, 0});
    }
}

template <typename Arrays>
class LayoutWriter {
public:
    static constexpr int width = std::extent_v<decltype(decltype(Arrays::nodes)::value_type::children)>;

    explicit LayoutWriter(const BvhInput& input) : input_{&input} {}

    Arrays write(BinaryTree& tree, float leaf_cost, float triangle_cost) && {
        plan_widening(tree, {width, leaf_cost, triangle_cost});
        // Reserving is cheap: unused pages are never committed.
        arrays_.nodes.reserve(tree.triangle_references / 2 + 1);
        arrays_.leaves.reserve(tree.triangle_references + 1);
        add_leaf(arrays_.leaves, *input_, {});
        arrays_.nodes.emplace_back();
        write_node(0, tree.root != nullptr ? collect_wide_children(*tree.root, width) : WideChildren{}, 0);
        return std::move(arrays_);
    }

private:
    // `stack_depth` is the maximum traversal stack size on entering this node.
    void write_node(size_t index, const WideChildren& children, size_t stack_depth) {
        input_->handle_pause_and_stop();
        if (stack_depth + width > BVH_STACK_SIZE)
            throw Error{
                "The BVH is too deep: traversal needs more than " + std::to_string(BVH_STACK_SIZE) + " stack entries.",
                Hint{"Check for outlier vertices far from the model."}};
        std::array<Box, width> boxes;
        std::array<u32, width> references{};
        references.fill(BVH_LEAF);
        for (size_t slot = 0; slot < children.count; ++slot) {
            const WideChild& child = children.slots[slot];
            boxes[slot] = add_margin(child.node->box);
            if (child.triangle_count > 0) {
                references[slot] = BVH_LEAF | static_cast<u32>(arrays_.leaves.size());
                add_leaf(arrays_.leaves, *input_, std::span{child.triangles}.first(child.triangle_count));
            } else {
                references[slot] = static_cast<u32>(arrays_.nodes.size());
                arrays_.nodes.emplace_back();
            }
        }
        std::ranges::copy(references, arrays_.nodes[index].children);
        set_boxes(arrays_.nodes[index], std::span{boxes}.first(children.count));
        for (size_t slot = 0; slot < children.count; ++slot)
            if (children.slots[slot].triangle_count == 0)
                write_node(references[slot], collect_wide_children(*children.slots[slot].node, width),
                           stack_depth + children.count - 1);
    }

    const BvhInput* input_;
    Arrays arrays_;
};

}  // namespace

Bvh build_bvh(const BvhInput& input, BvhLayout layout, BvhQuality quality) {
    BinaryTree tree = build_binary_tree(input, quality);
    if (quality == BvhQuality::best) reinsert_subtrees(tree, input);
    if (layout == BvhLayout::simd) return LayoutWriter<SimdBvh>{input}.write(tree, 1.2F, 0);
    return LayoutWriter<CompactBvh>{input}.write(tree, 0, 1.5F);
}

}  // namespace clview::detail

#include "accel/binary_tree.h"

#if CLVIEW_EMBREE >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <glm/geometric.hpp>

#include "core/error.h"

namespace clview::detail {
namespace {

Box to_box(const RTCBounds& bounds) {
    return {{bounds.lower_x, bounds.lower_y, bounds.lower_z}, {bounds.upper_x, bounds.upper_y, bounds.upper_z}};
}

RTCBounds to_rtc_bounds(const Box& box) {
    return {box.low.x, box.low.y, box.low.z, 0, box.high.x, box.high.y, box.high.z, 0};
}

Box to_box(const RTCBuildPrimitive& primitive) {
    return {{primitive.lower_x, primitive.lower_y, primitive.lower_z},
            {primitive.upper_x, primitive.upper_y, primitive.upper_z}};
}

BinaryNode* allocate_node(RTCThreadLocalAllocator allocator) {
    return new (rtcThreadLocalAlloc(allocator, sizeof(BinaryNode), alignof(BinaryNode))) BinaryNode{};
}

void* create_inner_node(RTCThreadLocalAllocator allocator, unsigned /*children*/, void* input) {
    static_cast<const BvhInput*>(input)->handle_pause_and_stop();
    return allocate_node(allocator);
}

void set_children(void* inner, void** children, unsigned /*count*/, void* /*input*/) {
    auto* node = static_cast<BinaryNode*>(inner);
    node->children = {static_cast<BinaryNode*>(children[0]), static_cast<BinaryNode*>(children[1])};
    node->children[0]->parent = node->children[1]->parent = node;
}

void set_bounds(void* inner, const RTCBounds** bounds, unsigned /*count*/, void* /*input*/) {
    static_cast<BinaryNode*>(inner)->box = to_box(*bounds[0]).merge(to_box(*bounds[1]));
}

void* create_leaf(RTCThreadLocalAllocator allocator, const RTCBuildPrimitive* primitives, size_t count,
                  void* /*input*/) {
    BinaryNode* leaf = allocate_node(allocator);
    leaf->triangles = {};
    for (const RTCBuildPrimitive& primitive : std::span{primitives, count}) {
        leaf->triangles[leaf->triangle_count++] = primitive.primID;
        leaf->box = leaf->box.merge(to_box(primitive));
    }
    return leaf;
}

// Clips a triangle to the box of `primitive`, and bounds its parts on both sides of a split plane. This takes nearly
// half of the build time, so the axis is a template parameter.
template <int axis>
void split_on_axis(const RTCBuildPrimitive& primitive, float position, RTCBounds& below, RTCBounds& above,
                   const BvhInput& input) {
    input.handle_pause_and_stop();
    Box lower_box, upper_box;
    glm::vec3 from = input.get_vertex(primitive.primID, 2);
    for (int i = 0; i < 3; ++i) {
        const glm::vec3 to = input.get_vertex(primitive.primID, i);
        if (to[axis] <= position) lower_box.grow(to);
        if (to[axis] >= position) upper_box.grow(to);
        if (std::min(from[axis], to[axis]) < position && position < std::max(from[axis], to[axis])) {
            const glm::dvec3 start = from, edge = glm::dvec3{to} - start;
            glm::vec3 crossing = start + edge * ((position - start[axis]) / edge[axis]);
            crossing[axis] = position;
            lower_box.grow(crossing);
            upper_box.grow(crossing);
        }
        from = to;
    }
    below = to_rtc_bounds(lower_box.intersect(to_box(primitive)));
    above = to_rtc_bounds(upper_box.intersect(to_box(primitive)));
}

void split_triangle(const RTCBuildPrimitive* primitive, unsigned axis, float position, RTCBounds* below,
                    RTCBounds* above, void* input) {
    constexpr std::array splits{split_on_axis<0>, split_on_axis<1>, split_on_axis<2>};
    splits[axis](*primitive, position, *below, *above, *static_cast<const BvhInput*>(input));
}

// One Embree device is shared by the process and never released, since asynchronous builds may outlive main.
RTCDevice get_embree_device() {
    static RTCDevice device = rtcNewDevice(nullptr);
    return device;
}

}  // namespace

BinaryTree build_binary_tree(const BvhInput& input, BvhQuality quality) {
    const bool is_best_quality = quality == BvhQuality::best;
    const size_t capacity = is_best_quality ? input.triangles.size() * 3 / 2 + 64 : input.triangles.size();
    const auto primitives = std::make_unique_for_overwrite<RTCBuildPrimitive[]>(capacity);
    size_t count = 0;
    for (u32 triangle = 0; triangle < input.triangles.size(); ++triangle) {
        const glm::vec3 a = input.get_vertex(triangle, 0), b = input.get_vertex(triangle, 1),
                        c = input.get_vertex(triangle, 2);
        const glm::vec3 normal = glm::abs(glm::cross(b - a, c - a));
        const float normal_l1_norm = normal.x + normal.y + normal.z;
        if (normal_l1_norm == 0 || !std::isfinite(normal_l1_norm)) continue;
        const glm::vec3 low = glm::min(a, glm::min(b, c)), high = glm::max(a, glm::max(b, c));
        primitives[count++] = {low.x, low.y, low.z, 0, high.x, high.y, high.z, triangle};
    }
    if (count == 0) return {};

    RTCBuildArguments arguments = rtcDefaultBuildArguments();
    arguments.bvh = rtcNewBVH(get_embree_device());
    BinaryTree tree{.triangle_references = capacity, .memory = {arguments.bvh, rtcReleaseBVH}};
    arguments.buildQuality = is_best_quality ? RTC_BUILD_QUALITY_HIGH : RTC_BUILD_QUALITY_MEDIUM;
    arguments.maxDepth = 64;
    arguments.minLeafSize = is_best_quality ? 1 : 2;
    arguments.maxLeafSize = is_best_quality ? 1 : max_leaf_triangles;
    arguments.primitives = primitives.get();
    arguments.primitiveCount = count;
    arguments.primitiveArrayCapacity = capacity;
    arguments.createNode = create_inner_node;
    arguments.setNodeChildren = set_children;
    arguments.setNodeBounds = set_bounds;
    arguments.createLeaf = create_leaf;
    arguments.splitPrimitive = is_best_quality ? split_triangle : nullptr;
    arguments.userPtr = const_cast<BvhInput*>(&input);
    tree.root = static_cast<BinaryNode*>(rtcBuildBVH(&arguments));
    throw_if_cancelled(input.stop_token);  // Embree catches the exception of a callback
    if (tree.root == nullptr)
        throw Error{"The BVH build failed for " + std::to_string(count) + " triangles.",
                    Hint{"The host may be out of memory."}};
    return tree;
}

}  // namespace clview::detail

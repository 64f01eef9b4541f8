#pragma once

#include <span>
#include <variant>
#include <vector>

#include <glm/gtc/type_ptr.hpp>

#include "compute/device_traits.h"
#include "core/cancellation.h"
#include "core/pause_token.h"
#include "core/types.h"
#include "shared/bvh.h"
#include "shared/mesh.h"

namespace clview::detail {

// Both give the same hits. `best` adds spatial splits and reinsertion, and takes several times as long to build.
enum class BvhQuality { quick, best };

struct BvhInput {
    std::span<const MeshVertex> vertices;
    std::span<const MeshTriangle> triangles;
    std::vector<u32> tags;                                  // per material: BVH_ALPHA_TESTED and the other tags
    const PauseToken* pause_token = nullptr;                // optional; the build blocks while it is paused
    std::stop_token stop_token = get_current_stop_token();  // a copy, as the build runs on other threads

    void handle_pause_and_stop() const {
        if (pause_token != nullptr) pause_token->wait_while_paused();
        throw_if_cancelled(stop_token);
    }

    [[nodiscard]] glm::vec3 get_vertex(u32 triangle, int index) const {
        return glm::make_vec3(vertices[triangles[triangle].vertex_indices[index]].position);
    }
};

template <typename Node, typename Leaf>
struct BvhArrays {
    std::vector<Node> nodes;
    std::vector<Leaf> leaves;
};

using CompactBvh = BvhArrays<CompactNode, CompactLeaf>;
using SimdBvh = BvhArrays<SimdNode, SimdLeaf>;
using Bvh = std::variant<CompactBvh, SimdBvh>;

// Skips triangles with zero area or a non-finite vertex. Throws CancelledError: see core/cancellation.h.
Bvh build_bvh(const BvhInput& input, BvhLayout layout, BvhQuality quality);

}  // namespace clview::detail

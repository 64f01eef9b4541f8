#include "compute/device_traits.h"

#include "compute/device.h"

namespace clview::detail {

DeviceTraits compute_device_traits(const DeviceInfo& device) {
    if (!device.is_cpu()) return {};
    DeviceTraits traits{.vector_width = 8, .subgroup_width = 64, .uses_host_memory = true};
    // Mesa's llvmpipe maps work items to SIMD lanes, as a GPU does. It takes minutes to compile packet traversal, and
    // aborts a work item's loops after 65,535 iterations.
    if (device.name.starts_with("llvmpipe")) return traits;
    traits.bvh_layout = BvhLayout::simd;
    traits.packet_size = 64;
    traits.items_per_compute_unit = 64;
    return traits;
}

}  // namespace clview::detail

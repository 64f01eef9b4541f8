#pragma once

#include "core/types.h"

namespace clview::detail {

struct DeviceInfo;

// See kernels/shared/bvh.h.
enum class BvhLayout { compact, simd };

// How kernels are specialized and launched for a device's execution model. The defaults describe a GPU.
struct DeviceTraits {
    BvhLayout bvh_layout = BvhLayout::compact;
    u32 packet_size = 1;                // paths or rays per work item; at most 64, the bits of a LaneMask
    u32 vector_width = 1;               // pixels per work item in explicitly vectorized image filters
    u32 subgroup_width = 32;            // adjacent work items that run as one warp or one vectorized loop
    u32 items_per_compute_unit = 2048;  // resident work items that saturate a compute unit
    bool uses_host_memory = false;      // kernels access host allocations in place

    [[nodiscard]] bool uses_packets() const { return packet_size > 1; }
};

// list_devices() stores the result in DeviceInfo::traits.
DeviceTraits compute_device_traits(const DeviceInfo& device);

}  // namespace clview::detail

#include "compute/device_traits.h"

#include <gtest/gtest.h>

#include "compute/device.h"

namespace clview::detail {

namespace {

TEST(DeviceTraits, CpuUsesSimdBvhAndPackets) {
    const DeviceTraits traits = compute_device_traits({.type = DeviceType::cpu, .name = "pthread-haswell"});
    EXPECT_EQ(traits.bvh_layout, BvhLayout::simd);
    EXPECT_TRUE(traits.uses_packets());
    EXPECT_TRUE(traits.uses_host_memory);
}

TEST(DeviceTraits, GpuUsesCompactBvhAndScalarWorkItems) {
    const DeviceTraits traits = compute_device_traits({.type = DeviceType::gpu, .name = "NVIDIA H100"});
    EXPECT_EQ(traits.bvh_layout, BvhLayout::compact);
    EXPECT_FALSE(traits.uses_packets());
    EXPECT_EQ(traits.vector_width, 1U);
    EXPECT_FALSE(traits.uses_host_memory);
}

TEST(DeviceTraits, LlvmpipeUsesGpuTraversalInHostMemory) {
    const DeviceTraits traits = compute_device_traits({.type = DeviceType::cpu, .name = "llvmpipe (LLVM 15.0.6)"});
    EXPECT_EQ(traits.bvh_layout, BvhLayout::compact);
    EXPECT_FALSE(traits.uses_packets());
    EXPECT_TRUE(traits.uses_host_memory);
}

}  // namespace

}  // namespace clview::detail

// Lets one struct definition serve the C++ and the OpenCL C compiler. Fields are 32-bit scalars and arrays of them:
// float3 takes 16 bytes where glm::vec3 takes 12, and bool has no fixed size.
#ifndef CLVIEW_SHARED_LAYOUT_H
#define CLVIEW_SHARED_LAYOUT_H

#ifdef __cplusplus
#include <cstdint>
using u32 = std::uint32_t;
using i32 = std::int32_t;
#define CHECK_SIZE(T, bytes) static_assert(sizeof(T) == (bytes))
#else
typedef uint u32;
typedef int i32;
#define CHECK_SIZE(T, bytes) typedef char size_of_##T[sizeof(T) == (bytes) ? 1 : -1]
#endif

// Lets a device read the struct with 16-byte loads.
#define ALIGNED __attribute__((aligned(16)))

#endif

// The two BVH layouts. Node 0 is the root. Leaf 0 holds no triangle, and unused children refer to it.
#ifndef CLVIEW_SHARED_BVH_H
#define CLVIEW_SHARED_BVH_H

#include "shared/layout.h"

#define BVH_LEAF 0x80000000u  // in a child reference: the rest is the index of a leaf, not of a node
#define BVH_STACK_SIZE 192

#define NO_TRIANGLE 0xffffffffu  // the triangle index of a miss
#define RAY_T_MAX 1e30f          // of an unbounded ray

// Tags in the upper bits of a leaf's triangle index.
#define BVH_ALPHA_TESTED 0x80000000u  // a hit must pass the alpha test
#define BVH_SINGLE_SIDED 0x40000000u  // camera rays skip the back face
#define BVH_CAMERA_ONLY 0x20000000u   // all other rays skip both faces
#define BVH_TRIANGLE_MASK 0x1fffffffu

// Scales the distance to a back face, so that of two coincident faces a ray hits the front-facing one.
#define BACK_FACE_BIAS (1 + 0x1p-18f)

// Boxes and rays are both expanded by this fraction of their largest coordinate, which bounds the rounding error of the
// box test and the triangle test.
#define BVH_MARGIN 0x1p-21f

// For GPUs: four children in half a cache line, with bounds quantized to 8 bits. Quantized value q is at origin + scale
// * (1 + q / 32768), so a byte is decoded by inserting it into the mantissa of 1.0.
typedef struct ALIGNED CompactNode {
    float origin[3];
    float scale[3];
    u32 bounds[6];  // low x, high x, low y, ...; a byte for each child
    u32 children[4];
} CompactNode;
CHECK_SIZE(CompactNode, 64);
#define BVH_QUANTIZATION_SCALE 32768

typedef struct ALIGNED CompactLeaf {
    float a[3];
    u32 triangle;
    float b[3];
    u32 has_next;  // the next CompactLeaf belongs to the same child
    float c[3];
    u32 unused;
} CompactLeaf;
CHECK_SIZE(CompactLeaf, 48);

// For CPUs: eight boxes, or several triangles, are tested at once with vector instructions.
typedef struct __attribute__((aligned(32))) SimdNode {
    float bounds[6][8];  // low x, high x, low y, ...
    u32 children[8];
} SimdNode;
CHECK_SIZE(SimdNode, 224);

#define SIMD_LEAF_SIZE 4
typedef struct ALIGNED SimdLeaf {
    float positions[3][3][SIMD_LEAF_SIZE];  // [corner][axis][lane]; NaN in unused lanes
    u32 triangles[SIMD_LEAF_SIZE];
} SimdLeaf;
CHECK_SIZE(SimdLeaf, 40 * SIMD_LEAF_SIZE);

#endif

// The scene as one world-space mesh, with all instances flattened.
#ifndef CLVIEW_SHARED_MESH_H
#define CLVIEW_SHARED_MESH_H

#include "shared/layout.h"

typedef struct ALIGNED MeshTriangle {
    u32 vertex_indices[3];
    u32 material;
} MeshTriangle;
CHECK_SIZE(MeshTriangle, 16);

// A direction is two signed 16-bit octahedral coordinates, or NO_DIRECTION.
#define NO_DIRECTION 0x80008000u

typedef struct ALIGNED MeshVertex {
    float position[3];
    u32 normal;
} MeshVertex;
CHECK_SIZE(MeshVertex, 16);

// Optional vertex attributes, which most scenes lack.
typedef struct MeshVertexExtras {
    float second_uv[2];
    u32 tangent;   // a direction; its lowest bit is set where the bitangent is -cross(normal, tangent)
    u32 color[2];  // RGBA as float16
} MeshVertexExtras;
CHECK_SIZE(MeshVertexExtras, 20);

#endif

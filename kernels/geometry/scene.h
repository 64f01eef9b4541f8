// The device-side view of a scene.
//
// make_scene_program_request() in src/device_scene/device_scene.cpp defines a macro for each KernelFeature (HAS_ALPHA,
// HAS_TEXTURES, ...) as 0 or 1, so code for unused features is eliminated. SIMD_BVH and PACKET_SIZE come from the
// DeviceTraits.
#ifndef CLVIEW_GEOMETRY_SCENE_H
#define CLVIEW_GEOMETRY_SCENE_H

#ifdef __clang__
#pragma clang diagnostic ignored "-Wconstant-logical-operand"
#endif

#include "lib/math.h"
#include "shared/bake.h"
#include "shared/bvh.h"
#include "shared/material.h"
#include "shared/mesh.h"
#include "shared/scene_buffers.h"
#include "shared/trace_frame.h"

#if SIMD_BVH
typedef SimdNode BvhNode;
typedef SimdLeaf BvhLeaf;
#else
typedef CompactNode BvhNode;
typedef CompactLeaf BvhLeaf;
#endif

#define SCENE_FIELD(Type, HostType, name) global const Type* name;
#define SCENE_PARAMETER(Type, HostType, name) global const Type* restrict scene_##name,
#define SCENE_VALUE(Type, HostType, name) scene_##name,

typedef struct SceneView {
    SCENE_BUFFERS(SCENE_FIELD)
    const TraceFrame* frame;
} SceneView;

// A kernel's parameter list starts with SCENE_PARAMETERS, and its body with `const SceneView scene = SCENE_VIEW;`.
#define SCENE_PARAMETERS SCENE_BUFFERS(SCENE_PARAMETER) const TraceFrame frame
#define SCENE_VIEW {SCENE_BUFFERS(SCENE_VALUE) & frame}

#endif

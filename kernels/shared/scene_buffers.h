// The buffers of a scene, in kernel argument order. The kernel parameters and SceneView (geometry/scene.h), and the
// host's fields, argument types and argument values (src/device_scene/device_scene.h), are generated from this list.
#ifndef CLVIEW_SHARED_SCENE_BUFFERS_H
#define CLVIEW_SHARED_SCENE_BUFFERS_H

// Each entry is OWNER(OpenCL C element type, C++ element type, name). The owner on the host is DeviceScene, the
// program's shading tables, or DeviceEnvironment. An empty buffer reaches a kernel as a null pointer.
// clang-format off
#define SCENE_BUFFERS_BY_OWNER(SCENE, PROGRAM, ENVIRONMENT)               \
    SCENE(BvhNode, std::byte, nodes)                                      \
    SCENE(BvhLeaf, std::byte, leaves)                                     \
    SCENE(MeshTriangle, MeshTriangle, triangles)                          \
    SCENE(MeshVertex, MeshVertex, vertices)                               \
    SCENE(float2, glm::vec2, uvs)                                         \
    SCENE(MeshVertexExtras, MeshVertexExtras, extras)                     \
    SCENE(PackedMaterial, PackedMaterial, materials)                      \
    SCENE(u32, glm::u8vec4, texels)                                       \
    SCENE(Emitter, Emitter, emitters)                                     \
    SCENE(u32, u32, emitter_starts)                                       \
    SCENE(u32, u32, emitter_of_triangle)                                  \
    PROGRAM(ShadingTables, ShadingTables, tables)                         \
    ENVIRONMENT(float4, glm::vec4, environment_texels)                    \
    ENVIRONMENT(ushort, u16, environment_patch_of_texel)                  \
    ENVIRONMENT(EnvironmentTables, EnvironmentTables, environment_tables) \
    SCENE(BakeSetup, std::byte, bake)
// clang-format on

#define SCENE_BUFFERS(X) SCENE_BUFFERS_BY_OWNER(X, X, X)

#endif

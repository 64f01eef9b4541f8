// Textures are RGBA8 texels in one buffer and are filtered in software, since OpenCL 1.2 cannot index an array of
// differently sized images.
#ifndef CLVIEW_SHADING_TEXTURE_H
#define CLVIEW_SHADING_TEXTURE_H

#include "geometry/attributes.h"

INLINE bool has_map(global const PackedMaterial* material, int map) {
    return HAS_TEXTURES && (material->used_maps >> map & 1) != 0;
}

// Applies the wrap mode to the integer-valued `coordinate` and to its successor.
INLINE int2 wrap_texel_pair(float coordinate, int size, u32 wrap) {
    const int last = size - 1;
    if (wrap == WRAP_CLAMP) return (int2)((int)bounded(coordinate, 0, last), (int)bounded(coordinate + 1, 0, last));
    const int period = wrap == WRAP_MIRROR ? 2 * size : size;
    const float wrapped = coordinate - period * round_down(native_divide(coordinate + 0.5f, (float)period));
    const int first = (int)bounded(wrapped, 0, period - 1), second = first + 1 == period ? 0 : first + 1;
    return (int2)(first > last ? period - 1 - first : first, second > last ? period - 1 - second : second);
}

INLINE float4 decode_texel(const SceneView* scene, u32 texel, bool srgb) {
    if (!srgb) return convert_float4(as_int4((uint4)(texel) >> (uint4)(0, 8, 16, 24) & 255u)) * (1.0f / 255);
    global const float* table = scene->tables->linear_from_srgb;
    return (float4)(table[texel & 255], table[texel >> 8 & 255], table[texel >> 16 & 255],
                    (int)(texel >> 24) * (1.0f / 255));
}

// The 2x2 texels of a bilinear lookup.
typedef struct Footprint {
    global const u32 *upper, *lower;  // rows
    int2 columns;
    float2 blend;
} Footprint;

INLINE Footprint compute_footprint(const SceneView* scene, global const TextureMap* map, const Attributes* attributes) {
    const int4 header = *(global const int4*)map;
    const float4 row_x = *(global const float4*)map->texel_from_uv[0],
                 row_y = *(global const float4*)map->texel_from_uv[1];
    const float2 uv = HAS_VERTEX_EXTRAS && (header.w & MAP_SECOND_UV) ? attributes->second_uv : attributes->uv;
    const bool nearest = header.w & MAP_NEAREST;
    const float2 p = (float2)(row_x.x * uv.x + row_x.y * uv.y + row_x.z, row_y.x * uv.x + row_y.y * uv.y + row_y.z) -
                     (nearest ? 0.0f : 0.5f);
    const float2 corner = (float2)(round_down(p.x), round_down(p.y)), blend = nearest ? (float2)(0) : p - corner;
    const int2 x = wrap_texel_pair(corner.x, header.y, header.w & MAP_WRAP_U);
    const int2 y = wrap_texel_pair(corner.y, header.z, (header.w & MAP_WRAP_V) >> MAP_WRAP_V_SHIFT) * header.y;
    global const u32* texels = scene->texels + (u32)header.x;
    return (Footprint){texels + y.x, texels + y.y, x, blend};
}

INLINE float4 read_map(const SceneView* scene, global const TextureMap* map, const Attributes* attributes, bool srgb) {
    const Footprint f = compute_footprint(scene, map, attributes);
    const float4 a = decode_texel(scene, f.upper[f.columns.x], srgb),
                 b = decode_texel(scene, f.upper[f.columns.y], srgb);
    const float4 c = decode_texel(scene, f.lower[f.columns.x], srgb),
                 d = decode_texel(scene, f.lower[f.columns.y], srgb);
    const float4 top = a + f.blend.x * (b - a), bottom = c + f.blend.x * (d - c);
    return top + f.blend.y * (bottom - top);
}

// Returns 1 if the material has no such map.
INLINE float4 evaluate_map(const SceneView* scene, global const PackedMaterial* material, int map,
                           const Attributes* attributes, bool srgb) {
    return has_map(material, map) ? read_map(scene, material->maps + map, attributes, srgb) : (float4)(1);
}

#endif

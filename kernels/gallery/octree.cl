// A ray caster for a sparse voxel octree: a .vox file's, or without one a terrain of 1024^3 voxels.
// The volume fills the cube from -1 to 1. The mouse moves the camera.
#include "clview.h"

typedef struct VoxelHit {
    float distance;  // in voxels; infinite for a miss
    float3 normal;
    uint color;
} VoxelHit;

// Finds the largest empty cube around the ray's voxel, steps out of it, and repeats.
VoxelHit cast_ray(global const uint* octree, Ray ray) {
    const int depth = octree[0], side = 1 << depth;
    const float2 span = box_span(ray, 0, side);
    const float3 inverse = 1 / (fabs(ray.direction) < 1e-20f ? (float3)1e-20f : ray.direction);
    const int3 forward = inverse > 0 ? (int3)1 : (int3)0;

    float t = span.x;
    int3 crossed =
        (convert_float3((1 - forward) * side) - ray.origin) * inverse >= t;  // -1 on the axis of the last face
    int3 voxel = clamp(convert_int3_sat(ray.origin + t * ray.direction), (int3)0, (int3)(side - 1));
    while (span.x < span.y && all((voxel >= 0) & (voxel < side))) {
        uint word = 8;
        int level = depth;
        while ((int)word > 0) {
            const int3 bit = (voxel >> --level) & 1;
            word = octree[word + bit.x + 2 * bit.y + 4 * bit.z];
        }
        if (word != 0) return (VoxelHit){t, convert_float3(crossed * (2 * forward - 1)), word};

        const int3 low = voxel >> level << level, high = low + (1 << level) - 1;
        const float3 exits = (convert_float3(low + (forward << level)) - ray.origin) * inverse;
        t = -max_component(-exits);
        crossed = exits <= t;
        // Integer coordinates that advance monotonically, so that rounding can neither skip a voxel nor loop.
        const int3 clamped_voxel = clamp(convert_int3_sat(ray.origin + t * ray.direction), forward != 0 ? voxel : low,
                                         forward != 0 ? high : voxel);
        voxel = crossed != 0 ? (forward != 0 ? high + 1 : low - 1) : clamped_voxel;
        if (!any(crossed)) break;  // the ray has a NaN
    }
    return (VoxelHit){INFINITY, (float3)0, 0};
}

// @set camera.eye=1.7,0.7,2.3 camera.target=0,-0.35,0 film.tone_map=neutral render.samples=16
kernel void octree(global float4* out, int2 size, int2 tile_origin, int2 full_size, float2 jitter, CameraView camera,
                   global const uint* octree,
                   float3 sun,  // @range -1 1 @default 0.7 0.8 0.3
                   int show)    // @menu shaded distance
{
    const float voxels_per_unit = 1 << (octree[0] - 1);
    Ray ray = pixel_ray(camera, convert_float2(tile_origin + pixel_coordinates()) + jitter, full_size);
    ray.origin = (ray.origin + 1) * voxels_per_unit;
    const VoxelHit hit = cast_ray(octree, ray);

    float3 radiance = mix((float3)(0.7f, 0.75f, 0.8f), (float3)(0.15f, 0.3f, 0.7f), saturated(0.6f + ray.direction.y));
    if (hit.distance < INFINITY) {
        const Ray to_sun = {ray.origin + hit.distance * ray.direction + 0.01f * hit.normal, normalize(sun)};
        float sunlight = most(dot(hit.normal, to_sun.direction), 0.0f);
        if (sunlight > 0 && cast_ray(octree, to_sun).distance < INFINITY) sunlight = 0;
        const float3 albedo = linear_from_srgb(convert_float3(as_uchar4(hit.color).xyz) / 255);
        radiance = albedo * (1.2f * sunlight + (0.75f + 0.25f * hit.normal.y) * (float3)(0.3f, 0.36f, 0.48f));
    }
    const float hit_distance = hit.distance < INFINITY ? hit.distance / voxels_per_unit : 0;
    out[pixel_index(size)] = (float4)(show == 0 ? radiance : (float3)hit_distance, 1);
}

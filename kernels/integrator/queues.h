// The wavefront integrator's queues, in structure-of-arrays layout for coalesced access: each 16-byte word of an entry
// is in a separate array.
#ifndef CLVIEW_INTEGRATOR_QUEUES_H
#define CLVIEW_INTEGRATOR_QUEUES_H

#include "integrator/path.h"

typedef struct QueueEntry {
    global float4* first;
    size_t stride;
} QueueEntry;

INLINE QueueEntry get_queue_entry(global float4* queue, u32 capacity, u32 index) {
    return (QueueEntry){queue + index, capacity};
}
INLINE float4 load_word(QueueEntry entry, int word) { return entry.first[word * entry.stride]; }
INLINE void store_word(QueueEntry entry, int word, float3 xyz, u32 w) {
    entry.first[word * entry.stride] = (float4)(xyz, as_float(w));
}

// Path and shadow ray entries both start with their ray.
INLINE Ray load_ray(QueueEntry entry) { return (Ray){load_word(entry, 0).xyz, load_word(entry, 1).xyz}; }

INLINE u32 pack_guiding_sample(GuidingSample guiding_sample) { return guiding_sample.slot << 16 | guiding_sample.bin; }
INLINE GuidingSample unpack_guiding_sample(float bits, float weight) {
    return (GuidingSample){as_uint(bits) >> 16, as_uint(bits) & 0xffff, weight};
}

INLINE void store_path(QueueEntry entry, const Path* path) {
    store_word(entry, 0, path->ray.origin, path->sample);
    store_word(entry, 1, path->ray.direction, path->seed);
    store_word(entry, 2, path->throughput, path->medium << 16 | path->sees_backdrop << 8 | path->bounces);
    store_word(entry, 3, (float3)(path->pdf, path->pixel_estimate, path->guiding_sample.weight),
               pack_guiding_sample(path->guiding_sample));
}

INLINE Path load_path(QueueEntry entry, global const SampleRun* runs) {
    const float4 w0 = load_word(entry, 0), w1 = load_word(entry, 1), w2 = load_word(entry, 2), w3 = load_word(entry, 3);
    const u32 bits = as_uint(w2.w);
    return (Path){{w0.xyz, w1.xyz},
                  w2.xyz,
                  w3.x,
                  w3.y,
                  unpack_guiding_sample(w3.w, w3.z),
                  as_uint(w0.w),
                  runs[as_uint(w0.w) / TILE_PIXELS].index,
                  as_uint(w1.w),
                  bits & 255,
                  bits >> 16,
                  HAS_TRANSMISSION && (bits & 256)};
}

INLINE void store_shadow(QueueEntry entry, const ShadowRay* shadow, u32 sample, bool is_training) {
    store_word(entry, 0, shadow->ray.origin, as_uint(shadow->t_max));
    store_word(entry, 1, shadow->ray.direction, 0);
    store_word(entry, 2, shadow->contribution, sample);
    if (is_training)
        store_word(entry, 3, (float3)(shadow->guiding_radiance, shadow->guiding_sample.weight, 0),
                   pack_guiding_sample(shadow->guiding_sample));
}

// Loads all fields except the ray. Returns the index of the entry's CameraSample.
INLINE u32 load_shadow_light(QueueEntry entry, ShadowRay* shadow, bool is_training) {
    const float4 w2 = load_word(entry, 2), w3 = is_training ? load_word(entry, 3) : (float4)(0);
    shadow->contribution = w2.xyz;
    shadow->guiding_radiance = w3.x;
    shadow->guiding_sample = unpack_guiding_sample(w3.w, w3.y);
    return as_uint(w2.w);
}

#endif

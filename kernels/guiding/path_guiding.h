// Path guiding: looks up the hash grid cell of a surface point, and records training samples in it.
//
// Paths only read `cells` and only update `sums` and `claims` atomically; guiding/update.cl rebuilds `cells` from them
// between launches. The image is therefore independent of execution order, and every sample is unbiased whatever the
// state of training.
#ifndef CLVIEW_GUIDING_PATH_GUIDING_H
#define CLVIEW_GUIDING_PATH_GUIDING_H

#include "lib/fixed_point.h"
#include "lib/random.h"
#include "shared/guiding.h"

typedef struct PathGuiding {
    global const u32* keys;
    global const GuidingCell* cells;
    global u32* claims;  // for each free slot, the largest key that requested it
    global GuidingSums* sums;
    const GuidingView* view;
} PathGuiding;

#define GUIDING_PARAMETERS                                                                     \
    global const u32* restrict guiding_keys, global const GuidingCell* restrict guiding_cells, \
        global u32* restrict guiding_claims, global GuidingSums* restrict guiding_sums
#define GUIDING_VIEW {guiding_keys, guiding_cells, guiding_claims, guiding_sums, &frame.guiding}

// Normals are classified by quantizing each component at this threshold, which centers the coordinate axes in their
// classes.
#define NORMAL_CLASS_THRESHOLD 0.385f

// A shading frame that varies little within a normal class, so that a direction bin covers similar directions
// throughout a cell.
INLINE Basis make_guiding_basis(float3 normal) {
    const bool is_horizontal = most(fabs(normal.x), fabs(normal.z)) < NORMAL_CLASS_THRESHOLD;
    const float3 x =
        to_unit_vector(is_horizontal ? (float3)(0, normal.z, -normal.y) : (float3)(-normal.z, 0, normal.x));
    const Basis basis = {x, cross(normal, x), normal};
    return basis;
}

INLINE bool is_training_cell(const PathGuiding* guiding, u32 slot) {
    return guiding->view->is_training && slot != guiding->view->slot_count;
}

// Returns the hashes of the four nested cells that contain `position`, coarsest first.
INLINE uint4 compute_cell_hashes(const GuidingView* view, float3 position, float3 normal, float3 eye) {
    const float3 offset = position - eye;
    const float size =
        bounded(view->cell_size_per_distance * root(dot(offset, offset)), view->min_cell_size, view->max_cell_size);
    const u32 exponent = as_uint(size) >> 23;
    // The offset keeps axis-aligned walls at round coordinates away from cell boundaries.
    const float3 grid = position * as_float((257 - exponent) << 23) + 0.37f;
    const int3 classes = (normal > NORMAL_CLASS_THRESHOLD) - (normal < -NORMAL_CLASS_THRESHOLD);
    const int4 shifts = (int4)(3, 2, 1, 0);
#define CELL(axis) as_uint4((int4)((int)round_down(grid.axis)) >> shifts)
    uint4 hashes = CELL(x) * 0x8da6b343u + CELL(y) * 0xd8163841u + CELL(z) * 0xcb1ab31fu +
                   (as_uint4(shifts) + 4 * (classes.x + 3 * classes.y + 9 * classes.z + 27 * exponent)) * 0x9e3779b9u;
#undef CELL
    return MIX_BITS(hashes);
}

// Returns the slot of the finest allocated cell. During training, also counts the visit and requests the next finer
// cell.
INLINE u32 lookup_guiding_cell(const PathGuiding* guiding, float3 position, float3 normal, float3 eye) {
    const uint4 hashes = compute_cell_hashes(guiding->view, position, normal, eye);
    const uint4 slots = (hashes & 0xffffu) * guiding->view->slot_count >> 16, tags = hashes >> 16 | 1u;
    global const NO_GATHER u32* table = guiding->keys;
    const uint4 keys = (uint4)(table[slots.x], table[slots.y], table[slots.z], table[slots.w]);
    const int4 is_match = keys >> 16 == tags;
    const uint4 ranked = (slots | (uint4)(1, 2, 3, 4) << 16) & as_uint4(is_match);
    const uint2 best_pair = max(ranked.lo, ranked.hi);
    const u32 slot = max(max(best_pair.x, best_pair.y), guiding->view->slot_count) & 0xffffu;
    if (!guiding->view->is_training) return slot;

    if (is_training_cell(guiding, slot)) atomic_inc(&guiding->sums[slot].visits);
    const int4 has_finer_match = (int4)(is_match.y | is_match.z | is_match.w, is_match.z | is_match.w, is_match.w, 0);
    const int4 is_claimable = (keys == 0) & ~has_finer_match;
    const uint2 claim = is_claimable.x   ? (uint2)(slots.x, tags.x)
                        : is_claimable.y ? (uint2)(slots.y, tags.y)
                        : is_claimable.z ? (uint2)(slots.z, tags.z)
                                         : (uint2)(slots.w, tags.w);
    if (is_claimable.x | is_claimable.y | is_claimable.z | is_claimable.w)
        atomic_max(guiding->claims + claim.x, claim.y << 16 | slot);
    return slot;
}

// A light or direction sample drawn from a cell, recorded once its radiance is known.
typedef struct GuidingSample {
    u32 slot;
    u32 bin;
    float weight;  // compensates for the probability with which the sample was drawn
} GuidingSample;

INLINE void record_guiding_sample(const PathGuiding* guiding, GuidingSample guiding_sample, float radiance,
                                  bool by_light_sampling) {
    if (!is_training_cell(guiding, guiding_sample.slot)) return;
    const float value = native_divide(radiance, guiding->view->radiance_scale),
                weighted_value = value * guiding_sample.weight;
    if (!(weighted_value > 0)) return;
    global GuidingSums* sums = guiding->sums + guiding_sample.slot;
    fixed_point_add(sums->total, weighted_value);
    fixed_point_add(
        by_light_sampling ? sums->light_squares[guiding_sample.bin] : sums->direction_squares[guiding_sample.bin],
        weighted_value * value);
}

#endif

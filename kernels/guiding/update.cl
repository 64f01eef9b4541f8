// The training steps of path guiding, which run between launches with one work item per slot.
#include "guiding/path_guiding.h"

#define SUBDIVISION_VISITS 768
#define INHERITED_VISITS 160
#define MAX_RETAINED_VISITS 0x10000
#define HALF_CONFIDENCE_VISITS 48

#define FOR_EACH_BIN(bin) NO_UNROLL for (int bin = 0; bin < BIN_COUNT; ++bin)

kernel void reset_guiding_cells(global u32* keys, global GuidingCell* cells, global u32* claims, GuidingView view,
                                LightPrior prior) {
    const u32 slot = get_global_id(0);
    if (slot < view.slot_count) keys[slot] = claims[slot] = 0;
    if (slot != view.slot_count) return;
    float uniform_weights[BIN_COUNT];
    FOR_EACH_BIN(bin) uniform_weights[bin] = 1;
    const GuidingCell fallback = {-1, 0, 0, 1, make_distribution(prior.weights), make_distribution(uniform_weights)};
    cells[slot] = fallback;
}

INLINE void store_scaled(global u32* destination, global const u32* source, float scale) {
    vstore2(as_uint2((long)(fixed_point_load(source) * (scale * FIXED_POINT_ONE))), 0, destination);
}

// Copies `source` to `destination`, rescaled to a visit count of `visits`.
INLINE void store_rescaled(global GuidingSums* destination, global const GuidingSums* source, u32 visits) {
    const float scale = (float)visits / source->visits;
    destination->visits = destination->visits_at_last_decay = visits;
    store_scaled(destination->total, source->total, scale);
    FOR_EACH_BIN(bin) {
        store_scaled(destination->light_squares[bin], source->light_squares[bin], scale);
        store_scaled(destination->direction_squares[bin], source->direction_squares[bin], scale);
    }
}

// For a moving camera: frees the cells that were not visited since the previous call, and bounds the sums of the
// others.
kernel void decay_guiding_cells(global u32* keys, global GuidingSums* sums, GuidingView view) {
    const u32 slot = get_global_id(0);
    if (slot >= view.slot_count || keys[slot] == 0) return;
    global GuidingSums* cell_sums = sums + slot;
    if (cell_sums->visits == cell_sums->visits_at_last_decay) keys[slot] = 0;
    cell_sums->visits_at_last_decay = cell_sums->visits;
    if (cell_sums->visits > MAX_RETAINED_VISITS) store_rescaled(cell_sums, cell_sums, MAX_RETAINED_VISITS);
}

// Allocates the requested cells. A new cell inherits its parent's sums, rescaled to INHERITED_VISITS.
kernel void subdivide_guiding_cells(global u32* keys, global u32* claims, global GuidingSums* sums, GuidingView view) {
    const u32 slot = get_global_id(0);
    if (slot >= view.slot_count || claims[slot] == 0) return;
    const u32 claim = claims[slot], parent = claim & 0xffffu;
    claims[slot] = 0;
    global GuidingSums* cell_sums = sums + slot;
    if (parent == view.slot_count) {
        for (u32 i = 0; i < sizeof(GuidingSums) / sizeof(uint4); ++i) ((global uint4*)cell_sums)[i] = 0;
    } else {
        if (sums[parent].visits < SUBDIVISION_VISITS) return;
        store_rescaled(cell_sums, sums + parent, INHERITED_VISITS);
    }
    keys[slot] = claim;
}

// Sampling a bin in proportion to its root mean square minimizes variance. The result is mixed with the prior
// (defensive sampling), whose weight falls as the visit count grows.
kernel void rebuild_guiding_distributions(global const u32* keys, global const GuidingSums* all_sums,
                                          global GuidingCell* cells, GuidingView view, LightPrior prior) {
    const u32 slot = get_global_id(0);
    if (slot >= view.slot_count || keys[slot] == 0) return;
    global const GuidingSums* sums = all_sums + slot;
    global GuidingCell* cell = cells + slot;
    if (sums->visits < 4) {
        *cell = cells[view.slot_count];
        return;
    }
    const float visits = sums->visits, uncertainty = HALF_CONFIDENCE_VISITS / (HALF_CONFIDENCE_VISITS + visits);
    float weights[BIN_COUNT];
    cell->mean = most(fixed_point_load(sums->total), 0.0f) / visits;
    cell->uncertainty = uncertainty;

    float lights = 0;
    FOR_EACH_BIN(bin) lights += weights[bin] = safe_root(fixed_point_load(sums->light_squares[bin]));
    const float light_prior_weight = (0.06f + 1.5f * uncertainty) * most(lights, 1e-10f);
    // The cast makes Mesa 22.3 copy the argument; llvmpipe crashes on a loop that indexes a kernel argument.
    FOR_EACH_BIN(bin) weights[bin] += light_prior_weight * ((const float*)&prior)[bin];
    cell->lights = make_distribution(weights);
    cell->light_rms = lights / root(visits);

    // Each direction bin is blurred with its neighbors, which smooths out noise and the parallax within the cell.
    float squares[BIN_COUNT], directions = 0;
    FOR_EACH_BIN(bin) squares[bin] = most(fixed_point_load(sums->direction_squares[bin]), 0.0f);
    const float blur_weight = least(0.1f + 1.5f * uncertainty, 0.8f);
    FOR_EACH_BIN(bin) {
        const int ring = bin & ~7;
        const float neighbor_sum = squares[ring + ((bin + 1) & 7)] + squares[ring + ((bin + 7) & 7)] +
                                   squares[bin < 8 ? bin ^ 4 : bin - 8] + squares[bin < 56 ? bin + 8 : bin];
        directions += weights[bin] = root((1 - blur_weight) * squares[bin] + 0.25f * blur_weight * neighbor_sum);
    }
    const float direction_prior_weight = (0.12f + 3 * uncertainty) * most(directions, 1e-10f) / BIN_COUNT;
    FOR_EACH_BIN(bin) weights[bin] += direction_prior_weight;
    cell->directions = make_distribution(weights);
    cell->bounce_rms = directions / root(visits * BIN_COUNT);
}

// The path guiding structure: a spatial hash grid whose cells are keyed by position and normal class. Cells are smaller
// near the camera, and are subdivided where many paths arrive.
#ifndef CLVIEW_SHARED_GUIDING_H
#define CLVIEW_SHARED_GUIDING_H

#include "shared/distribution.h"

// A key holds the cell's tag in its high 16 bits and its parent's slot in the low 16; 0 marks a free slot. The slot
// after the last holds the fallback cell, used wherever no cell is allocated.
#define MAX_GUIDING_SLOTS 0xffffu

// Radiance values are those reflected by a white Lambertian surface, in units of GuidingView::radiance_scale.
typedef struct ALIGNED GuidingCell {
    float mean;               // negative while unknown
    float light_rms;          // of one next-event estimation sample
    float bounce_rms;         // of one BSDF sample
    float uncertainty;        // falls from 1 towards 0 with the visit count
    Distribution lights;      // over the light clusters
    Distribution directions;  // over the unit square of square_to_cosine_hemisphere()
} GuidingCell;
CHECK_SIZE(GuidingCell, 304);

// Sums are 64-bit fixed-point numbers, so their value does not depend on the order of the additions.
typedef struct ALIGNED GuidingSums {
    u32 visits;
    u32 visits_at_last_decay;
    u32 total[2];
    u32 light_squares[BIN_COUNT][2];
    u32 direction_squares[BIN_COUNT][2];
} GuidingSums;
CHECK_SIZE(GuidingSums, 1040);

typedef struct GuidingView {
    float radiance_scale;          // a typical radiance of the scene
    float cell_size_per_distance;  // of the coarsest cells, per unit of camera distance
    float min_cell_size;
    float max_cell_size;
    float
        roulette_threshold;  // rays expected to contribute this fraction of their pixel always survive Russian roulette
    u32 slot_count;          // at most MAX_GUIDING_SLOTS; also the slot of the fallback cell
    u32 is_training;
} GuidingView;
CHECK_SIZE(GuidingView, 28);

typedef struct LightPrior {
    float weights[BIN_COUNT];  // sum to 1, or to 0 if the scene has no lights
} LightPrior;

#endif

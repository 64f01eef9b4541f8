#ifndef CLVIEW_SHARED_FILM_LAYOUT_H
#define CLVIEW_SHARED_FILM_LAYOUT_H

#include "shared/layout.h"

// CameraSample::position of a pixel that has no sample in this batch.
#define NO_SAMPLE_POSITION 0xffffffffU

// Cells per side of the filter table, which covers one quadrant.
#define FILTER_TABLE_SIDE 16

typedef struct FilmShape {
    i32 width;
    i32 height;
    float filter_radius;  // in pixels
    i32 pixel_radius;     // largest pixel offset at which a sample has weight
} FilmShape;
CHECK_SIZE(FilmShape, 16);

// The splat buffer is this header followed by the pixel sums, so a kernel needs only one pointer to splat.
typedef struct SplatHeader {
    FilmShape shape;
    float table[FILTER_TABLE_SIDE * FILTER_TABLE_SIDE];
    u32 dropped;
    u32 unused[3];
} SplatHeader;
CHECK_SIZE(SplatHeader, 1056);
#define SPLAT_WORDS_PER_PIXEL 6

// The gamma table has one cell for each value of a float's upper 16 bits, from 2^-28 to 1. Adding the lower 16 bits to
// a cell gives the correctly rounded byte in its upper 16 bits.
#define GAMMA_TABLE_FIRST_BITS 0x31800000U
#define GAMMA_TABLE_CELLS (28 * 128 + 1)

#define TONE_MAP_NONE 0
#define TONE_MAP_NEUTRAL 1
#define TONE_MAP_FILMIC 2

typedef struct DisplayParams {
    float gain;
    u32 tone_map;
    u32 opaque;
    float backdrop[3];  // linear color that the tone-mapped image is composited over; negative for none
} DisplayParams;
CHECK_SIZE(DisplayParams, 24);

#endif

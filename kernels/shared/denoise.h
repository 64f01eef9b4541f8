#ifndef CLVIEW_SHARED_DENOISE_H
#define CLVIEW_SHARED_DENOISE_H

#include "shared/camera_view.h"

// The denoiser's buffers are planes of floats, so that a CPU can vectorize over consecutive pixels. Each plane has a
// zero border as wide as the largest filter step, so taps need no bounds checks.
#define PLANE_BORDER 16
#define ATROUS_PASSES 5   // with steps of 1, 2, 4, 8 and 16 pixels
#define FIREFLY_RADIUS 3  // of the ring that firefly clamping compares a pixel with
#define WINDOW_RADIUS 7   // of the regression and error estimation windows

typedef struct PlaneShape {
    i32 width;
    i32 height;
    i32 pitch;          // row stride, in floats
    i32 plane;          // plane stride, in floats
    float pixel_angle;  // pixel size divided by depth
    float overlap;      // sample correlation between neighbors: 0 for the box filter, 1 for the default Gaussian
} PlaneShape;

// Feature buffers: means over the pixel filter. Feature rays continue through mirrors and clear glass.
enum {
    FEATURE_ALBEDO = 0,    // RGB; 0 for the environment
    FEATURE_EMISSION = 3,  // RGB: directly visible emitters and environment
    FEATURE_COVERAGE = 6,  // fraction of rays that hit a surface; later planes are means over those
    FEATURE_NORMAL = 7,    // XYZ
    FEATURE_DEPTH = 10,    // of the first surface, along the view direction
    FEATURE_GLOSS = 11,    // 0 to 1: how view-dependent the surface is
    FEATURE_PLANES = 12
};

// The unfiltered image. RAW_FEATURE_ERROR, from 0 to 1, is how unreliable the feature buffers are at the pixel.
enum { RAW_COLOR = 0, RAW_VARIANCE = 3, RAW_FEATURE_ERROR = 4, RAW_PLANES = 5 };

// The demodulated light, (color - emission) / albedo, which is the signal that is filtered.
enum {
    LIGHT_COLOR = 0,
    LIGHT_VARIANCE = 3,       // summed over RGB
    LIGHT_CONFIDENCE = 4,     // the pixel's weight as a filter tap
    LIGHT_NORMAL = 5,         // weighted mean normal of the contributing pixels
    LIGHT_CENTER_WEIGHT = 8,  // weight of the pixel's own sample in the filtered value
    LIGHT_SAMPLES = 5,        // before filtering: sample count of film plus history
};

// Buffers are reused by several stages, and are sized for the largest.
enum { CLAMPED_PLANES = 7, SCRATCH_PLANES = 9 };

// One pixel of temporal history.
typedef struct HistoryPixel {
    float light[3];
    float samples;
    float normal[3];
    float depth;
} HistoryPixel;
CHECK_SIZE(HistoryPixel, 32);

typedef struct Reprojection {
    CameraView current;
    CameraView previous;
    i32 width;  // of the previous frame
    i32 height;
    float max_samples;  // upper bound on the history's weight
} Reprojection;
CHECK_SIZE(Reprojection, 156);

#endif

#ifndef CLVIEW_SHARED_TRACE_FRAME_H
#define CLVIEW_SHARED_TRACE_FRAME_H

#include "shared/camera_view.h"
#include "shared/guiding.h"
#include "shared/lights.h"

#define MAX_BOUNCES 255

// Parameters that are constant over one launch.
typedef struct TraceFrame {
    CameraView camera;
    EnvironmentView environment;
    GuidingView guiding;
    u32 has_extras;
    u32 has_lights;
    i32 image_size[2];
    i32 crop_origin[2];  // the film covers this region of the image
    i32 crop_size[2];
    u32 seed;
    u32 bounces;
    u32 diffuse_bounces;  // from this bounce on, a diffuse vertex terminates the path
    float clay;           // albedo of the override material; negative to disable it
    // The launch covers paths first_path to first_path + path_count of a batch: see TileBatch.
    u32 run_stride;  // runs are visited with this stride, modulo run_count
    u32 run_count;
    u32 first_path;
    u32 path_count;
} TraceFrame;

// The number of 16-byte words of a path or a shadow ray in integrator/queues.h.
#define QUEUE_ENTRY_WORDS 4

// The wavefront integrator's queue lengths and read positions for one bounce.
typedef struct BounceCounters {
    u32 paths;
    u32 paths_fetched;
    u32 shadows;
    u32 shadows_fetched;
} BounceCounters;

#endif

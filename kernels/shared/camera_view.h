#ifndef CLVIEW_SHARED_CAMERA_VIEW_H
#define CLVIEW_SHARED_CAMERA_VIEW_H

#include "shared/layout.h"

// The device representation of a camera. The three axes are unit vectors.
typedef struct CameraView {
    float eye[3];
    float half_width;  // of the image plane at distance 1
    float right[3];
    float half_height;
    float up[3];
    float lens_radius;
    float forward[3];
    float focus_distance;
    // the orthographic view matches the perspective one at this distance; 0 for perspective
    float orthographic_distance;
    float near_distance;  // rays start on this plane
} CameraView;
CHECK_SIZE(CameraView, 72);

#endif

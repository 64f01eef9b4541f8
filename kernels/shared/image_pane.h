#ifndef CLVIEW_SHARED_IMAGE_PANE_H
#define CLVIEW_SHARED_IMAGE_PANE_H

#include "shared/layout.h"

// A window rectangle that displays an image: window position p maps to image position p * scale + shift.
typedef struct ImagePane {
    i32 origin[2];
    i32 size[2];
    i32 image_size[2];
    float shift[2];
    float scale;
    float gain;
    u32 highlights_non_finite;
} ImagePane;
CHECK_SIZE(ImagePane, 44);

#endif

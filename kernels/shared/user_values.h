#ifndef CLVIEW_SHARED_USER_VALUES_H
#define CLVIEW_SHARED_USER_VALUES_H

#include "shared/layout.h"

#define MAX_USER_VALUES 64

// Scene constants and parameter values for user code.
typedef struct UserValues {
    float origin[3];  // device-space origin, in model space
    float center[3];  // of the bounding sphere, in device space
    float radius;
    float values[MAX_USER_VALUES];  // parameters of the `surface` function
} UserValues;
CHECK_SIZE(UserValues, 28 + 4 * MAX_USER_VALUES);

#endif

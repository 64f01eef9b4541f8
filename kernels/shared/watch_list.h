// Included before user code, so it must not define short names such as u32.
#ifndef CLVIEW_SHARED_WATCH_LIST_H
#define CLVIEW_SHARED_WATCH_LIST_H

#define CLVIEW_MAX_WATCHES 64

typedef struct ClviewWatchEntry {
    int label;
    int kind;  // 'f', 'i' or 'u'
    int lane_count;
    int bits[4];
} ClviewWatchEntry;

// The values that one work item passed to watch().
typedef struct ClviewWatchList {
    int global_id[2];  // of the watched work item
    int call_count;    // may exceed CLVIEW_MAX_WATCHES
    ClviewWatchEntry entries[CLVIEW_MAX_WATCHES];
} ClviewWatchList;

#endif

// The implementation of watch(value); PreparedSource rewrites each call to CLVIEW_WATCH.
#ifndef CLVIEW_WORKBENCH_WATCH_H
#define CLVIEW_WORKBENCH_WATCH_H

#include "shared/watch_list.h"

#define CLVIEW_DEFINE_WATCH(Type, Wide, kind_code, count, widened)                                              \
    static inline __attribute__((overloadable, unused)) void clview_record_watch(global ClviewWatchList* list,  \
                                                                                 int label, Type v) {           \
        if (get_global_id(0) != (size_t)list->global_id[0] || get_global_id(1) != (size_t)list->global_id[1] || \
            get_global_id(2) != 0)                                                                              \
            return;                                                                                             \
        const int index = list->call_count++;                                                                   \
        if (index >= CLVIEW_MAX_WATCHES) return;                                                                \
        list->entries[index].label = label;                                                                     \
        list->entries[index].kind = kind_code;                                                                  \
        list->entries[index].lane_count = count;                                                                \
        vstore4(as_int4(convert_##Wide##4(widened)), 0, list->entries[index].bits);                             \
    }

#define CLVIEW_DEFINE_WATCH_OVERLOADS(Type, Wide, kind_code)    \
    CLVIEW_DEFINE_WATCH(Type, Wide, kind_code, 1, (Type##4)(v)) \
    CLVIEW_DEFINE_WATCH(Type##2, Wide, kind_code, 2, v.xyxy)    \
    CLVIEW_DEFINE_WATCH(Type##3, Wide, kind_code, 3, v.xyzz)    \
    CLVIEW_DEFINE_WATCH(Type##4, Wide, kind_code, 4, v)

CLVIEW_DEFINE_WATCH_OVERLOADS(float, float, 'f')
CLVIEW_DEFINE_WATCH_OVERLOADS(int, int, 'i')
CLVIEW_DEFINE_WATCH_OVERLOADS(uint, uint, 'u')
CLVIEW_DEFINE_WATCH_OVERLOADS(uchar, uint, 'u')
CLVIEW_DEFINE_WATCH_OVERLOADS(long, int, 'i')
CLVIEW_DEFINE_WATCH_OVERLOADS(ulong, uint, 'u')
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
CLVIEW_DEFINE_WATCH_OVERLOADS(double, float, 'f')
#endif

#define CLVIEW_WATCH(label, value) clview_record_watch(clview_watch, label, value)

#endif

// Overrides the work-item functions so that they report the full NDRange while only a slice of it is launched.
//
// Helper functions can call them too, so the full length cannot be a kernel argument. It is encoded as the global
// offset of an axis that is not sliced; src/user_kernel/run/sliced_launch.cpp is the host side.
//
//   range   launched as   sliced axis   axis whose offset is that axis's full length
//   1-D     2-D           0             1
//   2-D     3-D           1             2
//   3-D     3-D           2             0
#ifndef CLVIEW_WORKBENCH_GLOBAL_RANGE_H
#define CLVIEW_WORKBENCH_GLOBAL_RANGE_H

#define CLVIEW_QUERY static inline __attribute__((always_inline, unused))

CLVIEW_QUERY uint clview_work_dim(void) { return get_work_dim() == 2 ? 1 : get_global_offset(0) == 0 ? 2 : 3; }

CLVIEW_QUERY size_t clview_global_id(uint axis) {
    return get_global_id(axis) - (axis == clview_work_dim() % 3 ? get_global_offset(axis) : 0);
}

CLVIEW_QUERY size_t clview_global_size(uint axis) {
    return axis + 1 == clview_work_dim() ? get_global_offset((axis + 1) % 3) : get_global_size(axis);
}

CLVIEW_QUERY size_t clview_group_id(uint axis) {
    return get_group_id(axis) +
           (axis + 1 == clview_work_dim() ? (uint)get_global_offset(axis) / (uint)get_local_size(axis) : 0);
}

CLVIEW_QUERY size_t clview_num_groups(uint axis) { return clview_global_size(axis) / get_local_size(axis); }

CLVIEW_QUERY size_t clview_global_linear_id(void) {
    return (clview_global_id(2) * clview_global_size(1) + clview_global_id(1)) * clview_global_size(0) +
           clview_global_id(0);
}

#undef get_work_dim
#undef get_global_id
#undef get_global_size
#undef get_group_id
#undef get_num_groups
#undef get_global_offset
#undef get_global_linear_id
#define get_work_dim clview_work_dim
#define get_global_id clview_global_id
#define get_global_size clview_global_size
#define get_group_id clview_group_id
#define get_num_groups clview_num_groups
#define get_global_offset(axis) ((size_t)0)
#define get_global_linear_id clview_global_linear_id

#endif

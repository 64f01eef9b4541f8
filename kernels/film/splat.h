#ifndef CLVIEW_FILM_SPLAT_H
#define CLVIEW_FILM_SPLAT_H

#include "film/filter.h"
#include "lib/fixed_point.h"

typedef SplatHeader Splats;

static inline global u32* get_splat_sums(global const Splats* splats, size_t pixel) {
    return (global u32*)(splats + 1) + pixel * SPLAT_WORDS_PER_PIXEL;
}

// Distributes `color` over the pixels around `position` with the film's filter. The weights sum to 1, including those
// outside the image. `position` is in pixels from the top left corner: the first center is (0.5, 0.5).
static inline void splat(global Splats* splats, float2 position, float3 color) {
    if (!is_finite_color(color) || !is_finite_color((float3)(position, 0))) {
        atomic_inc(&splats->dropped);
        return;
    }
    const FilmShape shape = splats->shape;
    const float2 upper_bound = (float2)(shape.width, shape.height) + shape.filter_radius;
    if (any(position < -shape.filter_radius) || any(position > upper_bound)) return;

    const int2 center = convert_int2(floor(position));
    const int2 first = center - shape.pixel_radius, last = center + shape.pixel_radius;
    const float cells_per_pixel = FILTER_TABLE_SIDE / shape.filter_radius;
    float total = 0;
    for (int y = first.y; y <= last.y; ++y)
        for (int x = first.x; x <= last.x; ++x)
            total += get_filter_weight(splats->table, (x + 0.5f - position.x) * cells_per_pixel,
                                       (y + 0.5f - position.y) * cells_per_pixel);

    for (int y = max(first.y, 0); y <= min(last.y, shape.height - 1); ++y) {
        for (int x = max(first.x, 0); x <= min(last.x, shape.width - 1); ++x) {
            const float weight = get_filter_weight(splats->table, (x + 0.5f - position.x) * cells_per_pixel,
                                                   (y + 0.5f - position.y) * cells_per_pixel);
            // total is 0 exactly on a box filter's edge
            const float fraction = total > 0 ? weight / total : x == center.x && y == center.y;
            global u32* sums = get_splat_sums(splats, (size_t)y * shape.width + x);
            fixed_point_add(sums, color.x * fraction);
            fixed_point_add(sums + 2, color.y * fraction);
            fixed_point_add(sums + 4, color.z * fraction);
        }
    }
}

#endif

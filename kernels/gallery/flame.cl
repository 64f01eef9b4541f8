// A fractal flame (Draves and Reckase 2003). Each work item iterates randomly chosen maps and splats every point.
// @preset sierpinski pull=0.5 swirl=0 inversion=0 twist=0 brightness=0.01 view.zoom=1 view.pan=0
#include "clview.h"

#define ITERATIONS 64

float2 rotate_point(float2 p, float radians) {
    const float2 rotation = unit_circle(radians / (2 * M_PI_F) - round_down(radians / (2 * M_PI_F)));
    return (float2)(p.x * rotation.x - p.y * rotation.y, p.x * rotation.y + p.y * rotation.x);
}

// @size 8192
// @set film.filter=gaussian film.tone_map=neutral film.gamma=2.6 render.samples=64 view.zoom=0.8 view.pan=-0.15,0
kernel void flame(global Splats* film, int2 size, int sample, uint seed, float2 pan, float zoom,
                  float pull,        // Contraction factor of each map. @range 0.3 0.9 @default 0.66
                  float swirl,       // @range -4 4 @default 3
                  float inversion,   // @range 0 1 @default 0.5
                  float twist,       // @range -3.2 3.2 @default -2.4
                  float brightness)  // @range 0.001 1 @log @default 0.15
{
    const float2 vertices[3] = {(float2)(0, -1), (float2)(-1, 1), (float2)(1, 1)};
    // Not float3: NVIDIA's compiler packs a constant array of those, yet indexes it as padded.
    const float4 tints[3] = {(float4)(1, 0.25f, 0.03f, 0), (float4)(0.05f, 0.3f, 1, 0), (float4)(1, 0.75f, 0.3f, 0)};
    const float energy = brightness * size.y * size.y * zoom * zoom / (get_global_size(0) * ITERATIONS);

    Random random = make_random((int2)(get_global_id(0), 0), sample, seed);
    float2 p = random_float2(&random);
    float3 color = 0;
    for (int i = -20; i < ITERATIONS; ++i) {  // the first 20 converge to the attractor
        const int map = 3 * random_float(&random);
        p = rotate_point(pull * p + (1 - pull) * vertices[map], map * twist);
        if (map == 0) p = rotate_point(p, swirl * dot(p, p));
        if (map == 1) p = mix(p, p / (dot(p, p) + 1e-3f), inversion);
        color = (color + tints[map].xyz) / 2;
        if (i >= 0) splat(film, (0.4f * p - pan) * zoom * size.y + convert_float2(size) / 2, energy * color);
    }
}

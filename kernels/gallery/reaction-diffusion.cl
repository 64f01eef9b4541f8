// Gray-Scott reaction-diffusion of two chemicals. Drag with the left button to add the second.
// @preset cells feed=0.0367 kill=0.0649
// @preset waves feed=0.014 kill=0.045
#include "clview.h"

// @once @size /3
kernel void seed_chemicals(global float2* chemicals, int2 size, uint seed) {
    Random random = make_random(pixel_coordinates() / 8, 0, seed);
    chemicals[pixel_index(size)] = random_float(&random) < 0.03f ? (float2)(0.5f, 0.5f) : (float2)(1, 0);
}

// @pass @size /3 @repeat speed
kernel void react(global const float2* chemicals,
                  global float2* next,  // @next chemicals
                  int2 size, float4 mouse,
                  float feed,  // @range 0.01 0.1 @default 0.0545
                  float kill,  // @range 0.04 0.07 @default 0.062
                  int speed)   // Steps per frame. @range 0 200 @default 16
{
    const int x = get_global_id(0), y = get_global_id(1);
    global const float2* row = chemicals + y * size.x;
    const float2 center = row[x];
    const float2 neighbor_sum = row[max(x - 1, 0)] + row[min(x + 1, size.x - 1)] + row[x - (y > 0 ? size.x : 0)] +
                                row[x + (y + 1 < size.y ? size.x : 0)];
    const float v = most(center.y, 1e-9f);  // smaller values would multiply to denormals, which are slow on a CPU
    const float reaction = center.x * v * v;
    const float2 change = (float2)(0.2f, 0.1f) * (neighbor_sum - 4 * center) +
                          (float2)(feed * (1 - center.x) - reaction, reaction - (feed + kill) * v);
    const bool is_under_mouse = mouse.z > 0 && squared(x - mouse.x) + squared(y - mouse.y) < 30;
    next[y * size.x + x] = is_under_mouse ? (float2)(0.5f, 0.5f) : center + change;
}

kernel void paint(global float4* out, int2 size, global const float2* chemicals, int2 chemicals_size,
                  float3 ground,  // @color @default 0.005 0.02 0.05
                  float3 growth)  // @color @default 1 0.5 0.2
{
    const float2 position = most((convert_float2(pixel_coordinates()) - 1) / 3, (float2)0);
    const int2 low = convert_int2(position), high = min(low + 1, chemicals_size - 1);
    const float2 f = position - convert_float2(low);
    global const float2* above = chemicals + low.y * chemicals_size.x;
    global const float2* below = chemicals + high.y * chemicals_size.x;
    const float amount = mix(mix(above[low.x].y, above[high.x].y, f.x), mix(below[low.x].y, below[high.x].y, f.x), f.y);
    out[pixel_index(size)] = (float4)(mix(ground, growth, squared(saturated(2.8f * amount))), 1);
}

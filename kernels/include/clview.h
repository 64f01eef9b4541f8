// Helper library for user kernels: #include "clview.h". docs/kernels.md lists the functions.
#ifndef CLVIEW_H
#define CLVIEW_H

#include "film/splat.h"
#include "lib/camera.h"
#include "lib/random.h"
#include "lib/srgb.h"
#include "lib/surface_point.h"

// Pixels

// The linear index of this work item's pixel in a row-major image of `size`.
INLINE size_t pixel_index(int2 size) { return get_global_id(1) * size.x + get_global_id(0); }

INLINE int2 pixel_coordinates(void) { return (int2)(get_global_id(0), get_global_id(1)); }

// Random numbers

typedef struct Random {
    uint state;
} Random;

// An independent random stream for each (pixel, sample, seed). A 1-D kernel passes (int2)(id, 0).
INLINE Random make_random(int2 pixel, int sample, uint seed) {
    const Random random = {hash_pair(hash_pair(hash_pair(hash(seed), sample), pixel.y), pixel.x)};
    return random;
}

INLINE uint random_uint(Random* random) { return hash(random->state += 0x9e3779b9u); }

// Uniform in [0, 1).
INLINE float random_float(Random* random) { return to_unit_float(random_uint(random)); }

INLINE float2 random_float2(Random* random) {
    const float first = random_float(random);
    return (float2)(first, random_float(random));
}

// A cosine-weighted direction in the hemisphere around `normal`; the pdf is cos(theta) / pi.
INLINE float3 random_bounce(Random* random, float3 normal) {
    const Basis basis = make_basis_around(normal);
    return to_world(&basis, square_to_cosine_hemisphere(random_float2(random)));
}

// Camera rays

// The camera ray through `position`, in pixels from the top left vertex of an image of `size`.
INLINE Ray pixel_ray(CameraView camera, float2 position, int2 size) {
    return generate_camera_ray(&camera, position / convert_float2(size), (float2)0);
}

// Noise

INLINE float evaluate_lattice_gradient(int3 vertex, float3 offset) {
    const uint bits = hash(vertex.x * 0x8da6b343u + vertex.y * 0xd8163841u + vertex.z * 0xcb1ab31fu);
    const float3 gradient = convert_float3(as_int3((uint3)(bits, bits >> 10, bits >> 20) & 1023u)) * (2 / 1023.0f) - 1;
    return dot(gradient, offset);
}

// Gradient noise (Perlin 2002), approximately in [-1, 1] and 0 at integer coordinates.
INLINE float gradient_noise(float3 p) {
    const float3 cell = (float3)(round_down(p.x), round_down(p.y), round_down(p.z)), f = p - cell;
    const float3 fade = f * f * f * (f * (f * 6 - 15) + 10);
    float sum = 0;
    for (int i = 0; i < 8; ++i) {
        const int3 vertex = (int3)(i, i >> 1, i >> 2) & 1;
        const float3 weight = vertex != 0 ? fade : 1 - fade;
        sum += weight.x * weight.y * weight.z *
               evaluate_lattice_gradient(convert_int3(cell) + vertex, f - convert_float3(vertex));
    }
    return 1.5f * sum;
}

// Fractional Brownian motion: each octave of gradient_noise doubles the frequency and halves the amplitude.
INLINE float fractal_noise(float3 p, int octaves) {
    float sum = 0, amplitude = 0.5f;
    for (int i = 0; i < octaves; ++i, amplitude *= 0.5f, p = 2 * p.yzx + 7.3f) sum += amplitude * gradient_noise(p);
    return sum;
}

// Signed distance functions: negative inside, centred on the origin.

INLINE float sphere_distance(float3 p, float radius) { return length(p) - radius; }

INLINE float box_distance(float3 p, float3 half_size) {
    const float3 outside = fabs(p) - half_size;
    return length(most(outside, (float3)0)) + least(max_component(outside), 0.0f);
}

// A torus around the Y axis.
INLINE float torus_distance(float3 p, float radius, float thickness) {
    return length((float2)(length(p.xz) - radius, p.y)) - thickness;
}

// The smooth minimum of distances `a` and `b`, with a blend region of about `width`.
INLINE float smooth_union(float a, float b, float width) {
    return least(a, b) - squared(most(width - fabs(a - b), 0.0f)) / (4 * width);
}

// The unit normal at `p` of the distance function `float field(float3 p, Settings settings)`, by finite differences at
// the four vertices of a tetrahedron.
#define FIELD_NORMAL(field, p, settings, step)                                            \
    normalize((float3)(1, -1, -1) * field((p) + (step) * (float3)(1, -1, -1), settings) + \
              (float3)(-1, -1, 1) * field((p) + (step) * (float3)(-1, -1, 1), settings) + \
              (float3)(-1, 1, -1) * field((p) + (step) * (float3)(-1, 1, -1), settings) + \
              (float3)(1, 1, 1) * field((p) + (step) * (float3)(1, 1, 1), settings))

// The ray parameters at which `ray` enters (x) and exits (y) an axis-aligned box. x > y is a miss.
INLINE float2 box_span(Ray ray, float3 low, float3 high) {
    const float3 inverse = 1 / (fabs(ray.direction) < 1e-20f ? (float3)1e-20f : ray.direction);
    const float3 a = (low - ray.origin) * inverse, b = (high - ray.origin) * inverse;
    return (float2)(most(max_component(least(a, b)), 0.0f), -max_component(-most(a, b)));
}

#endif

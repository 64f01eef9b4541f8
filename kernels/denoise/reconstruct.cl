// Stages after the a-trous passes: a local regression on the normal restores small-scale shading, the image is
// remodulated, and an error estimate blends it with the raw image. Both use separable window sums (rows, then columns).
#include "denoise/lanes.h"

INLINE float get_window_weight(int offset) {
    return 1 - offset * offset * (1.0f / ((WINDOW_RADIUS + 1) * (WINDOW_RADIUS + 1)));
}

// The pixel's normal minus the weighted mean normal of the pixels that contributed to its filtered light.
INLINE Lanes3 get_normal_deviation(PlaneShape shape, global const float* features, global const float* filtered,
                                   int pixel_index) {
    return subtract3(VECTOR3(features, FEATURE_NORMAL, pixel_index), VECTOR3(filtered, LIGHT_NORMAL, pixel_index));
}

// Overwrites `clamped` with the weighted least-squares terms: the normal deviation, and the relative residual of the
// filter.
kernel void denoise_compute_residuals(global float* restrict clamped, global const float* restrict filtered,
                                      global const float* restrict features, PlaneShape shape) {
    const int pixel_index = get_work_item_index(shape);
    if (pixel_index < 0) return;
    const Lanes3 filtered_light = VECTOR3(filtered, LIGHT_COLOR, pixel_index);
    const Lanes level = clamp_min(sum3(filtered_light), TINY), inverse_level = reciprocal(level);
    const Lanes noise = clamp_max(VECTOR(clamped, LIGHT_VARIANCE, pixel_index) * inverse_level * inverse_level, 1e6f);
    const Lanes weight = VECTOR(clamped, LIGHT_CONFIDENCE, pixel_index) * reciprocal(sqrt(noise + 0.0012f));
    const Lanes residual = sum3(VECTOR3(clamped, LIGHT_COLOR, pixel_index)) * inverse_level - 1;
    store_vector3(shape, clamped, 0, pixel_index,
                  scale3(get_normal_deviation(shape, features, filtered, pixel_index), weight));
    VECTOR(clamped, 3, pixel_index) = weight * clamp_min(clamp_max(residual, 16.0f), -1);
}

kernel void denoise_fit_rows(global float* restrict moments, global const float* restrict terms, PlaneShape shape) {
    const int pixel_index = get_work_item_index(shape);
    if (pixel_index < 0) return;
    Lanes3 squares = broadcast3(0), products = broadcast3(0), with_residual = broadcast3(0);
#pragma unroll
    for (int dx = -WINDOW_RADIUS; dx <= WINDOW_RADIUS; ++dx) {
        const Lanes3 deviation = VECTOR3(terms, 0, pixel_index + dx),
                     weighted = scale3(deviation, get_window_weight(dx));
        squares.x += weighted.x * deviation.x;
        squares.y += weighted.y * deviation.y;
        squares.z += weighted.z * deviation.z;
        products.x += weighted.y * deviation.z;
        products.y += weighted.z * deviation.x;
        products.z += weighted.x * deviation.y;
        with_residual = multiply_add3(with_residual, weighted, VECTOR(terms, 3, pixel_index + dx));
    }
    store_vector3(shape, moments, 0, pixel_index, squares);
    store_vector3(shape, moments, 3, pixel_index, products);
    store_vector3(shape, moments, 6, pixel_index, with_residual);
}

// Gradient of the light with respect to the normal deviation: the ridge-regularized solution of the window's normal
// equations.
INLINE Lanes3 fit_columns(PlaneShape shape, global const float* moments, int pixel_index) {
    Lanes3 squares = broadcast3(14.0f), products = broadcast3(0), b = broadcast3(0);
    for (int dy = -WINDOW_RADIUS; dy <= WINDOW_RADIUS; ++dy) {
        const int tap = pixel_index + dy * shape.pitch;
        squares = multiply_add3(squares, VECTOR3(moments, 0, tap), get_window_weight(dy));
        products = multiply_add3(products, VECTOR3(moments, 3, tap), get_window_weight(dy));
        b = multiply_add3(b, VECTOR3(moments, 6, tap), get_window_weight(dy));
    }
    const Lanes xx = squares.x, yy = squares.y, zz = squares.z, yz = products.x, zx = products.y, xy = products.z;
    const Lanes3 row0 = {yy * zz - yz * yz, yz * zx - xy * zz, xy * yz - yy * zx};
    const Lanes3 row1 = {row0.y, xx * zz - zx * zx, xy * zx - xx * yz};
    const Lanes3 row2 = {row0.z, row1.z, xx * yy - xy * xy};
    const Lanes determinant = xx * row0.x + xy * row0.y + zx * row0.z;
    return scale3((Lanes3){dot3(row0, b), dot3(row1, b), dot3(row2, b)}, reciprocal(clamp_min(determinant, 1)));
}

// Limits light bleeding. A dark pixel next to a highlight is indistinguishable from one whose samples missed it, and
// could brighten 1000-fold. If a neighbor also stayed dark, the result is limited to 1.5 times the larger of that
// neighbor's light and the pixel's own samples.
INLINE Lanes3 limit_light_bleeding(PlaneShape shape, global const float* filtered, int pixel_index, Lanes3 light,
                                   Lanes3 albedo, Lanes sampled) {
    const Lanes reflected = dot3(albedo, light);
    Lanes min_neighbor = reflected;
#pragma unroll
    for (int side = 0; side < 4; ++side) {
        const int tap = pixel_index + (side % 2 * 2 - 1) * (side / 2 ? shape.pitch : 1);
        const Lanes neighbor = dot3(albedo, VECTOR3(filtered, LIGHT_COLOR, tap));
        min_neighbor = neighbor > 0 ? least(min_neighbor, neighbor) : min_neighbor;
    }
    // Near the edge of an emitter the demodulated light can be negative.
    const Lanes max_reflected = clamp_min(1.5f * most(min_neighbor, sampled), TINY);
    return scale3(light, reflected > max_reflected ? max_reflected * reciprocal(reflected) : (Lanes)(1));
}

enum { ESTIMATE_COLOR = 0, ESTIMATE_NOISE = 3, ESTIMATE_CHANGE = 4, ESTIMATE_SUMS = 5 };

// Writes the filtered color and, relative to it, the raw image's variance and the squared change made by the filter.
kernel void denoise_remodulate(global float* restrict estimate, global const float* restrict moments,
                               global const float* restrict filtered, global const float* restrict features,
                               global const float* restrict raw, PlaneShape shape) {
    const int pixel_index = get_work_item_index(shape);
    if (pixel_index < 0) return;
    const Lanes gain = 1 + 1.4f * dot3(fit_columns(shape, moments, pixel_index),
                                       get_normal_deviation(shape, features, filtered, pixel_index));
    const Lanes3 fitted = scale3(VECTOR3(filtered, LIGHT_COLOR, pixel_index), clamp_max(clamp_min(gain, 0.58f), 3));
    const Lanes3 albedo = VECTOR3(features, FEATURE_ALBEDO, pixel_index),
                 emission = VECTOR3(features, FEATURE_EMISSION, pixel_index);
    const Lanes3 noisy = VECTOR3(raw, RAW_COLOR, pixel_index);
    const Lanes3 light =
        limit_light_bleeding(shape, filtered, pixel_index, fitted, albedo, sum3(subtract3(noisy, emission)));
    const Lanes3 color = {clamp_min(emission.x + albedo.x * light.x, 0), clamp_min(emission.y + albedo.y * light.y, 0),
                          clamp_min(emission.z + albedo.z * light.z, 0)};
    const Lanes relative = reciprocal(dot3(color, color) + 0.61f * dot3(noisy, noisy) + TINY);
    store_vector3(shape, estimate, ESTIMATE_COLOR, pixel_index, color);
    // Subtracts the part of the pixel's own noise that survives in the filtered value.
    const Lanes retained_noise = (2.2f + 0.72f * shape.overlap) * VECTOR(filtered, LIGHT_CENTER_WEIGHT, pixel_index);
    VECTOR(estimate, ESTIMATE_NOISE, pixel_index) =
        relative * VECTOR(raw, RAW_VARIANCE, pixel_index) * clamp_min(1 - retained_noise, 0);
    VECTOR(estimate, ESTIMATE_CHANGE, pixel_index) = relative * distance_squared3(color, noisy);
}

kernel void denoise_sum_error_rows(global float* estimate, PlaneShape shape) {
    const int pixel_index = get_work_item_index(shape);
    if (pixel_index < 0) return;
    Lanes noise = 0, change = 0;
#pragma unroll
    for (int dx = -WINDOW_RADIUS; dx <= WINDOW_RADIUS; ++dx) {
        noise += get_window_weight(dx) * VECTOR(estimate, ESTIMATE_NOISE, pixel_index + dx);
        change += get_window_weight(dx) * VECTOR(estimate, ESTIMATE_CHANGE, pixel_index + dx);
    }
    VECTOR(estimate, ESTIMATE_SUMS, pixel_index) = noise;
    VECTOR(estimate, ESTIMATE_SUMS + 1, pixel_index) = change;
}

// The squared change is the raw variance plus the filter's error, so noise / change is the blend factor that minimizes
// the error (James and Stein 1961), and up to twice that still beats the raw image. The factor falls with the variance.
INLINE Lanes compute_blend_factor(PlaneShape shape, global const float* estimate, int pixel_index, float samples) {
    Lanes noise = 0, change = TINY;
    for (int dy = -WINDOW_RADIUS; dy <= WINDOW_RADIUS; ++dy) {
        noise += get_window_weight(dy) * VECTOR(estimate, ESTIMATE_SUMS, pixel_index + dy * shape.pitch);
        change += get_window_weight(dy) * VECTOR(estimate, ESTIMATE_SUMS + 1, pixel_index + dy * shape.pitch);
    }
    // A change far above both the neighbors' and the pixel's own variance is likely detail that the feature buffers
    // lack.
    noise += 30 * VECTOR(estimate, ESTIMATE_NOISE, pixel_index);
    change += 30 * VECTOR(estimate, ESTIMATE_CHANGE, pixel_index);
    const float scale = (1.7f + 1.7f * native_rsqrt(samples)) / (1 + samples / 4000);
    return clamp_max(scale * noise * reciprocal(change), 1);
}

// Without `has_half_buffer` the variance is unknown, and the filtered color is used as it is. The filtered color has
// the silhouette of the feature buffers and the raw color that of `coverage_sums`, so coverage is blended with the same
// factor.
kernel void denoise_blend(global float4* restrict linear, global const float* restrict estimate,
                          global const float* restrict raw, global const float* restrict features,
                          global const float4* restrict coverage_sums, PlaneShape shape, float samples,
                          u32 has_half_buffer) {
    const int pixel_index = get_work_item_index(shape);
    if (pixel_index < 0) return;
    const Lanes blend_factor = has_half_buffer ? compute_blend_factor(shape, estimate, pixel_index, samples) *
                                                     (1 - VECTOR(raw, RAW_FEATURE_ERROR, pixel_index))
                                               : (Lanes)(1);
    const Lanes3 noisy = VECTOR3(raw, RAW_COLOR, pixel_index);
    const Lanes3 color =
        multiply_add3(noisy, subtract3(VECTOR3(estimate, ESTIMATE_COLOR, pixel_index), noisy), blend_factor);

    const float* channels = (const float*)&color;
    const int x = get_global_id(0) * LANES;
    for (int lane = 0; lane < min(LANES, shape.width - x); ++lane) {
        const int pixel = get_global_id(1) * shape.width + x + lane;
        float coverage = 1;
        if (coverage_sums && coverage_sums[pixel].w > 0)
            coverage = mix(coverage_sums[pixel].y / coverage_sums[pixel].w,
                           PIXEL(features, FEATURE_COVERAGE, pixel_index + lane), ((const float*)&blend_factor)[lane]);
        linear[pixel] = (float4)(channels[lane], channels[LANES + lane], channels[2 * LANES + lane], coverage);
    }
}

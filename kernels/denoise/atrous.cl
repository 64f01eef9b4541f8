// The edge-avoiding a-trous filter (Dammertz et al. 2010), guided by variance as in Schied et al. 2017, "Spatiotemporal
// Variance-Guided Filtering".
#include "denoise/lanes.h"

// The smaller of the two one-sided depth differences along an axis, so that a discontinuity does not count as a slope.
INLINE Lanes compute_depth_slope(PlaneShape shape, global const float* features, int pixel_index, int step,
                                 Lanes depth) {
    return least(absolute(VECTOR(features, FEATURE_DEPTH, pixel_index + step) - depth),
                 absolute(VECTOR(features, FEATURE_DEPTH, pixel_index - step) - depth));
}

// The largest depth difference between adjacent pixels of one surface.
INLINE Lanes compute_depth_tolerance(PlaneShape shape, global const float* features, int pixel_index, Lanes depth) {
    const Lanes slope = compute_depth_slope(shape, features, pixel_index, 1, depth) +
                        compute_depth_slope(shape, features, pixel_index, shape.pitch, depth);
    return 0.91f * slope + 1.0f * shape.pixel_angle * depth + TINY;
}

// Means over the 24 nearest pixels, weighted by normal similarity. Squares and variances are summed over RGB.
typedef struct Neighborhood {
    Lanes weight;
    Lanes3 light;
    Lanes square, variance;
    Lanes noise_fraction;  // variance / (square + variance)
    Lanes black_fraction;  // fraction of the pixels with zero light
} Neighborhood;

INLINE Neighborhood compute_neighborhood(PlaneShape shape, global const float* light, global const float* features,
                                         int pixel_index) {
    const Lanes3 normal = VECTOR3(features, FEATURE_NORMAL, pixel_index);
    Neighborhood sum = {.weight = TINY};
    for (int dy = -2; dy <= 2; ++dy) {
#pragma unroll
        for (int dx = -2; dx <= 2; ++dx) {
            const int tap = pixel_index + dy * shape.pitch + dx;
            if (dx == 0 && dy == 0) continue;
            const Lanes normal_distance = 15.0f * distance_squared3(VECTOR3(features, FEATURE_NORMAL, tap), normal);
            const Lanes weight =
                VECTOR(light, LIGHT_CONFIDENCE, tap) * (approximate_exp_decay(normal_distance) + 0.002f);
            const Lanes3 tap_light = VECTOR3(light, LIGHT_COLOR, tap);
            const Lanes square = dot3(tap_light, tap_light), variance = VECTOR(light, LIGHT_VARIANCE, tap);
            sum.weight += weight;
            sum.light = multiply_add3(sum.light, tap_light, weight);
            sum.black_fraction += square > 0 ? (Lanes)(0) : weight;
            sum.square += weight * square;
            sum.variance += weight * variance;
            sum.noise_fraction += weight * (variance + TINY) * reciprocal(square + variance + TINY);
        }
    }
    const Lanes inverse_weight = reciprocal(sum.weight);
    return (Neighborhood){sum.weight,
                          scale3(sum.light, inverse_weight),
                          sum.square * inverse_weight,
                          sum.variance * inverse_weight,
                          clamp_max(sum.noise_fraction * inverse_weight, 0.999f),
                          sum.black_fraction * inverse_weight};
}

// The maximum squared light on a ring of 8 pixels outside the pixel filter's support. Infinite if one of them is black:
// where light paths are rare, an isolated bright pixel is not an outlier.
INLINE Lanes compute_ring_maximum(PlaneShape shape, global const float* light, int pixel_index) {
    Lanes maximum = 0;
#pragma unroll
    for (int i = 0; i < 9; ++i) {
        if (i == 4) continue;
        const Lanes3 tap_light =
            VECTOR3(light, LIGHT_COLOR, pixel_index + FIREFLY_RADIUS * ((i / 3 - 1) * shape.pitch + i % 3 - 1));
        const Lanes square = dot3(tap_light, tap_light);
        maximum = square > 0 ? most(maximum, square) : (Lanes)(INFINITY);
    }
    return maximum;
}

// The pixel's light, clamped to 4 times the ring's maximum unless the half buffers agree on a larger value.
INLINE Lanes3 clamp_to_ring(PlaneShape shape, global const float* light, int pixel_index, bool has_half_buffer) {
    const Lanes3 center = VECTOR3(light, LIGHT_COLOR, pixel_index);
    const Lanes inverse_square = reciprocal(dot3(center, center) + TINY);
    const Lanes scale = sqrt(clamp_max(16 * compute_ring_maximum(shape, light, pixel_index) * inverse_square, 1));
    return scale3(center, has_half_buffer
                              ? most(scale, 1 - 10 * VECTOR(light, LIGHT_VARIANCE, pixel_index) * inverse_square)
                              : scale);
}

// Moves an outlier towards its neighborhood mean if its own variance explains the difference; filtering would otherwise
// spread it into a blotch. Also pools the variance, since one pixel's estimate is unreliable. Without
// `has_half_buffer`, the spatial variance is used.
kernel void denoise_clamp_fireflies(global float* restrict clamped, global const float* restrict light,
                                    global const float* restrict features, PlaneShape shape, u32 has_half_buffer) {
    const int pixel_index = get_work_item_index(shape);
    if (pixel_index < 0) return;
    const Neighborhood neighborhood = compute_neighborhood(shape, light, features, pixel_index);
    const Lanes3 center = clamp_to_ring(shape, light, pixel_index, has_half_buffer);
    const Lanes confidence = VECTOR(light, LIGHT_CONFIDENCE, pixel_index),
                center_variance = VECTOR(light, LIGHT_VARIANCE, pixel_index);
    const Lanes samples = clamp_min(VECTOR(light, LIGHT_SAMPLES, pixel_index), 1);
    const Lanes squared_mean = dot3(neighborhood.light, neighborhood.light),
                spatial_variance = clamp_min(neighborhood.square - squared_mean, 0);

    const Lanes distance_squared = distance_squared3(center, neighborhood.light) + TINY;
    const Lanes expected_distance =
        (mix(25.0f, 4.8f, shape.overlap) * spatial_variance + 0.0081f * samples * squared_mean) * confidence;
    Lanes scale = sqrt(clamp_max(expected_distance * reciprocal(distance_squared), 1));
    if (has_half_buffer)
        scale = most(scale, 1 - 70.0f * center_variance * reciprocal(distance_squared * confidence + TINY));
    scale = neighborhood.weight > 1e-6f ? scale : (Lanes)(1);
    const Lanes3 clamped_light = multiply_add3(neighborhood.light, subtract3(center, neighborhood.light), scale);

    // Next to a bright region the pooled variance is that region's, and would let its light bleed in. It is therefore
    // bounded by the pixel's own brightness, and by the neighbors' only where the pixel may have missed a rare path. On
    // glossy surfaces bright neighbors are more likely a highlight, unless many others are black.
    const Lanes missed_path_variance =
        squared_mean * most(reciprocal(1 + 300.0f * VECTOR(features, FEATURE_GLOSS, pixel_index)),
                            clamp_max(4.0f * neighborhood.black_fraction * neighborhood.black_fraction, 1));
    const Lanes noise = neighborhood.noise_fraction, square = dot3(clamped_light, clamped_light);
    const Lanes pooled = has_half_buffer ? neighborhood.variance : 1.0f * spatial_variance;
    const Lanes bound =
        has_half_buffer ? 0.7f * (square + 2.5f * noise * noise * missed_path_variance) * noise * reciprocal(1 - noise)
                        : 0.35f * (square + 33.0f * missed_path_variance);
    Lanes variance = pooled * (bound * reciprocal(pooled + bound + TINY)) +
                     0.14f * missed_path_variance * reciprocal(samples * samples);
    if (has_half_buffer) variance += 0.079f * center_variance * scale * scale;

    const Lanes mask = confidence > 0 ? (Lanes)(1) : (Lanes)(0);
    store_vector3(shape, clamped, LIGHT_COLOR, pixel_index, scale3(clamped_light, mask));
    VECTOR(clamped, LIGHT_VARIANCE, pixel_index) = mask * variance * reciprocal(clamp_min(confidence, 0.01f));
    VECTOR(clamped, LIGHT_CONFIDENCE, pixel_index) = confidence;
}

typedef struct AtrousPass {
    float edge_weight;       // weight of a tap that shares an edge with the center
    float light_scale;       // scale of the squared light difference over the variance
    float overlap_variance;  // extra relative variance left where the pixel filter correlates neighbors
} AtrousPass;

constant AtrousPass atrous_passes[ATROUS_PASSES] = {
    {0.7f, 0.0032f, 1.1f}, {0.63f, 0.018f, 0.53f}, {0.54f, 0.02f, 0}, {0.35f, 0.015f, 0}, {0.19f, 0.035f, 0}};

INLINE Lanes relative_distance_squared(Lanes a, Lanes b) { return (a - b) * (a - b) * reciprocal(a * b + 1e-6f); }

// One pass of 3 x 3 taps that are 2^`pass` pixels apart. `normals` is LIGHT_NORMAL, or FEATURE_NORMAL in pass 0.
kernel void denoise_filter_atrous(global float* restrict filtered, global const float* restrict light,
                                  global const float* restrict normals, int normal_plane,
                                  global const float* restrict features, PlaneShape shape, int pass,
                                  u32 has_half_buffer) {
    const int pixel_index = get_work_item_index(shape);
    if (pixel_index < 0) return;
    const AtrousPass parameters = atrous_passes[pass];
    const int step = 1 << pass;
    const Lanes3 color = VECTOR3(light, LIGHT_COLOR, pixel_index),
                 normal = VECTOR3(features, FEATURE_NORMAL, pixel_index);
    const Lanes3 albedo = VECTOR3(features, FEATURE_ALBEDO, pixel_index);
    const Lanes variance = VECTOR(light, LIGHT_VARIANCE, pixel_index),
                confidence = VECTOR(light, LIGHT_CONFIDENCE, pixel_index);
    const Lanes depth = VECTOR(features, FEATURE_DEPTH, pixel_index),
                gloss = VECTOR(features, FEATURE_GLOSS, pixel_index);

    const Lanes depth_scale = reciprocal(compute_depth_tolerance(shape, features, pixel_index, depth) * step);
    const Lanes albedo_scale = (0.15f + 0.083f * gloss) * confidence;
    // A change of normal changes the light proportionally, which matters once the relative noise is below that.
    const Lanes signal_to_noise = clamp_max(dot3(color, color) * reciprocal(variance + TINY), 2000.0f);
    const Lanes normal_scale = (1.0f + 0.095f * signal_to_noise) * (1 + 3.9f * gloss);
    const Lanes light_scale = parameters.light_scale * (1 + (has_half_buffer ? 1.3f : 0.26f) * gloss);

    Lanes weights = confidence, kernel_weights = 1, variances = confidence * confidence * variance;
    Lanes3 colors = scale3(color, confidence),
           mean_normal = scale3(VECTOR3(normals, normal_plane, pixel_index), confidence);
#pragma unroll
    for (int i = 0; i < 9; ++i) {
        if (i == 4) continue;
        const int offset = ((i / 3 - 1) * shape.pitch + i % 3 - 1) * step, tap = pixel_index + offset;
        const Lanes3 tap_light = VECTOR3(light, LIGHT_COLOR, tap), tap_albedo = VECTOR3(features, FEATURE_ALBEDO, tap);
        const Lanes tap_variance = VECTOR(light, LIGHT_VARIANCE, tap),
                    tap_confidence = VECTOR(light, LIGHT_CONFIDENCE, tap);
        // A linear gradient cancels against the opposite tap; only the second difference causes bias.
        const Lanes curvature = tap_confidence * VECTOR(light, LIGHT_CONFIDENCE, pixel_index - offset) *
                                distance_squared3(subtract3(tap_light, color),
                                                  subtract3(color, VECTOR3(light, LIGHT_COLOR, pixel_index - offset)));
        const Lanes depth_distance = (VECTOR(features, FEATURE_DEPTH, tap) - depth) * depth_scale;
        const Lanes albedo_distance = relative_distance_squared(albedo.x, tap_albedo.x) +
                                      relative_distance_squared(albedo.y, tap_albedo.y) +
                                      relative_distance_squared(albedo.z, tap_albedo.z);
        // The tap's variance has almost no weight, so a firefly receives its neighbors' light but does not spread.
        const Lanes distance_squared =
            depth_distance * depth_distance +
            normal_scale * distance_squared3(VECTOR3(features, FEATURE_NORMAL, tap), normal) +
            albedo_scale * albedo_distance * tap_confidence +
            light_scale * (distance_squared3(tap_light, color) + 0.36f * curvature) *
                reciprocal(variance + 0.00058f * tap_variance + TINY);
        const Lanes kernel_weight = (i % 2 ? parameters.edge_weight : parameters.edge_weight * parameters.edge_weight) *
                                    approximate_exp_decay(distance_squared),
                    weight = kernel_weight * tap_confidence;
        kernel_weights += kernel_weight;
        weights += weight;
        colors = multiply_add3(colors, tap_light, weight);
        mean_normal = multiply_add3(mean_normal, VECTOR3(normals, normal_plane, tap), weight);
        variances += weight * weight * tap_variance;
    }
    const Lanes inverse_weight = confidence > 0 ? reciprocal(clamp_min(weights, 1e-9f)) : (Lanes)(0);
    const Lanes remaining_variance = variances * inverse_weight * inverse_weight;
    store_vector3(shape, filtered, LIGHT_COLOR, pixel_index, scale3(colors, inverse_weight));
    store_vector3(shape, filtered, LIGHT_NORMAL, pixel_index, scale3(mean_normal, inverse_weight));
    VECTOR(filtered, LIGHT_VARIANCE, pixel_index) =
        remaining_variance * (1 + parameters.overlap_variance * shape.overlap) +
        0.074f * least(variance, 20 * remaining_variance);
    VECTOR(filtered, LIGHT_CONFIDENCE, pixel_index) =
        confidence > 0 ? weights * reciprocal(kernel_weights) : (Lanes)(0);
    VECTOR(filtered, LIGHT_CENTER_WEIGHT, pixel_index) =
        confidence * inverse_weight * (pass == 0 ? (Lanes)(1) : VECTOR(light, LIGHT_CENTER_WEIGHT, pixel_index));
}

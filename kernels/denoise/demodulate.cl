// Demodulates the film into planes, and blends in the reprojected history.
#include "denoise/history.cl"

INLINE float sum_components(float3 v) { return v.x + v.y + v.z; }
INLINE float3 get_mean_color(float4 sum) {
    return sum.w > 0 ? least(sum.xyz * native_recip(sum.w), (float3)(1e12f)) : (float3)(0);
}

// Minimum and maximum of emission (x) and coverage (y) over a pixel and its diagonal neighbors.
typedef struct NeighborRange {
    float2 low, high;
} NeighborRange;

INLINE NeighborRange compute_neighbor_range(PlaneShape shape, global const float* features, int x, int y,
                                            float2 center) {
    NeighborRange range = {center, center};
#pragma unroll
    for (int tap = 0; tap < 4; ++tap) {
        const int pixel_index = get_plane_index(shape, clamp(x + tap % 2 * 2 - 1, 0, shape.width - 1),
                                                clamp(y + tap / 2 * 2 - 1, 0, shape.height - 1));
        const float2 neighbor = (float2)(sum_components(PIXEL3(features, FEATURE_EMISSION, pixel_index)),
                                         PIXEL(features, FEATURE_COVERAGE, pixel_index));
        // Assigned field by field: Mesa 25 miscompiles a struct literal that reads the struct it is assigned to.
        range.low = least(range.low, neighbor);
        range.high = most(range.high, neighbor);
    }
    return range;
}

// At the edge of an emitter or of the environment, the film and the feature buffers disagree on its coverage, and that
// difference can exceed the reflected light. So can one sample that hit an emitter which the feature rays missed.
INLINE float compute_emission_confidence(NeighborRange range, float emission, float reflected, float samples) {
    const float emission_delta = range.high.x - emission;
    const bool hit_emitter = reflected < emission_delta && 3.5f * samples * reflected > emission_delta;
    const float variance = hit_emitter ? emission_delta * emission_delta : emission_delta * (emission - range.low.x);
    return most(squared(native_recip(1 + 0.98f * least(native_divide(variance, reflected * reflected + TINY), 1e6f))),
                1e-5f);
}

// `half_buffer` holds the sums of every other batch. `history` may be null.
kernel void denoise_demodulate(global float* raw, global float* light, global const float4* sums,
                               global const float4* half_buffer, global const float* features, PlaneShape shape,
                               float samples, global const HistoryPixel* history, Reprojection reprojection) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x / LANES * LANES >= shape.width || y >= shape.height) return;
    const int pixel_index = get_plane_index(shape, x, y), pixel = y * shape.width + x;
    if (x >= shape.width) {  // a row's last vector extends into the border, which holds stale values
        for (int plane = 0; plane <= LIGHT_SAMPLES; ++plane) PIXEL(light, plane, pixel_index) = 0;
        return;
    }
    const float4 full_sum = sums[pixel], half_sum = half_buffer[pixel];
    float3 color = get_mean_color(full_sum);
    // The difference between the half buffer's mean and the full mean estimates the variance of the full mean.
    const float3 deviation = get_mean_color(half_sum) - color;
    float3 variance =
        deviation * deviation * native_divide(half_sum.w, most(full_sum.w - half_sum.w, 0.01f * full_sum.w + TINY));

    const float3 albedo = PIXEL3(features, FEATURE_ALBEDO, pixel_index),
                 emission = PIXEL3(features, FEATURE_EMISSION, pixel_index);
    const float3 normal = PIXEL3(features, FEATURE_NORMAL, pixel_index);
    const float coverage = PIXEL(features, FEATURE_COVERAGE, pixel_index),
                depth = PIXEL(features, FEATURE_DEPTH, pixel_index);
    const float3 inverse_albedo = coverage > 0 ? 1 / most(albedo, (float3)(1e-3f)) : (float3)(0);
    float3 value = (color - emission) * inverse_albedo;
    const NeighborRange range =
        compute_neighbor_range(shape, features, x, y, (float2)(sum_components(emission), coverage));
    float weight =
        samples * coverage * coverage *
        compute_emission_confidence(range, sum_components(emission), sum_components(color - emission), samples);

    float total_samples = samples;
    if (history && coverage > 0) {
        const float4 reprojected = reproject_history(
            history, &reprojection, (float2)(x + 0.5f, y + 0.5f) / (float2)(shape.width, shape.height), depth, normal);
        // Reflections do not move with their surface, so gloss shortens the history. The samples of a lower-resolution
        // frame are divided among the pixels that they cover.
        const float history_weight =
            least(reprojected.w,
                  reprojection.max_samples * squared(squared(1 - PIXEL(features, FEATURE_GLOSS, pixel_index)))) *
            least(squared(native_divide((float)reprojection.height, (float)shape.height)), 1.0f);
        weight += history_weight;
        total_samples += history_weight;
        value += (reprojected.xyz - value) * native_divide(history_weight, weight);
        color = emission + albedo * value;
        variance *= native_divide(samples, total_samples);
    }
    store_pixel3(shape, raw, RAW_COLOR, pixel_index, color);
    PIXEL(raw, RAW_VARIANCE, pixel_index) = sum_components(variance);
    // At high sample counts the film resolves the environment and the silhouettes of emitters better than the feature
    // buffers.
    const bool is_silhouette = range.low.y < 1 || range.high.x > 2 * range.low.x;
    PIXEL(raw, RAW_FEATURE_ERROR, pixel_index) = is_silhouette ? native_divide(samples, samples + 37.0f) : 0;
    store_pixel3(shape, light, LIGHT_COLOR, pixel_index, value);
    PIXEL(light, LIGHT_VARIANCE, pixel_index) = sum_components(variance * inverse_albedo * inverse_albedo);
    PIXEL(light, LIGHT_SAMPLES, pixel_index) = total_samples;
    PIXEL(light, LIGHT_CONFIDENCE, pixel_index) = least(native_divide(weight, samples), 1.0f);
}

#include "film/raw_film.h"

#include <cmath>
#include <limits>

#include <glm/vec3.hpp>

namespace clview::detail {
namespace {

glm::vec3 get_weighted_mean(const glm::vec4& sum) { return sum.w > 0 ? glm::vec3{sum} / sum.w : glm::vec3{0}; }

// Positive if the half buffer holds more than half of the weight. Every pixel has received every batch, so one pixel
// suffices.
float get_half_imbalance(const RawFilm& film) {
    const size_t middle = film.sums.pixels.size() / 2;
    return 2 * film.half_buffer.pixels[middle].w - film.sums.pixels[middle].w;
}

}  // namespace

void merge_film(RawFilm& total, RawFilm other) {
    if (total.sums.pixels.empty()) {
        total = std::move(other);
        return;
    }
    if (other.half_buffer.pixels.empty()) total.half_buffer = {};
    // Either a film's half buffer or its complement can be added. Choosing the one that balances the weights gives a
    // usable variance estimate even for films of one batch each.
    const bool use_complement =
        !total.half_buffer.pixels.empty() && get_half_imbalance(total) * get_half_imbalance(other) > 0;
    for (size_t i = 0; i < total.half_buffer.pixels.size(); ++i)
        total.half_buffer.pixels[i] +=
            use_complement ? other.sums.pixels[i] - other.half_buffer.pixels[i] : other.half_buffer.pixels[i];
    for (size_t i = 0; i < total.sums.pixels.size(); ++i) total.sums.pixels[i] += other.sums.pixels[i];
    total.sample_count += other.sample_count;
    total.dropped_sample_count += other.dropped_sample_count;
}

FloatImage resolve_film(const RawFilm& film) {
    FloatImage image{film.sums.size};
    for (size_t i = 0; i < image.pixels.size(); ++i) image.pixels[i] = {get_weighted_mean(film.sums.pixels[i]), 1};
    return image;
}

double estimate_noise(const RawFilm& film) {
    double channel_sum = 0;
    for (const glm::vec4& sum : film.sums.pixels) {
        const glm::vec3 mean = get_weighted_mean(sum);
        channel_sum += mean.r + mean.g + mean.b;
    }
    const auto min_value = static_cast<float>(0.1 * channel_sum / (3 * static_cast<double>(film.sums.pixels.size())));

    double total = 0;
    size_t count = 0;
    for (size_t i = 0; i < film.half_buffer.pixels.size(); ++i) {
        const glm::vec4 &full = film.sums.pixels[i], &half = film.half_buffer.pixels[i];
        if (half.w <= 0 || half.w >= full.w) continue;
        // The difference between the half buffer's mean and the full mean estimates the variance of the full mean.
        const glm::vec3 mean = get_weighted_mean(full), deviation = get_weighted_mean(half) - mean;
        const glm::vec3 relative = deviation * deviation / (mean * mean + min_value * min_value + 1e-30F);
        const float variance = (relative.r + relative.g + relative.b) * half.w / (full.w - half.w);
        if (!std::isfinite(variance)) continue;
        total += variance;
        count += 3;
    }
    return count > 0 ? std::sqrt(total / static_cast<double>(count)) : std::numeric_limits<double>::infinity();
}

}  // namespace clview::detail

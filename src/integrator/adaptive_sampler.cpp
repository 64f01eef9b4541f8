#include "integrator/adaptive_sampler.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/image.h"
#include "integrator/sampling_program.h"

namespace clview::detail {
namespace {

constexpr u32 first_measurement = 4;
constexpr u32 last_measurement = 256;

// Like clview's error metric, this measures variance relative to local brightness, with a floor of a tenth of the image
// mean.
Image<float> compute_relative_variances(const std::vector<TileNoise>& noise, Size tiles) {
    double total = 0;
    for (const TileNoise& tile : noise) total += tile.mean;
    const auto luminance_floor = static_cast<float>(0.1 * total / static_cast<double>(noise.size()));
    Image<float> variances{tiles};
    std::ranges::transform(noise, variances.pixels.begin(), [&](const TileNoise& tile) {
        return tile.variance / (tile.mean * tile.mean + luminance_floor * luminance_floor + 1e-30F);
    });
    return variances;
}

}  // namespace

AdaptiveSampler::AdaptiveSampler(Context& context) : context_{&context} {
    const Program program = context.get_program(make_sampling_program_request());
    draw_counts_ = {*context_, program, "draw_sample_counts", "resolve"};
    assign_runs_ = {*context_, program, "assign_sample_runs", "plan"};
    add_moments_ = {*context_, program, "add_moments", "plan"};
    measure_ = {*context_, program, "estimate_tile_noise", "plan"};
}

void AdaptiveSampler::restart(Size size, bool adaptive, const SampleRange& sample_range) {
    sample_range_ = sample_range;
    previous_tile_sample_counts_ = {};
    size_ = size;
    tiles_ = {(size.width + TILE_WIDTH - 1) / TILE_WIDTH, (size.height + TILE_HEIGHT - 1) / TILE_HEIGHT};
    batch_ = {static_cast<u32>(tiles_.width), 1};
    sample_count_ = 0;
    next_measurement_ = adaptive ? first_measurement : 0;
    tile_weights_.clear();
    ensure_capacity(*context_, tile_sample_counts_, "samples", get_tile_count());
    if (!adaptive) return;
    ensure_capacity(*context_, run_offsets_, "samples", get_tile_count() + 1);
    ensure_capacity(*context_, noise_, "samples", get_tile_count());
    ensure_capacity(*context_, moments_, "samples", size.get_area());
}

void AdaptiveSampler::set_sample_range(const SampleRange& sample_range) {
    sample_range_ = sample_range;
    if (sample_count_ == 0) return;
    previous_tile_sample_counts_ = {*context_, "samples", tile_sample_counts_.size()};
    tile_sample_counts_.copy_to(previous_tile_sample_counts_);
}

// Sample counts proportional to the standard deviation minimize the error. Each tile's estimate is blended with its
// neighbors and the mean, since a few samples can miss rare, bright paths.
void AdaptiveSampler::estimate_tile_weights() {
    measure_.launch(cl::NDRange{get_tile_count()}, noise_, moments_, tile_sample_counts_, batch_, get_tile_count(),
                    size_.width, size_.height);
    std::vector<TileNoise> noise(get_tile_count());
    noise_.read(noise);
    const Image<float> variances = compute_relative_variances(noise, tiles_);
    tile_weights_.clear();

    for (int y = 0; y < tiles_.height; ++y) {
        for (int x = 0; x < tiles_.width; ++x) {
            const float neighbor_sum =
                variances.at(std::max(x - 1, 0), y) + variances.at(std::min(x + 1, tiles_.width - 1), y) +
                variances.at(x, std::max(y - 1, 0)) + variances.at(x, std::min(y + 1, tiles_.height - 1));
            tile_weights_.push_back(std::sqrt(0.6F * variances.at(x, y) + 0.1F * neighbor_sum));
        }
    }
    const auto mean =
        static_cast<float>(std::accumulate(tile_weights_.begin(), tile_weights_.end(), 0.0) / get_tile_count());

    for (float& weight : tile_weights_) weight = mean > 0 ? weight / mean + 0.05F : 1;
    next_measurement_ = sample_count_ < last_measurement ? 2 * sample_count_ : 0;
}

// Each tile gets one run. The other runs are distributed by tile weight, with rounding errors carried to the next tile.
void AdaptiveSampler::allocate_runs() {
    const auto mean_samples = static_cast<float>(batch_.mean_samples);
    const auto get_extra_runs = [&](float weight) { return std::max(weight * mean_samples - 1, 1e-6F); };
    double total = 0;
    for (const float weight : tile_weights_) total += get_extra_runs(weight);
    const double extra_run_count = static_cast<double>(get_tile_count()) * (batch_.mean_samples - 1);
    std::vector<u32> run_offsets{0};
    double sum = 0;
    for (const float weight : tile_weights_) {
        sum += get_extra_runs(weight);
        run_offsets.push_back(static_cast<u32>(run_offsets.size()) +
                              static_cast<u32>(std::lround(sum / total * extra_run_count)));
    }
    run_offsets_.write(run_offsets);
}

void AdaptiveSampler::draw_sample_counts(const Buffer<glm::vec4>& linear) {
    draw_counts_.launch(make_pixel_range(size_), linear, tile_sample_counts_, batch_, size_.width, size_.height,
                        static_cast<float>(scheduled_sample_count_));
}

void AdaptiveSampler::begin_batch(u32 mean_samples) {
    scheduled_sample_count_ = sample_count_ + mean_samples;
    const bool resized = std::exchange(batch_.mean_samples, mean_samples) != mean_samples;
    const bool is_measurement_due =
        next_measurement_ > 0 && sample_count_ >= next_measurement_ && (mean_samples > 1 || !tile_weights_.empty());
    if (is_measurement_due) estimate_tile_weights();
    if (is_measurement_due || (resized && !tile_weights_.empty())) allocate_runs();
    ensure_capacity(*context_, runs_, "samples", size_t{get_tile_count()} * mean_samples);
    assign_runs_.launch(cl::NDRange{get_tile_count()}, runs_, tile_sample_counts_, previous_tile_sample_counts_,
                        get_run_offsets(), batch_, get_tile_count(), sample_count_ == 0 ? 1 : 0, sample_range_.first,
                        sample_range_.count, sample_range_.stride);
}

void AdaptiveSampler::add_batch(Film& film, const Buffer<CameraSample>& samples, float confidence) const {
    film.add_tiles(samples, get_run_offsets(), batch_, confidence * static_cast<float>(batch_.mean_samples));
}

void AdaptiveSampler::end_batch(const Buffer<CameraSample>& samples) {
    if (next_measurement_ > 0 && sample_count_ < last_measurement)
        add_moments_.launch(make_pixel_range(size_), moments_, samples, get_run_offsets(), batch_, size_.width,
                            size_.height, sample_count_ == 0 ? 1 : 0);
    sample_count_ += batch_.mean_samples;
}

}  // namespace clview::detail

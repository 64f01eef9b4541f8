#pragma once

#include <glm/vec2.hpp>

#include "film/film.h"
#include "integrator/trace_job.h"
#include "shared/adaptive_sampling.h"

namespace clview::detail {

// Adaptive sampling: distributes each batch's samples over tiles. Noisy tiles get more samples, but every pixel gets at
// least one per batch, the distribution depends only on earlier batches, and a batch has the same weight in every
// pixel. The image is therefore unbiased after any batch.
class AdaptiveSampler {
public:
    explicit AdaptiveSampler(Context& context);

    void restart(Size size, bool adaptive, const SampleRange& sample_range = {});

    // The next batch starts at the beginning of `sample_range`. Variance estimates are kept.
    void set_sample_range(const SampleRange& sample_range);

    // Assigns a batch of `mean_samples` samples per pixel. Blocks on the queue when a variance estimate is due.
    void begin_batch(u32 mean_samples);

    // Adds the batch to `film`, with its weight scaled by `confidence`.
    void add_batch(Film& film, const Buffer<CameraSample>& samples, float confidence = 1) const;

    // Accumulates the batch's moments and advances the sample count.
    void end_batch(const Buffer<CameraSample>& samples);

    // Writes a grayscale image of each pixel's sample count relative to the mean.
    void draw_sample_counts(const Buffer<glm::vec4>& linear);

    [[nodiscard]] const Buffer<SampleRun>& get_runs() const { return runs_; }
    [[nodiscard]] u32 get_tile_count() const { return static_cast<u32>(tiles_.get_area()); }
    [[nodiscard]] u32 get_batch_path_count() const { return get_tile_count() * batch_.mean_samples * TILE_PIXELS; }
    [[nodiscard]] u32 get_batch_sample_count() const { return batch_.mean_samples; }

    // Mean samples per pixel of the completed batches.
    [[nodiscard]] u32 get_sample_count() const { return sample_count_; }

private:
    void estimate_tile_weights();
    void allocate_runs();
    [[nodiscard]] Buffer<u32> get_run_offsets() const { return tile_weights_.empty() ? Buffer<u32>{} : run_offsets_; }

    Context* context_;
    Size size_;
    Size tiles_;
    TileBatch batch_{};
    SampleRange sample_range_;
    u32 sample_count_ = 0;
    u32 scheduled_sample_count_ = 0;
    u32 next_measurement_ = 0;         // a sample count; 0 for never
    std::vector<float> tile_weights_;  // empty while uniform
    Buffer<SampleRun> runs_;
    Buffer<u32> tile_sample_counts_, run_offsets_;
    Buffer<u32> previous_tile_sample_counts_;  // at the last set_sample_range(); empty if none
    Buffer<glm::vec2> moments_;
    Buffer<TileNoise> noise_;
    Kernel<Buffer<SampleRun>, Buffer<u32>, Buffer<u32>, Buffer<u32>, TileBatch, u32, u32, u32, u32, u32> assign_runs_;
    Kernel<Buffer<glm::vec2>, Buffer<CameraSample>, Buffer<u32>, TileBatch, int, int, u32> add_moments_;
    Kernel<Buffer<TileNoise>, Buffer<glm::vec2>, Buffer<u32>, TileBatch, u32, int, int> measure_;
    Kernel<Buffer<glm::vec4>, Buffer<u32>, TileBatch, int, int, float> draw_counts_;
};

// Reallocates `buffer` if it has fewer than `count` elements; its contents are then undefined.
template <typename T>
void ensure_capacity(Context& context, Buffer<T>& buffer, const std::string& owner, size_t count) {
    if (buffer.size() >= count) return;
    buffer = {};
    buffer = {context, owner, count};
}

}  // namespace clview::detail

#pragma once

#include <glm/vec2.hpp>
#include <glm/vec4.hpp>

#include "compute/kernel.h"
#include "film/film_settings.h"
#include "film/raw_film.h"
#include "shared/camera_sample.h"
#include "shared/film_layout.h"

namespace clview::detail {

// The kernels of Film and DisplayTransform. Their constructors block while it builds, unless the context has it cached.
ProgramRequest make_film_program_request(const DeviceInfo& device);

// Importance-samples the pixel filter: maps `u` in the unit square to an offset from the pixel center.
glm::vec2 sample_filter(const FilmSettings& settings, glm::vec2 u);

// The accumulation buffer on the device. Members do not block on the queue unless they say so.
class Film {
public:
    // Starts empty.
    Film(Context& context, Size size, const FilmSettings& settings);

    [[nodiscard]] Size size() const { return {shape_.width, shape_.height}; }

    // Discards all samples and applies the filter of `settings`. Blocks if the filter changes.
    void clear(const FilmSettings& settings, bool keep_half_buffer = false);

    // Adds one sample per pixel, in row-major order.
    void add_samples(const Buffer<CameraSample>& samples) { add_tiles(samples, {}, {0, 1}, 1); }

    // Adds a batch that counts as `weight` samples in every pixel. `run_offsets` may be empty: see TileBatch.
    void add_tiles(const Buffer<CameraSample>& samples, const Buffer<u32>& run_offsets, TileBatch batch, float weight);

    // Merges independent samples of the same view. Blocks.
    void add_raw_film(const RawFilm& other);

    // Mean samples per pixel.
    [[nodiscard]] int get_sample_count() const { return sample_count_; }

    // These block, and exclude splats. take_raw_film() also clears the film.
    [[nodiscard]] RawFilm read_raw_film() const;
    RawFilm take_raw_film();

    // The `global Splats*` of kernels/film/splat.h, allocated on first use.
    const RawBuffer& get_splat_buffer();

    // Writes each pixel's weighted mean, plus its splats times `splat_scale`. Alpha is 1.
    void resolve(const Buffer<glm::vec4>& linear, float splat_scale = 1);

    // The number of NaN or infinite samples and splats since clear(). Blocks.
    [[nodiscard]] u64 read_dropped_sample_count() const;

    // Weighted RGB sums, and the weight in w. The sums of two films of one view can be added.
    [[nodiscard]] const Buffer<glm::vec4>& get_sums() const { return sums_; }

    // The sums of every other batch, for variance estimation. Empty unless clear() was called with `keep_half_buffer`.
    [[nodiscard]] const Buffer<glm::vec4>& get_half_buffer() const { return half_buffer_; }

private:
    void set_filter(const FilmSettings& settings);
    void clear_sums();
    void clear_splats();

    Context* context_;
    FilmShape shape_;
    PixelFilter filter_ = PixelFilter::box;
    Buffer<glm::vec4> sums_;
    Buffer<glm::vec4> half_buffer_;
    u32 batch_count_ = 0;
    int sample_count_ = 0;
    u64 merged_dropped_count_ = 0;
    Buffer<u32> dropped_count_;
    Buffer<float> filter_table_;
    RawBuffer splats_;
    Buffer<SplatHeader> splat_header_;
    Kernel<Buffer<glm::vec4>, Buffer<u32>, u32> clear_;
    Kernel<Buffer<glm::vec4>, Buffer<glm::vec4>, u32> add_;
    Kernel<Buffer<glm::vec4>, Buffer<glm::vec4>, Buffer<u32>, Buffer<CameraSample>, Buffer<u32>, TileBatch, float,
           Buffer<float>, FilmShape, u32>
        gather_;
    Kernel<Buffer<glm::vec4>, Buffer<glm::vec4>, RawBuffer, float, u32> resolve_;
};

}  // namespace clview::detail

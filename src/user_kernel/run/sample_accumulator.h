#pragma once

#include <glm/vec2.hpp>

#include "film/film.h"
#include "user_kernel/run/pixel_converter.h"

namespace clview::detail {

// Averages the rounds of a progressive user kernel in a film.
class SampleAccumulator {
public:
    // Without `has_output_image`, the kernel only splats and add_image() must not be called.
    SampleAccumulator(Context& context, Size size, const FilmSettings& settings, bool has_output_image);

    [[nodiscard]] Film& get_film() { return film_; }
    [[nodiscard]] const Film& get_film() const { return film_; }

    // Adds one sample per pixel from `linear_pixels`, in linear_rgba, all at the subpixel position `jitter`.
    void add_image(const RawBuffer& linear_pixels, glm::dvec2 jitter);

    // The average of `round_count` rounds. Valid until the next call.
    DeviceFrame resolve_image(int round_count);

private:
    Buffer<glm::vec4> resolved_;
    Buffer<CameraSample> samples_;
    Kernel<Buffer<CameraSample>, RawBuffer, u32, u32> image_to_samples_;
    Film film_;
};

}  // namespace clview::detail

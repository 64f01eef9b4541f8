#pragma once

#include "compute/kernel.h"
#include "core/image.h"
#include "film/film_settings.h"
#include "shared/film_layout.h"

namespace clview::detail {

// Converts a linear image from a film, the denoiser or a user kernel for display or output. It holds no samples, so
// display settings can change at any time. It blocks on the queue only when the gamma changes.
class DisplayTransform {
public:
    explicit DisplayTransform(Context& context);

    // Applies exposure, tone map and gamma, and writes RGBA8. NaN becomes black.
    void to_bytes(const Buffer<glm::vec4>& linear, Size size, const FilmSettings& settings,
                  const Buffer<glm::u8vec4>& bytes);

    // As to_bytes, into an RGBA8 image such as a texture shared with GL.
    void to_image(const Buffer<glm::vec4>& linear, Size size, const FilmSettings& settings, const cl::Image& image);

    // Writes RGBA float16, with no transform applied.
    void to_float16(const Buffer<glm::vec4>& linear, Size size, const Buffer<glm::u16vec4>& float16_pixels);

private:
    const Buffer<u32>& get_gamma_table(float gamma);

    Buffer<u32> gamma_table_;
    float gamma_ = -1;
    Kernel<Buffer<glm::u8vec4>, Buffer<glm::vec4>, u32, DisplayParams, Buffer<u32>> to_bytes_;
    Kernel<cl::Image, Buffer<glm::vec4>, int, int, DisplayParams, Buffer<u32>> to_image_;
    Kernel<Buffer<glm::u16vec4>, Buffer<glm::vec4>, u32> to_float16_;
};

}  // namespace clview::detail

#include "film/display_transform.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/color.h"
#include "film/film.h"

namespace clview::detail {
namespace {

DisplayParams make_display_params(const FilmSettings& settings) {
    const glm::vec3 backdrop = settings.backdrop.value_or(glm::vec3{-1});
    return {std::exp2(settings.exposure),
            static_cast<u32>(settings.tone_map),
            settings.opaque ? 1U : 0U,
            {backdrop.r, backdrop.g, backdrop.b}};
}

// Exact as long as the output byte changes at most once within a cell, which holds for sRGB and for any gamma >= 1.
std::vector<u32> make_gamma_table(float gamma) {
    const auto encode_byte = [gamma](u32 bits) {
        const float linear = std::min(std::bit_cast<float>(bits), 1.0F);
        return static_cast<u32>(
            std::lround(255 * (gamma > 0 ? std::pow(linear, 1 / gamma) : srgb_from_linear(linear))));
    };
    constexpr u32 cell_span = 1U << 16U;
    std::vector<u32> table(GAMMA_TABLE_CELLS);
    for (u32 cell = 0; cell < table.size(); ++cell) {
        const u32 first = GAMMA_TABLE_FIRST_BITS + cell * cell_span;
        const u32 byte = encode_byte(first);
        u32 run_length = 1;  // the number of floats in the cell that map to `byte`
        if (encode_byte(first + cell_span - 1) == byte) run_length = cell_span;
        for (u32 step = cell_span / 2; step > 0 && run_length < cell_span; step /= 2)
            if (encode_byte(first + run_length + step - 1) == byte) run_length += step;
        table[cell] = byte * cell_span + (cell_span - run_length);
    }
    return table;
}

}  // namespace

DisplayTransform::DisplayTransform(Context& context) : gamma_table_{context, "film", GAMMA_TABLE_CELLS} {
    const Program program = context.get_program(make_film_program_request(context.get_device()));
    to_bytes_ = {context, program, "film_to_bytes", "display"};
    to_float16_ = {context, program, "film_to_float16", "display"};
    if (context.get_device().max_image_size.get_area() > 0) to_image_ = {context, program, "film_to_image", "display"};
}

const Buffer<u32>& DisplayTransform::get_gamma_table(float gamma) {
    if (gamma != gamma_) gamma_table_.write(make_gamma_table(gamma));
    gamma_ = gamma;
    return gamma_table_;
}

void DisplayTransform::to_bytes(const Buffer<glm::vec4>& linear, Size size, const FilmSettings& settings,
                                const Buffer<glm::u8vec4>& bytes) {
    to_bytes_.launch(size.get_area(), bytes, linear, static_cast<u32>(size.get_area()), make_display_params(settings),
                     get_gamma_table(settings.gamma));
}

void DisplayTransform::to_image(const Buffer<glm::vec4>& linear, Size size, const FilmSettings& settings,
                                const cl::Image& image) {
    to_image_.launch(make_pixel_range(size), image, linear, size.width, size.height, make_display_params(settings),
                     get_gamma_table(settings.gamma));
}

void DisplayTransform::to_float16(const Buffer<glm::vec4>& linear, Size size,
                                  const Buffer<glm::u16vec4>& float16_pixels) {
    to_float16_.launch(size.get_area(), float16_pixels, linear, static_cast<u32>(size.get_area()));
}

}  // namespace clview::detail

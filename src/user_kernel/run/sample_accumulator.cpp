#include "user_kernel/run/sample_accumulator.h"

#include <algorithm>

#include "user_kernel/run/support_programs.h"

namespace clview::detail {

SampleAccumulator::SampleAccumulator(Context& context, Size size, const FilmSettings& settings, bool has_output_image)
    : resolved_{context, "film", size.get_area()},
      samples_{context, "film", has_output_image ? size.get_area() : 0},
      image_to_samples_{context, context.get_program(make_workbench_program_request()), "image_to_samples", "film"},
      film_{context, size, settings} {}

void SampleAccumulator::add_image(const RawBuffer& linear_pixels, glm::dvec2 jitter) {
    const glm::uvec2 position = jitter * 65535.0;
    image_to_samples_.launch(samples_.size(), samples_, linear_pixels, position.x | position.y << 16U,
                             static_cast<u32>(samples_.size()));
    film_.add_samples(samples_);
}

DeviceFrame SampleAccumulator::resolve_image(int round_count) {
    film_.resolve(resolved_, 1 / static_cast<float>(std::max(round_count, 1)));
    return {film_.size(), linear_rgba, resolved_};
}

}  // namespace clview::detail

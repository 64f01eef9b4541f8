#include "api/file_request.h"

#include <cmath>

#include <fmt/core.h>

#include "compute/program_build.h"
#include "job/image_output.h"

namespace clview::detail {

FileRenderRequest make_file_render_request(ViewOptions view, const FileOptions& options) {
    view.may_write_frames = true;
    view.output = options.output;
    view.stats = options.statistics;
    view.source_dump_directory = options.source_dump_directory;
    FileRenderRequest request{.view = std::move(view)};
    request.shard = parse_shard_request(options.shard, request.view.output);
    if (options.orbit_degrees) {
        const auto [azimuth, elevation] = *options.orbit_degrees;
        const bool is_valid = std::abs(azimuth) <= 360 && std::abs(elevation) <= 90;
        if (!is_valid)
            throw UsageError{fmt::format("'{},{}' is not an orbit.", azimuth, elevation),
                             Hint{"Expected an azimuth from -360 to 360 and an elevation from -90 to 90 degrees."}};
        request.orbit = {azimuth, elevation};
    }
    request.outputs.saved_buffers = options.saved_buffers;
    for (const auto& buffer : options.saved_buffers) check_output_writable(buffer.second);
    if (options.raw_format) request.outputs.raw_format = parse_pixel_format(*options.raw_format);
    if (!options.source_dump_directory.empty()) dump_sources_to(options.source_dump_directory);
    return request;
}

}  // namespace clview::detail

#include "user_kernel/run/pixel_converter.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/color.h"

namespace clview::detail {
namespace {

void define_format(ProgramRequest& request, std::string_view prefix, const PixelFormat& format) {
    for (const auto& [name, value] : std::map<std::string_view, int>{{"CHANNELS", format.channels},
                                                                     {"STRIDE", format.get_samples_per_pixel()},
                                                                     {"BITS", format.bits},
                                                                     {"FLOAT", format.is_float},
                                                                     {"SRGB", format.srgb},
                                                                     {"BGR", format.bgr},
                                                                     {"SWAPPED", format.big_endian},
                                                                     {"INVERTED", format.inverted}})
        request.defines.emplace(fmt::format("{}_{}", prefix, name), std::to_string(value));
}

bool is_byte_shuffle(const PixelFormat& source, const PixelFormat& target) {
    return source.bits == 8 && target.bits == 8 && source.srgb == target.srgb && source.channels != 2 &&
           target.channels > 2;
}

std::string make_srgb_byte_table() {
    std::string table;
    for (int byte = 0; byte < 256; ++byte)
        table += fmt::format("{:a}f,", linear_from_srgb(static_cast<float>(byte) / 255));
    return table;
}

}  // namespace

ProgramRequest make_conversion_program_request(const PixelFormat& source, const PixelFormat& target) {
    ProgramRequest request{.name = "pixel conversion", .source = load_embedded_source("workbench/convert.cl")};
    define_format(request, "FROM", source);
    define_format(request, "TO", target);
    request.defines.emplace("SRGB_BYTE_TABLE", make_srgb_byte_table());
    return request;
}

void PixelConverter::convert_frame(const DeviceFrame& source, const DeviceFrame& target) {
    auto found = std::ranges::find_if(conversions_, [&](const Conversion& conversion) {
        return conversion.source == source.format && conversion.target == target.format;
    });
    if (found == conversions_.end()) {
        const Program program = context_->get_program(make_conversion_program_request(source.format, target.format));
        found = conversions_.insert(found,
                                    {source.format, target.format, {*context_, program, "convert_pixels", "convert"}});
        if (is_byte_shuffle(source.format, target.format))
            found->shuffle_bytes.emplace(*context_, program, "shuffle_bytes", "convert");
    }
    if (found->shuffle_bytes && source.size == target.size) {
        const auto count = static_cast<u32>(target.size.get_area());
        const u32 pixels_per_run = context_->get_device().is_cpu() ? 256 : 1;
        found->shuffle_bytes->launch((count + pixels_per_run - 1) / pixels_per_run, source.pixels, target.pixels, count,
                                     pixels_per_run);
        return;
    }
    const int pixels_per_item = std::max(1, 8 / target.format.bits);
    found->kernel.launch(
        make_pixel_range({(target.size.width + pixels_per_item - 1) / pixels_per_item, target.size.height}),
        source.pixels, source.size, target.pixels, target.size);
}

DeviceFrame PixelConverter::convert_to_format(const DeviceFrame& source, const PixelFormat& format) {
    if (source.format == format) return source;
    if (converted_pixels_.get_byte_count() != format.get_frame_bytes(source.size))
        converted_pixels_ = {*context_, "workbench", format.get_frame_bytes(source.size)};
    DeviceFrame converted{source.size, format, converted_pixels_};
    convert_frame(source, converted);
    return converted;
}

}  // namespace clview::detail

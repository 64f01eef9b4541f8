#pragma once

#include "compute/kernel.h"
#include "io/video/pixel_format.h"

namespace clview::detail {

// An image in device memory.
struct DeviceFrame {
    Size size;
    PixelFormat format;
    RawBuffer pixels;
};

// Each pair of formats has its own program, specialised by macros.
ProgramRequest make_conversion_program_request(const PixelFormat& source, const PixelFormat& target);

// Converts pixel formats and sizes on the device. Integer samples round-trip exactly through float formats.
class PixelConverter {
public:
    explicit PixelConverter(Context& context) : context_{&context} {}

    // The first use of a pair of formats blocks on building its program.
    void convert_frame(const DeviceFrame& source, const DeviceFrame& target);

    // Returns `source` if it already has `format`, otherwise a converted copy that is valid until the next call.
    DeviceFrame convert_to_format(const DeviceFrame& source, const PixelFormat& format);

private:
    struct Conversion {
        PixelFormat source;
        PixelFormat target;
        Kernel<RawBuffer, Size, RawBuffer, Size> kernel;
        std::optional<Kernel<RawBuffer, RawBuffer, u32, u32>> shuffle_bytes;
    };

    Context* context_;
    std::vector<Conversion> conversions_;
    RawBuffer converted_pixels_;
};

}  // namespace clview::detail

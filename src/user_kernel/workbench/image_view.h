// Displays a user kernel's output: fitted and zoomed, with non-finite values highlighted, or two outputs and their
// difference.
#pragma once

#include <glm/vec2.hpp>
#include <glm/vec4.hpp>

#include "shared/image_pane.h"
#include "user_kernel/run/pixel_converter.h"

namespace clview::detail {

struct ImageViewport {
    Size size;
    glm::dvec2 pan{0};  // offset from the image centre, in view heights at zoom 1, y down
    double zoom = 1;
    float gain = 1;
    float difference_gain = 1;
    bool highlights_non_finite = false;

    [[nodiscard]] bool is_identity() const {
        return zoom == 1 && pan == glm::dvec2{0} && gain == 1 && !highlights_non_finite;
    }
};

struct ImageDifference {
    u32 pixel_count = 0;
    float max_difference = 0;
};

class ImageView {
public:
    explicit ImageView(Context& context) : context_{&context}, first_converter_{context}, second_converter_{context} {}

    // Returns a linear RGBA image of viewport.size; this aliases `first` if no conversion or transform is needed.
    Buffer<glm::vec4> render_view(const ImageViewport& viewport, const DeviceFrame& first,
                                  const std::optional<DeviceFrame>& second = {});

    // The following functions refer to the last render_view() call. Positions are in [0, 1].

    // Maps a viewport position to image coordinates; nullopt outside the images.
    [[nodiscard]] std::optional<glm::dvec2> map_to_image(glm::dvec2 position) const;

    // These wait for the queue. The text is "(x, y): r, g, b, a", with integer samples not normalised.
    [[nodiscard]] std::vector<std::string> describe_pixel(glm::dvec2 image_position) const;
    [[nodiscard]] std::optional<ImageDifference> read_difference() const;

private:
    void draw_pane(const ImageViewport& viewport, glm::ivec2 origin, Size size, const DeviceFrame& linear,
                   const RawBuffer& other = {});

    Context* context_;
    PixelConverter first_converter_;
    PixelConverter second_converter_;
    std::vector<DeviceFrame> displayed_frames_;
    std::vector<ImagePane> panes_;
    Size size_;
    Buffer<glm::vec4> view_pixels_;
    Buffer<u32> difference_;
    Kernel<Buffer<glm::vec4>, int, ImagePane, RawBuffer, RawBuffer> draw_pane_;
    Kernel<Buffer<u32>, RawBuffer, RawBuffer, u32> compare_;
};

}  // namespace clview::detail

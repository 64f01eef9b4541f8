#include "user_kernel/workbench/image_view.h"

#include <bit>

#include <fmt/core.h>

#include "core/text.h"
#include "user_kernel/run/support_programs.h"

namespace clview::detail {
namespace {

ImagePane fit_pane(const ImageViewport& viewport, glm::ivec2 origin, Size size, Size image) {
    const glm::dvec2 extent{size.width, size.height};
    const glm::dvec2 image_extent{image.width, image.height};
    const double fit = std::max(image_extent.x / extent.x, image_extent.y / extent.y);
    const double scale = fit / viewport.zoom;
    const glm::vec2 shift =
        image_extent / 2.0 + viewport.pan * extent.y * fit - (glm::dvec2{origin} + extent / 2.0) * scale;
    return {{origin.x, origin.y},
            {size.width, size.height},
            {image.width, image.height},
            {shift.x, shift.y},
            static_cast<float>(scale),
            viewport.gain,
            viewport.highlights_non_finite ? 1U : 0U};
}

}  // namespace

void ImageView::draw_pane(const ImageViewport& viewport, glm::ivec2 origin, Size size, const DeviceFrame& linear,
                          const RawBuffer& other) {
    if (size.get_area() == 0) return;
    ImagePane& pane = panes_.emplace_back(fit_pane(viewport, origin, size, linear.size));
    if (other.get_byte_count() > 0) pane.gain = viewport.difference_gain;
    draw_pane_.launch(make_pixel_range(size), view_pixels_, size_.width, pane, linear.pixels, other);
}

Buffer<glm::vec4> ImageView::render_view(const ImageViewport& viewport, const DeviceFrame& first,
                                         const std::optional<DeviceFrame>& second) {
    displayed_frames_ = {first};
    size_ = viewport.size;
    panes_.clear();
    const DeviceFrame a = first_converter_.convert_to_format(first, linear_rgba);
    if (!second && a.size == size_ && viewport.is_identity()) {
        panes_.push_back(fit_pane(viewport, {0, 0}, size_, size_));
        return {*context_, a.pixels.get_handle(), size_.get_area()};
    }
    if (view_pixels_.size() != size_.get_area()) {
        const Program program = context_->get_program(make_workbench_program_request());
        draw_pane_ = {*context_, program, "draw_pane", "view"};
        compare_ = {*context_, program, "compare_images", "view"};
        difference_ = {*context_, "workbench", 2};
        view_pixels_ = {*context_, "workbench", size_.get_area()};
    }
    if (!second) {
        draw_pane(viewport, {0, 0}, size_, a);
        return view_pixels_;
    }
    displayed_frames_.push_back(*second);
    const DeviceFrame b = second_converter_.convert_to_format(*second, linear_rgba);
    const Size half{size_.width / 2, size_.height / 2};
    view_pixels_.fill_zero();
    draw_pane(viewport, {0, 0}, half, a);
    draw_pane(viewport, {half.width, 0}, {size_.width - half.width, half.height}, b);
    if (a.size != b.size) return view_pixels_;
    draw_pane(viewport, {0, half.height}, {size_.width, size_.height - half.height}, a, b.pixels);
    difference_.fill_zero();
    compare_.launch(a.size.get_area(), difference_, a.pixels, b.pixels, static_cast<u32>(a.size.get_area()));
    return view_pixels_;
}

std::optional<glm::dvec2> ImageView::map_to_image(glm::dvec2 position) const {
    position *= glm::dvec2{size_.width, size_.height};
    const auto is_inside = [](glm::dvec2 point) { return point.x >= 0 && point.y >= 0 && point.x < 1 && point.y < 1; };
    for (const ImagePane& pane : panes_) {
        const glm::dvec2 in_pane =
            (position - glm::dvec2{pane.origin[0], pane.origin[1]}) / glm::dvec2{pane.size[0], pane.size[1]};
        const glm::dvec2 in_image = (position * double{pane.scale} + glm::dvec2{pane.shift[0], pane.shift[1]}) /
                                    glm::dvec2{pane.image_size[0], pane.image_size[1]};
        if (is_inside(in_pane) && is_inside(in_image)) return in_image;
    }
    return std::nullopt;
}

std::vector<std::string> ImageView::describe_pixel(glm::dvec2 image_position) const {
    std::vector<std::string> lines;
    for (const auto& [size, format, pixels] : displayed_frames_) {
        if (format.bits < 8) continue;
        const glm::ivec2 pixel = image_position * glm::dvec2{size.width, size.height};
        const NumberType type{format.is_float ? 'f' : 'u', format.bits / 8};
        std::string bytes(format.channels * type.get_byte_size(), '\0');
        pixels.read_bytes(bytes.data(), bytes.size(),
                          format.get_row_bytes(size.width) * pixel.y + format.get_row_bytes(pixel.x), true);
        std::vector<std::string> samples;
        for (size_t offset = 0; offset < bytes.size(); offset += type.get_byte_size()) {
            const double value = load_scalar(type, &bytes[offset]);
            samples.push_back(type == NumberType{} ? fmt::format("{}", static_cast<float>(value))
                                                   : fmt::format("{}", value));
        }
        lines.push_back(fmt::format("({}, {}): {}", pixel.x, pixel.y, join_text(samples, ", ")));
    }
    return lines;
}

std::optional<ImageDifference> ImageView::read_difference() const {
    if (displayed_frames_.size() != 2 || displayed_frames_[0].size != displayed_frames_[1].size) return std::nullopt;
    const std::vector<u32> words = difference_.read();
    return ImageDifference{words[0], std::bit_cast<float>(words[1])};
}

}  // namespace clview::detail

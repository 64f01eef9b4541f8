#include "user_kernel/run/resource_storage.h"

#include <cmath>

#include <fmt/core.h>

#include "core/text.h"

namespace clview::detail {
namespace {

// A small buffer overrun corrupts memory without crashing, so each buffer is followed by this pattern to detect it.
const std::string guard_pattern(size_t{64} << 10U, '\xA5');

// A buffer that fits in constant memory must still fit with its guard; on NVIDIA the full guard equals that limit.
size_t get_guard_size(size_t bytes, const DeviceInfo& device) {
    return bytes > device.max_constant_bytes
               ? guard_pattern.size()
               : std::min<size_t>(guard_pattern.size(), device.max_constant_bytes - bytes);
}

size_t compute_storage_bytes(const KernelResource& resource, const Extent& extent) {
    const size_t pixel_bytes = resource.format && !resource.initial_data
                                   ? resource.format->get_frame_bytes({extent.to_size().width, 1}) *
                                         (extent.get_item_count() / extent.lengths[0])
                                   : 0;
    return std::max(pixel_bytes, extent.get_item_count() * resource.element.bytes);
}

}  // namespace

ResourceStorage::ResourceStorage(Context& context, const KernelResource& resource, const Extent& extent)
    : context_{&context}, resource_{&resource}, extent_{extent}, bytes_{compute_storage_bytes(resource, extent)} {
    const size_t copy_count = resource.is_double_buffered ? 2 : 1;
    if (!resource.is_image) {
        for (size_t index = 0; index < copy_count; ++index)
            buffers_.emplace_back(context, resource.name, bytes_ + get_guard_size(bytes_, context.get_device()));
        return;
    }
    const Size limit = context.get_device().max_image_size;
    if (limit.get_area() == 0)
        throw Error{fmt::format("Argument '{}' is an image2d_t, but {} does not support images.", resource.name,
                                context.get_device().name),
                    Hint{"Declare it as a pointer to float4 or uchar4."}};
    if (extent.dimensions == 3 || extent.to_size().width > limit.width || extent.to_size().height > limit.height)
        throw Error{fmt::format("Image '{}' has size {}, but the maximum on {} is {}.", resource.name,
                                to_string(extent), context.get_device().name, to_string(limit))};
    image_reservation_ = context.reserve_memory(resource.name, copy_count * bytes_);
    const cl::ImageFormat format{
        CL_RGBA, static_cast<cl_channel_type>(resource.element.bytes == 4 ? CL_UNSIGNED_INT8 : CL_FLOAT)};
    for (size_t index = 0; index < copy_count; ++index) {
        cl_int status = CL_SUCCESS;
        images_.emplace_back(context.get_handle(), CL_MEM_READ_WRITE, format, extent.lengths[0], extent.lengths[1], 0,
                             nullptr, &status);
        check_status(status, "allocate the image", resource.name);
    }
}

const cl::Memory& ResourceStorage::get_memory(size_t index) const {
    if (resource_->is_image) return images_[index];
    return buffers_[index].get_handle();
}

const RawBuffer& ResourceStorage::get_staging_buffer() {
    if (!resource_->is_image) return buffers_[front_];
    if (staging_.get_byte_count() == 0) staging_ = {*context_, resource_->name, bytes_};
    return staging_;
}

void ResourceStorage::reset() {
    front_ = 0;
    for (const cl::Image2D& image : images_)
        check_status(context_->get_queue().enqueueFillImage(image, cl_uint4{}, {0, 0, 0}, get_image_region()),
                     "clear the image", resource_->name);
    for (const RawBuffer& buffer : buffers_) {
        buffer.fill_zero();
        buffer.write_bytes(guard_pattern.data(), buffer.get_byte_count() - bytes_, bytes_);
        if (resource_->initial_data)
            buffer.write_bytes(resource_->initial_data->bytes.data(), resource_->initial_data->bytes.size(), 0);
    }
}

void ResourceStorage::upload_frame(const HostFrame& frame, PixelConverter& converter) {
    const DeviceFrame target{extent_.to_size(), resource_->format.value_or(display_rgba), get_staging_buffer()};
    if (frame.format == target.format && frame.size == target.size) {
        target.pixels.write_bytes(frame.bytes.data(), frame.bytes.size(), 0);
    } else {
        if (upload_.get_byte_count() != frame.bytes.size()) upload_ = {*context_, "input", frame.bytes.size()};
        upload_.write_bytes(frame.bytes.data(), frame.bytes.size(), 0);
        converter.convert_frame({frame.size, frame.format, upload_}, target);
    }
    if (resource_->is_image)
        check_status(context_->get_queue().enqueueCopyBufferToImage(staging_.get_handle(), images_[front_], 0,
                                                                    {0, 0, 0}, get_image_region()),
                     "fill the image", resource_->name);
}

DeviceFrame ResourceStorage::get_frame() {
    if (resource_->is_image)
        check_status(context_->get_queue().enqueueCopyImageToBuffer(images_[front_], get_staging_buffer().get_handle(),
                                                                    {0, 0, 0}, get_image_region(), 0),
                     "read the image", resource_->name);
    return {get_frame_size(), resource_->format.value_or(PixelFormat{.channels = 1}), get_staging_buffer()};
}

// The partial last row of a 1-D buffer is included if the guard region covers its remainder.
Size ResourceStorage::get_frame_size() const {
    const size_t pixels_per_element = resource_->format ? 1 : resource_->element.bytes;
    const size_t columns = extent_.dimensions > 1 ? extent_.lengths[0]
                                                  : static_cast<size_t>(std::ceil(std::sqrt(extent_.get_item_count())));
    const auto width = static_cast<int>(columns * pixels_per_element);
    const size_t capacity_bytes = resource_->is_image ? bytes_ : buffers_.front().get_byte_count();
    const size_t rows =
        std::min((extent_.get_item_count() + columns - 1) / columns,
                 capacity_bytes / resource_->format.value_or(PixelFormat{.channels = 1}).get_row_bytes(width));
    return {width, static_cast<int>(rows)};
}

ArrayData ResourceStorage::read_array() {
    ArrayData array{.element_count = bytes_ / resource_->element.bytes, .bytes = std::string(bytes_, '\0')};
    for (size_t axis = extent_.dimensions; axis-- > 0;) array.shape.push_back(extent_.lengths[axis]);
    if (array.element_count != extent_.get_item_count())
        array.shape.push_back(array.element_count / extent_.get_item_count());
    get_frame().pixels.read_bytes(array.bytes.data(), bytes_, 0, true);
    return array;
}

bool ResourceStorage::has_guard_corruption() const {
    for (const RawBuffer& buffer : buffers_) {
        std::string guard_contents(buffer.get_byte_count() - bytes_, '\0');
        buffer.read_bytes(guard_contents.data(), guard_contents.size(), bytes_, true);
        if (!guard_pattern.starts_with(guard_contents)) return true;
    }
    return false;
}

}  // namespace clview::detail

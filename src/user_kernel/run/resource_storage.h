#pragma once

#include "user_kernel/parse/user_kernel.h"
#include "user_kernel/run/extent.h"
#include "user_kernel/run/pixel_converter.h"

namespace clview::detail {

// The device memory of one KernelResource.
class ResourceStorage {
public:
    ResourceStorage(Context& context, const KernelResource& resource, const Extent& extent);

    [[nodiscard]] const Extent& get_extent() const { return extent_; }

    // Restores the initial contents. Waits for the queue.
    void reset();

    // Uploads `frame`, converting its format and size. Waits for the queue.
    void upload_frame(const HostFrame& frame, PixelConverter& converter);

    [[nodiscard]] const cl::Memory& get_current_memory() const { return get_memory(front_); }
    [[nodiscard]] const cl::Memory& get_next_memory() const { return get_memory(1 - front_); }
    void swap_buffers() { front_ = 1 - front_; }

    // The contents as an image: a 1-D buffer is wrapped into rows, and the slices of a 3-D buffer are stacked
    // vertically. Without a pixel format, each byte is a grey pixel.
    DeviceFrame get_frame();
    [[nodiscard]] Size get_frame_size() const;

    // These wait for the queue.
    ArrayData read_array();
    [[nodiscard]] bool has_guard_corruption() const;

private:
    [[nodiscard]] const cl::Memory& get_memory(size_t index) const;
    [[nodiscard]] std::array<size_t, 3> get_image_region() const { return {extent_.lengths[0], extent_.lengths[1], 1}; }
    const RawBuffer& get_staging_buffer();

    Context* context_;
    const KernelResource* resource_;
    Extent extent_;
    size_t bytes_;
    std::vector<RawBuffer> buffers_;  // each followed by a guard region
    std::vector<cl::Image2D> images_;
    std::shared_ptr<void> image_reservation_;
    RawBuffer staging_;  // for transfers to and from an image
    RawBuffer upload_;
    size_t front_ = 0;
};

}  // namespace clview::detail

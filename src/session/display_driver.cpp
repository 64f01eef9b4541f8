#include "session/display_driver.h"

namespace clview::detail {
namespace {

class HostSlot : public FrameSlot {
public:
    HostSlot(Context& context, Size capacity, void* memory)
        : context_{context}, bytes_{context, "frames", capacity.get_area()}, memory_{memory} {
        if (memory_) return;
        // Drivers copy into pageable memory through staging buffers, and block meanwhile.
        cl_int status = CL_SUCCESS;
        pinned_ = cl::Buffer{context.get_handle(), CL_MEM_ALLOC_HOST_PTR, bytes_.get_byte_count(), nullptr, &status};
        check_status(status, "allocate host memory for frames");
        memory_ = context.get_queue().enqueueMapBuffer(pinned_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                                       bytes_.get_byte_count(), nullptr, nullptr, &status);
        check_status(status, "map host memory for frames");
    }

    ~HostSlot() override {
        if (pinned_() != nullptr) context_.get_queue().enqueueUnmapMemObject(pinned_, memory_);
    }

    cl::Event enqueue_frame(const DeviceImage& image, Frame& frame) override {
        image.display_transform.to_bytes(image.linear, image.size, image.settings, bytes_);
        cl::Event copy_event = bytes_.read_async({static_cast<glm::u8vec4*>(memory_), image.size.get_area()});
        context_.get_timer().record_event("copy", copy_event);
        frame.pixels = memory_;
        return copy_event;
    }

private:
    Context& context_;
    Buffer<glm::u8vec4> bytes_;
    cl::Buffer pinned_;
    void* memory_;
};

}  // namespace

std::unique_ptr<FrameSlot> make_host_slot(Context& context, Size capacity, void* memory) {
    return std::make_unique<HostSlot>(context, capacity, memory);
}

}  // namespace clview::detail

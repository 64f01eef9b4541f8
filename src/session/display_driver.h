// The engine's side of passing frames to a window. These interfaces hide GL.
#pragma once

#include "render/device_image.h"
#include "session/messages.h"

namespace clview::detail {

// Double buffering: the window draws one slot while the engine fills the other.
inline constexpr int frame_slot_count = 2;

class FrameSlot {
public:
    virtual ~FrameSlot() = default;

    // Enqueues the conversion, and sets the location of the pixels in `frame`. They are valid once the event completes.
    virtual cl::Event enqueue_frame(const DeviceImage& image, Frame& frame) = 0;
};

// A slot that copies asynchronously into `memory`, or into its own pinned memory if that is null.
std::unique_ptr<FrameSlot> make_host_slot(Context& context, Size capacity, void* memory = nullptr);

struct InteropChoice {
    Interop interop = Interop::copy;
    std::string reason;  // why a faster requested mode is unavailable
};

// Used only on the engine's thread.
class DisplayDriver {
public:
    virtual ~DisplayDriver() = default;

    // Called first. May block until the window is open.
    virtual std::shared_ptr<Context> make_context(const DeviceInfo& device) {
        return std::make_shared<Context>(device);
    }

    [[nodiscard]] virtual InteropChoice choose_interop(Interop requested) const = 0;
    virtual std::unique_ptr<FrameSlot> make_slot(Context& context, int index, Interop interop, Size capacity) = 0;
};

}  // namespace clview::detail

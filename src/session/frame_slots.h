#pragma once

#include <array>
#include <deque>

#include "session/display_driver.h"

namespace clview::detail {

// A swap chain of FrameSlots. Each slot is free, being filled by the device, or owned by the window.
class FrameSlots {
public:
    FrameSlots(DisplayDriver& driver, Context& context) : driver_{driver}, context_{context} {}

    // Takes effect when each slot is next filled. Returns whether `interop` differs from the previous request.
    bool request_interop(Interop interop);
    [[nodiscard]] const InteropChoice& get_interop_choice() const { return choice_; }

    [[nodiscard]] bool has_free_slot() const;
    [[nodiscard]] bool are_all_slots_free() const;

    // Whether the next enqueue_frame() needs no allocation.
    [[nodiscard]] bool has_allocated_slot(Size capacity) const;

    // Enqueues `image` into a free slot. `capacity` is the largest size expected in the next frames.
    void enqueue_frame(const DeviceImage& image, Size capacity, Frame frame);

    // Returns the oldest finished frame, whose slot the window then owns.
    std::optional<Frame> take_finished_frame();
    [[nodiscard]] bool has_pending_frames() const { return !pending_frames_.empty(); }

    void release_slot(int slot) { slots_.at(slot).in_use = false; }

private:
    struct Slot {
        std::unique_ptr<FrameSlot> memory;
        Interop interop = Interop::copy;
        Size capacity;
        bool in_use = false;
    };

    DisplayDriver& driver_;
    Context& context_;
    std::optional<Interop> requested_;
    InteropChoice choice_;
    std::array<Slot, frame_slot_count> slots_;
    std::deque<std::pair<Frame, cl::Event>> pending_frames_;
};

}  // namespace clview::detail

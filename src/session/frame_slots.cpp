#include "session/frame_slots.h"

#include <algorithm>

namespace clview::detail {

bool FrameSlots::request_interop(Interop interop) {
    if (requested_ == interop) return false;
    requested_ = interop;
    choice_ = driver_.choose_interop(interop);
    return true;
}

bool FrameSlots::has_free_slot() const { return !std::ranges::all_of(slots_, &Slot::in_use); }

bool FrameSlots::are_all_slots_free() const { return std::ranges::none_of(slots_, &Slot::in_use); }

bool FrameSlots::has_allocated_slot(Size capacity) const {
    const auto slot = std::ranges::find(slots_, false, &Slot::in_use);
    return slot != slots_.end() && slot->memory && slot->interop == choice_.interop && slot->capacity == capacity;
}

void FrameSlots::enqueue_frame(const DeviceImage& image, Size capacity, Frame frame) {
    const auto slot = std::ranges::find(slots_, false, &Slot::in_use);
    frame.slot = static_cast<int>(slot - slots_.begin());
    if (!has_allocated_slot(capacity)) {
        *slot = {};
        *slot = {driver_.make_slot(context_, frame.slot, choice_.interop, capacity), choice_.interop, capacity};
    }
    frame.interop = slot->interop;
    frame.size = image.size;
    frame.capacity = capacity;
    const cl::Event completion_event = slot->memory->enqueue_frame(image, frame);
    context_.flush();
    slot->in_use = true;
    pending_frames_.emplace_back(frame, completion_event);
}

std::optional<Frame> FrameSlots::take_finished_frame() {
    if (pending_frames_.empty()) return std::nullopt;
    const cl_int status = pending_frames_.front().second.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
    if (status > CL_COMPLETE) return std::nullopt;
    check_status(status, "finish a frame on", context_.get_device().name);
    // Querying the status is not a synchronisation point; only wait() makes the pixels visible.
    check_status(pending_frames_.front().second.wait(), "finish a frame on", context_.get_device().name);
    const Frame frame = pending_frames_.front().first;
    pending_frames_.pop_front();
    return frame;
}

}  // namespace clview::detail

// The messages between the window and its session, which may run in another process.
#pragma once

#include <optional>
#include <variant>

#include <glm/vec2.hpp>

#include "job/save_image_result.h"
#include "render/pointer_state.h"
#include "render/status.h"
#include "settings/interop.h"

namespace clview::detail {

// Requests, from the window to the session.

// Loads `inputs` in the background while the current scene keeps rendering. On success, `values`, if set, replace all
// current values.
struct OpenRequest {
    Inputs inputs;
    std::optional<Values> values;
    std::vector<std::string> stored_index_keys;  // see View

    void serialize(auto& archive) { archive(inputs, values, stored_index_keys); }
};

// The image region in which a model is framed.
struct FramingViewport {
    Size size;              // of the whole image
    int covered_width = 0;  // pixels at the left edge that the panel covers

    bool operator==(const FramingViewport&) const = default;
    void serialize(auto& archive) { archive(size, covered_width); }
};

// The view that the window should display. The session applies only the latest request.
struct ViewRequest {
    Values values;
    u32 epoch = 0;  // of the last SceneOpenedReply received; `values` of an older epoch are ignored
    Size size;
    bool is_paused = false;
    u64 serial = 0;
    FramingViewport framing;  // for the default camera

    bool operator==(const ViewRequest&) const = default;
    void serialize(auto& archive) { archive(values, epoch, size, is_paused, serial, framing); }
};

// Returns a frame slot that GL no longer uses.
struct ReleaseFrameRequest {
    int slot = 0;

    void serialize(auto& archive) { archive(slot); }
};

enum class PickPurpose { select, pivot, focus };

struct PickRequest {
    glm::vec2 position{0};  // normalised image coordinates, origin at the top left
    PickPurpose purpose = PickPurpose::select;

    void serialize(auto& archive) { archive(position, purpose); }
};

struct RebuildRequest {
    bool fresh = false;

    void serialize(auto& archive) { archive(fresh); }
};

struct SaveImageRequest {
    std::string path;
    bool is_final_render = false;  // render at render.size to final quality; otherwise save the current image

    void serialize(auto& archive) { archive(path, is_final_render); }
};

enum class SessionCommand { cancel_load, cancel_capture, report, step, quit };

using SessionRequest = std::variant<OpenRequest, ViewRequest, ReleaseFrameRequest, PickRequest, PointerState,
                                    RebuildRequest, SaveImageRequest, SessionCommand>;

// Replies, from the session to the window.

struct DeviceListReply {
    std::vector<std::string> names;  // by device index
    int selected_index = 0;

    void serialize(auto& archive) { archive(names, selected_index); }
};

struct SceneOpenedReply {
    SceneInfo scene_info;
    u32 epoch = 0;  // incremented when an OpenRequest's values are applied
    Values values;
    double pivot_offset = 0;  // of scene_info's camera; see FramedCamera

    void serialize(auto& archive) { archive(scene_info, epoch, values, pivot_offset); }
};

// An RGBA8 image, top row first, in one of two slots. The window owns the slot until it sends ReleaseFrameRequest.
struct Frame {
    int slot = 0;
    Interop interop = Interop::copy;
    u32 gl_name = 0;               // of the texture or PBO
    const void* pixels = nullptr;  // for Interop::copy; EngineLink sets it for a worker's frames
    Size size;
    Size capacity;             // allocated size of the texture
    bool is_reduced = false;   // rendered below the requested resolution or quality
    bool is_fallback = false;  // rendered by another kernel while the requested one compiles
    int sample_count = 0;
    u64 serial = 0;                 // of the ViewRequest that it displays
    double seconds_per_sample = 0;  // frame time at one sample per pixel

    void serialize(auto& archive) {
        archive(slot, interop, gl_name, size, capacity, is_reduced, is_fallback, sample_count, serial,
                seconds_per_sample);
    }
};

struct StatusReply {
    Status status;
    Interop interop = Interop::copy;
    std::string interop_reason;             // why a faster mode is unavailable
    double present_seconds = 0;             // median time to fill a slot, from an idle queue, including waits
    std::optional<float> capture_progress;  // of the final render, from 0 to 1
    bool is_idle = false;                   // finished, paused or failed: no frame follows until something changes
    u64 serial = 0;

    void serialize(auto& archive) {
        archive(status, interop, interop_reason, present_seconds, capture_progress, is_idle, serial);
    }
};

struct PickReply {
    PickPurpose purpose = PickPurpose::select;
    std::optional<PickedObject> object;

    void serialize(auto& archive) { archive(purpose, object); }
};

// The last reply of a session that has failed.
struct StoppedReply {
    std::string error_message;
    bool is_usage_error = false;
    bool is_restartable = false;  // the device was lost while no user kernel ran, so a new session may resume at once
    void serialize(auto& archive) { archive(error_message, is_usage_error, is_restartable); }
};

using SessionReply = std::variant<DeviceListReply, SceneOpenedReply, Frame, StatusReply, LogMessage, PickReply,
                                  SaveImageResult, StoppedReply>;

struct SessionOptions {
    std::string device = "auto";
    View view;
    bool fresh = false;
    bool is_halted = false;  // this view crashed the previous session: launch nothing until it changes
    Size size;               // expected window size

    void serialize(auto& archive) { archive(device, view, fresh, is_halted, size); }
};

}  // namespace clview::detail

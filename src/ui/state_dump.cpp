#include "ui/state_dump.h"

#include <utility>

#include "core/json.h"
#include "ui/widgets/widget_registry.h"

namespace clview::detail {

void dump_state(const UiContext& ui, const UiFrameState& frame_state) {
    static const char* const path = std::getenv("CLVIEW_UI_STATE");
    static std::string previous_json;
    static u64 previous_transition_count = 0;
    const auto widgets = take_registered_widgets();
    if (!path) return;
    static std::map<std::string, glm::vec2> previous_widgets;
    const bool has_no_new_input =
        std::exchange(previous_transition_count, frame_state.transition_count) == frame_state.transition_count;
    const bool is_layout_stable = std::exchange(previous_widgets, widgets) == widgets && has_no_new_input;

    const Workspace& workspace = ui.workspace;
    const Status& status = workspace.report.status;
    Json state{
        {"files", workspace.view.inputs.files},
        {"environment", workspace.view.inputs.environment},
        {"values", workspace.view.values},
        {"size", {frame_state.image_size.width, frame_state.image_size.height}},
        {"presses", frame_state.transition_count},
        {"messages", frame_state.message_count},
        {"laid_out", is_layout_stable},
        {"drawn", frame_state.is_drawn},
        {"settled", workspace.is_idle() && !workspace.is_saving()},
        {"frames", ui.frame_statistics.get_frame_count()},
        {"samples", status.samples},
        {"kernel", status.kernel},
        {"device", workspace.devices.selected_index},
        {"devices", workspace.devices.names},
        {"devices_at_work", std::ranges::count_if(status.devices, &DeviceSamples::samples)},
        {"render_seconds", status.render_seconds},
        {"fresh", !status.programs.empty() && status.programs.front().is_fresh},
        {"fault", workspace.get_error_message()},
        {"readouts", status.readouts},
        {"selection", workspace.selection ? workspace.selection->name : ""},
        {"widgets", Json::object()},
    };
    for (const auto& [name, center] : widgets) state["widgets"][name] = {std::lround(center.x), std::lround(center.y)};
    std::string json = format_json(state);
    if (json != previous_json) write_file_atomically(path, json);
    previous_json = std::move(json);
}

}  // namespace clview::detail

#include <utility>

#include <glm/gtc/type_ptr.hpp>

#include "ui/panels/panel.h"
#include "ui/widgets/param_editor.h"
#include "ui/widgets/widgets.h"

namespace clview::detail {
namespace {

// Draws a ring at the projection of the world-space `point`.
void draw_pick_marker(const Workspace& workspace, glm::dvec3 point) {
    const Size size = workspace.get_image_size();
    const CameraView view = make_camera_view(workspace.get_settings().camera, size, point);
    const glm::vec3 offset = -glm::make_vec3(view.eye);
    const float depth = glm::dot(offset, glm::make_vec3(view.forward));
    if (depth <= 0) return;
    const float projection_distance = view.orthographic_distance > 0 ? view.orthographic_distance : depth;
    const float scale = static_cast<float>(size.height) /
                        (2 * view.half_height * projection_distance * ImGui::GetIO().DisplayFramebufferScale.y);
    const ImVec2 viewport_center = ImGui::GetMainViewport()->GetCenter();
    const ImVec2 position{viewport_center.x + scale * glm::dot(offset, glm::make_vec3(view.right)),
                          viewport_center.y - scale * glm::dot(offset, glm::make_vec3(view.up))};
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    list.AddCircle(position, em(0.5f), ImGui::GetColorU32({0, 0, 0, 0.6f}), 0, em(0.3f));
    list.AddCircle(position, em(0.5f), ImGui::GetColorU32(accent_color), 0, em(0.14f));
}

}  // namespace

void draw_selection_card(UiContext& ui) {
    Workspace& workspace = ui.workspace;
    if (!workspace.selection) return;
    const PickedObject& object = *workspace.selection;
    draw_pick_marker(workspace, object.position);
    ImGui::SetNextWindowPos({ImGui::GetIO().DisplaySize.x - em(0.7f), em(0.7f)}, ImGuiCond_Always, {1, 0});
    ImGui::SetNextWindowSize({em(20), 0});
    ImGui::Begin("selection", nullptr, card_flags);
    std::string_view group;
    for (const OwnedParam& setting : object.params) {
        if (std::exchange(group, get_key_group(setting.info.key)) != get_key_group(setting.info.key)) {
            const bool is_material = group.starts_with("material");
            if (is_material) ImGui::Separator();
            draw_heading(is_material ? "Material" : "Object");
            ImGui::SameLine();
            draw_text(is_material ? object.material : object.name, label_color);
        }
        draw_param_row(setting, workspace.view.values);
    }
    ImGui::Spacing();
    const bool close = draw_button("Close", "Escape", compute_item_width(1));
    ImGui::End();
    if (close) workspace.selection.reset();
}

}  // namespace clview::detail

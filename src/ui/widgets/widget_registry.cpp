#include "ui/widgets/widget_registry.h"

#include <utility>

#include <imgui.h>

namespace clview::detail {
namespace {

std::map<std::string, glm::vec2> registered_widgets;

}  // namespace

void register_widget(const std::string& name) {
    const ImVec2 low = ImGui::GetItemRectMin();
    const ImVec2 high = ImGui::GetItemRectMax();
    if (ImGui::IsItemVisible()) registered_widgets[name] = glm::vec2{low.x + high.x, low.y + high.y} / 2.0f;
}

std::map<std::string, glm::vec2> take_registered_widgets() { return std::exchange(registered_widgets, {}); }

}  // namespace clview::detail

#include "ui/panels/unsaved_edits_card.h"

#include <algorithm>
#include <array>
#include <ctime>

#include <fmt/core.h>

#include "ui/widgets/widgets.h"

namespace clview::detail {
namespace {

std::string format_local_time(std::int64_t unix_milliseconds) {
    const std::time_t seconds = unix_milliseconds / 1000;
    std::tm local{};
    localtime_r(&seconds, &local);
    std::array<char, 32> buffer{};
    return {buffer.data(), std::strftime(buffer.data(), buffer.size(), "%Y-%m-%d %H:%M", &local)};
}

void draw_edit_list(const EditRecord& record) {
    constexpr size_t max_line_count = 5;
    std::vector<std::string> lines;
    lines.reserve(record.edits.size() + record.removed_keys.size());
    for (const auto& [key, value] : record.edits) lines.push_back(fmt::format("{} = {}", key, value));
    for (const std::string& key : record.removed_keys) lines.push_back(key + " reset");
    if (const size_t line_count = lines.size(); line_count > max_line_count) {
        lines.resize(max_line_count);
        lines.back() = fmt::format("and {} more", line_count - max_line_count + 1);
    }
    for (const std::string& line : lines) draw_text(line, label_color);
}

}  // namespace

void draw_unsaved_edits_card(Workspace& workspace, ImVec2 anchor) {
    UnsavedEdits& unsaved = workspace.unsaved_edits;
    const EditRecord* record = unsaved.get_recovered_record();
    if (record == nullptr) return;
    const float width = std::min(em(24), ImGui::GetIO().DisplaySize.x);
    anchor.x = std::min(anchor.x, ImGui::GetIO().DisplaySize.x - width / 2);
    ImGui::SetNextWindowPos(anchor, ImGuiCond_Always, {0.5f, 0});
    ImGui::SetNextWindowSize({width, 0});
    ImGui::Begin("unsaved edits", nullptr, card_flags);
    if (ImGui::IsWindowAppearing()) ImGui::SetWindowFocus();
    draw_heading("Restore unsaved edits?");
    ImGui::PushTextWrapPos(0);
    const size_t older_count = unsaved.get_recovered_record_count() - 1;
    draw_text(fmt::format("From {}{}", format_local_time(record->modified_milliseconds),
                          older_count > 0 ? fmt::format("; {} older to follow", older_count) : ""));
    draw_edit_list(*record);
    ImGui::PopTextWrapPos();
    ImGui::Spacing();
    const float button_width = compute_item_width(3);
    const bool restore = draw_primary_button("Restore##edits", "Applies them over the current edits.", button_width);
    ImGui::SameLine();
    const bool discard = draw_button("Discard##edits", "Deletes them.", button_width);
    ImGui::SameLine();
    const bool postpone =
        draw_button("Later##edits", "Offers them again when this model is next opened.", button_width);
    ImGui::End();
    if (restore) unsaved.restore_recovered_record(workspace.view.values);
    if (discard) unsaved.discard_recovered_record();
    if (postpone) unsaved.postpone_recovered_record();
}

}  // namespace clview::detail

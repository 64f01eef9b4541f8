#include "ui/widgets/file_dialog.h"

#include <algorithm>
#include <utility>

#include <imgui.h>
#include <imgui_stdlib.h>

#include "core/text.h"
#include "ui/widgets/widget_registry.h"
#include "ui/widgets/widgets.h"

namespace clview::detail {
namespace {

fs::path get_home_directory() {
    const char* home = std::getenv("HOME");
    return home ? home : "/";
}

}  // namespace

void FileDialog::open_dialog(Options options) {
    options_ = std::move(options);
    is_open_requested_ = true;
}

void FileDialog::change_directory(const fs::path& directory) {
    std::error_code error;
    directory_ = fs::weakly_canonical(directory, error);
    entries_.clear();
    for (fs::directory_iterator item{directory_, error}; !error && item != fs::directory_iterator{};
         item.increment(error)) {
        std::error_code ignored;
        const std::string name = item->path().filename();
        if (!name.starts_with('.')) entries_.push_back({name, item->is_directory(ignored)});
    }
    std::ranges::sort(entries_, {},
                      [](const Entry& item) { return std::pair{!item.is_directory, to_lower_case(item.name)}; });
    warning_ = error ? error.message() + "." : "";
    focus_name_ = true;
}

// Returns whether a file was double-clicked.
bool FileDialog::draw_entries() {
    const float footer = 2 * ImGui::GetFrameHeightWithSpacing();
    ImGui::BeginChild("entries", {0, -footer}, true);
    const Entry* clicked = nullptr;
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(entries_.size()));
    while (clipper.Step()) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
            const Entry& item = entries_[i];
            ImGui::PushStyleColor(ImGuiCol_Text,
                                  item.is_directory ? accent_color : ImGui::GetStyleColorVec4(ImGuiCol_Text));
            if (draw_list_item(item.name + (item.is_directory ? "/" : ""), item.name == name_)) clicked = &item;
            ImGui::PopStyleColor();
        }
    }
    // A save dialog ignores double clicks, which would skip the overwrite warning.
    const bool is_double_click = options_.name.empty() && clicked && !clicked->is_directory && clicked->name == name_;
    if (clicked && clicked->is_directory) {
        change_directory(directory_ / clicked->name);
        ImGui::SetScrollY(0);
    } else if (clicked) {
        name_ = clicked->name;
    }
    ImGui::EndChild();
    return is_double_click;
}

// Enters the named directory or accepts the named file. Returns whether on_accept was called.
bool FileDialog::accept_selection() {
    fs::path path =
        (name_.starts_with("~/") ? get_home_directory() / name_.substr(2) : directory_ / name_).lexically_normal();
    const bool is_saving = !options_.name.empty();
    std::error_code ignored;
    focus_name_ = true;
    if (fs::is_directory(path, ignored)) {
        name_ = options_.name;
        change_directory(path);
        return false;
    }
    if (is_saving && get_lower_extension(path) != options_.extension) path += options_.extension;
    if (is_saving && fs::exists(path, ignored) && std::exchange(overwrite_path_, path) != path) {
        warning_ = "That file exists. Save again to replace it.";
        return false;
    }
    if (fs::is_directory(path.parent_path(), ignored)) directory_ = path.parent_path();
    options_.on_accept(path);
    return true;
}

void FileDialog::draw_dialog(std::string& directory) {
    std::error_code ignored;
    if (std::exchange(is_open_requested_, false)) {
        ImGui::OpenPopup("file");
        name_ = options_.name;
        overwrite_path_.clear();
        change_directory(fs::is_directory(directory, ignored) ? fs::path{directory} : fs::current_path(ignored));
    }
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowSize({std::min(em(40), screen.x), std::min(em(30), screen.y)});
    if (!begin_dialog("file", options_.title)) return;

    if (draw_button("Up")) change_directory(directory_.parent_path());
    ImGui::SameLine();
    if (draw_button("Home")) change_directory(get_home_directory());
    ImGui::SameLine();
    if (draw_button("Here", "The current working directory.")) change_directory(fs::current_path(ignored));
    ImGui::SameLine();
    draw_text(directory_.string(), label_color);
    bool confirmed = draw_entries();

    if (std::exchange(focus_name_, false)) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(-1);
    confirmed |= ImGui::InputTextWithHint("##name", "A name or a path", &name_,
                                          ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
    if (ImGui::IsItemActive()) register_widget("file name");
    confirmed |= draw_primary_button(options_.name.empty() ? "Open" : "Save", {}, em(6));
    ImGui::SameLine();
    const bool cancelled = draw_button("Cancel", {}, em(6));
    ImGui::SameLine();
    draw_text(warning_, error_color);

    const bool is_accepted = confirmed && accept_selection();
    if (is_accepted) directory = directory_;
    end_dialog(is_accepted || cancelled);
}

}  // namespace clview::detail

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/file.h"

namespace clview::detail {

// A file chooser drawn with ImGui, so that it needs no desktop toolkit and does not block rendering.
class FileDialog {
public:
    struct Options {
        std::string title;
        std::string name;  // default name in a save dialog; empty for an open dialog
        std::function<void(const fs::path&)> on_accept;
        std::string extension;  // appended to a saved file's name if missing
    };

    void open_dialog(Options options);

    // `directory` is the initial directory, and receives the final one when a file is accepted.
    void draw_dialog(std::string& directory);

private:
    struct Entry {
        std::string name;
        bool is_directory = false;
    };

    void change_directory(const fs::path& directory);
    bool draw_entries();
    bool accept_selection();

    Options options_;
    bool is_open_requested_ = false;
    bool focus_name_ = false;
    fs::path directory_;
    std::vector<Entry> entries_;
    std::string name_;
    std::string warning_;
    fs::path overwrite_path_;  // the existing file that the next confirmation overwrites
};

}  // namespace clview::detail

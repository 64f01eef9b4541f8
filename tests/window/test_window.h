#pragma once

#include <glm/vec2.hpp>
#include <nlohmann/json.hpp>

#include "core/image.h"
#include "support/program.h"

namespace clview::detail {

// Runs the clview executable in a window, driven through xdotool. Its working and configuration directories are in the
// test's scratch directory. Each action returns once the window has handled it; see src/ui/state_dump.h.
class TestWindow {
public:
    using State = nlohmann::json;

    explicit TestWindow(const std::vector<std::string>& arguments, std::vector<std::string> environment = {});

    [[nodiscard]] State read_state() const;
    [[nodiscard]] std::string read_log() const { return program_.read_stderr(); }
    [[nodiscard]] int get_pid() const { return program_.get_pid(); }
    [[nodiscard]] std::string get_window_id() const { return window_id_; }

    // Throws on timeout, or if the process exits first.
    State wait_until(const std::string& description, const std::function<bool(const State&)>& condition) const;
    void wait_for_log(const std::string& text) const;

    // Waits until the image is finished and presented.
    State wait_until_idle() const;

    // Returns an empty string if the setting has its default value.
    [[nodiscard]] std::string get_value(const std::string& key) const;

    [[nodiscard]] glm::ivec2 find_widget(const std::string& widget) const;

    void dismiss_messages();
    void press_keys(const std::string& keys);  // in xdotool's syntax: "ctrl+o"
    void type_text(const std::string& text);   // `text` must not need Shift
    void click_widget(const std::string& widget);
    void click_at(glm::ivec2 position, int count = 1);
    void drag_mouse(glm::ivec2 from, glm::ivec2 to, int button = 1);

    // Ctrl+clicks a slider, types `number` and presses Enter.
    void enter_number(const std::string& widget, const std::string& number, int pixels_right = 0);

    // Enters `name` in the open file dialog.
    void choose_file(const std::string& name);

    // Runs xdotool, and waits until `transition_count` presses and releases have been handled.
    void send_input(const std::vector<std::string>& arguments, int transition_count);

    // Presses `keys`, and returns the path of the saved file.
    fs::path save_with_keys(const std::string& keys);

    // Waits until idle, presses F12 and reads the saved image.
    ByteImage take_screenshot();

    ProcessResult quit_and_wait();

private:
    fs::path state_file_;
    RunningProgram program_;
    std::string window_id_;
};

}  // namespace clview::detail

#include "window/test_window.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "io/image/image_file.h"
#include "window/virtual_display.h"

namespace clview::detail {
namespace {

fs::path reset_state_file() {
    fs::path path = get_scratch_directory() / "ui-state.json";
    fs::remove(path);
    return path;
}

std::vector<std::string> prepend_executable(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), get_clview_executable());
    return arguments;
}

RunOptions make_run_options(std::vector<std::string> environment, const fs::path& state_file) {
    environment.insert(environment.begin(), {get_display_variable(), "CLVIEW_UI_STATE=" + state_file.string(),
                                             "XDG_CONFIG_HOME=" + (get_scratch_directory() / "config").string(),
                                             "XDG_STATE_HOME=" + (get_scratch_directory() / "state").string()});
    return {environment};
}

}  // namespace

TestWindow::TestWindow(const std::vector<std::string>& arguments, std::vector<std::string> environment)
    : state_file_{reset_state_file()},
      program_{prepend_executable(arguments), make_run_options(std::move(environment), state_file_)} {
    wait_until("the window to open", [](const State& current_state) { return current_state["drawn"]; });
    window_id_ = trim_whitespace(
        run_xdotool({"search", "--all", "--onlyvisible", "--pid", std::to_string(get_pid()), "--name", "clview"}));
    run_xdotool({"windowmove", window_id_, "0", "0", "mousemove", "2", "2", "windowfocus", window_id_});
}

TestWindow::State TestWindow::read_state() const { return State::parse(read_file(state_file_)); }

TestWindow::State TestWindow::wait_until(const std::string& description,
                                         const std::function<bool(const State&)>& condition) const {
    State current_state;
    bool is_satisfied = false;
    detail::wait_until([&] {
        is_satisfied = fs::exists(state_file_) && condition(current_state = read_state());
        return is_satisfied || program_.has_exited();
    });
    if (!is_satisfied)
        throw Error{"Timed out, or the process exited, while waiting for " + description + ".\n" +
                    current_state.dump() + "\n" + read_log()};
    return current_state;
}

void TestWindow::wait_for_log(const std::string& text) const {
    // The log is written before the state file, so the state is current only once its message count has caught up.
    wait_until("the message '" + text + "'", [&](const State& current_state) {
        const std::string log_text = read_log();
        size_t message_count = 0;
        for (size_t offset = log_text.find("clview: "); offset != std::string::npos;
             offset = log_text.find("\nclview: ", offset + 1))
            ++message_count;
        return log_text.contains(text) && current_state["messages"] >= message_count;
    });
}

TestWindow::State TestWindow::wait_until_idle() const {
    return wait_until("the session to become idle",
                      [](const State& current_state) { return current_state["settled"] && current_state["drawn"]; });
}

std::string TestWindow::get_value(const std::string& key) const { return read_state()["values"].value(key, ""); }

void TestWindow::send_input(const std::vector<std::string>& arguments, int transition_count) {
    const int expected = read_state()["presses"].get<int>() + transition_count;
    run_xdotool(arguments);
    wait_until("the input to be handled",
               [&](const State& current_state) { return current_state["presses"] >= expected; });
}

void TestWindow::dismiss_messages() {
    press_keys("Escape");
    wait_until_idle();
}

void TestWindow::press_keys(const std::string& keys) {
    send_input({"key", keys}, 2 * static_cast<int>(std::ranges::count(keys, '+') + 1));
}

void TestWindow::type_text(const std::string& text) {
    send_input({"type", "--delay", "4", "--", text}, 2 * static_cast<int>(text.size()));
}

glm::ivec2 TestWindow::find_widget(const std::string& widget) const {
    const State position = wait_until("the widget '" + widget + "'", [&](const State& current_state) {
        return current_state["laid_out"] && current_state["widgets"].contains(widget);
    })["widgets"][widget];
    return {position[0].get<int>(), position[1].get<int>()};
}

void TestWindow::click_widget(const std::string& widget) { click_at(find_widget(widget)); }

void TestWindow::click_at(glm::ivec2 position, int count) {
    send_input({"mousemove", std::to_string(position.x), std::to_string(position.y), "click", "--delay", "1",
                "--repeat", std::to_string(count), "1"},
               2 * count);
}

void TestWindow::drag_mouse(glm::ivec2 from, glm::ivec2 to, int button) {
    send_input({"mousemove", std::to_string(from.x), std::to_string(from.y), "mousedown", std::to_string(button),
                "mousemove", std::to_string(to.x), std::to_string(to.y), "mouseup", std::to_string(button)},
               2);
}

void TestWindow::enter_number(const std::string& widget, const std::string& number, int pixels_right) {
    const glm::ivec2 position = find_widget(widget) + glm::ivec2{pixels_right, 0};
    send_input({"keydown", "ctrl"}, 1);
    click_at(position);
    send_input({"keyup", "ctrl"}, 1);
    type_text(number);
    press_keys("Return");
}

void TestWindow::choose_file(const std::string& name) {
    (void)find_widget("file name");
    type_text(name);
    press_keys("Return");
}

fs::path TestWindow::save_with_keys(const std::string& keys) {
    const std::string prefix = "clview: Saved ";
    const size_t previous_length = read_log().size();
    press_keys(keys);
    wait_until("a file to be saved",
               [&](const State&) { return read_log().find(prefix, previous_length) != std::string::npos; });
    const std::string text = read_log();
    const size_t start = text.find(prefix, previous_length) + prefix.size();
    return text.substr(start, text.find('\n', start) - start);
}

ByteImage TestWindow::take_screenshot() {
    wait_until_idle();
    return read_byte_image(save_with_keys("F12"));
}

ProcessResult TestWindow::quit_and_wait() {
    run_xdotool({"key", "ctrl+q"});
    return program_.wait_for_exit();
}

}  // namespace clview::detail

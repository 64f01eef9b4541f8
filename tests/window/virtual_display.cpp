#include "window/virtual_display.h"

#include <array>
#include <csignal>

#include "core/text.h"
#include "support/program.h"

// Included last, since Xlib's macros break other headers. They are undefined at the end of this file.
#include <X11/Xatom.h>
#include <X11/Xlib.h>

namespace clview::detail {
namespace {

struct VirtualDisplay {
    RunningProgram server{{"Xvfb", "-displayfd", "1", "-screen", "0", "1280x1024x24", "-nolisten", "tcp", "-noreset"}};
    std::string name;
    Display* connection = nullptr;

    VirtualDisplay() {
        EXPECT_TRUE(wait_until([this] { return server.read_stdout().ends_with('\n'); })) << server.read_stderr();
        name = ":" + std::string{trim_whitespace(server.read_stdout())};
        connection = XOpenDisplay(name.c_str());
    }

    ~VirtualDisplay() {
        XCloseDisplay(connection);
        kill(server.get_pid(), SIGTERM);
        server.wait_for_exit();
    }
};

VirtualDisplay& get_virtual_display() {
    static VirtualDisplay display;
    return display;
}

void set_text_property(Window window, Atom property, Atom type, const std::string& text) {
    XChangeProperty(get_virtual_display().connection, window, property, type, 8, PropModeReplace,
                    reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
}

}  // namespace

std::string get_display_variable() { return "DISPLAY=" + get_virtual_display().name; }

std::string run_xdotool(const std::vector<std::string>& arguments) {
    std::vector<std::string> command{"xdotool"};
    command.append_range(arguments);
    return RunningProgram{command, {{get_display_variable()}}}.wait_for_exit().out;
}

void drop_files(unsigned long window, const std::vector<fs::path>& paths) {
    Display* display = get_virtual_display().connection;
    const auto atom = [display](const char* name) { return XInternAtom(display, name, False); };
    const Window source = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
    XSetSelectionOwner(display, atom("XdndSelection"), source, CurrentTime);
    const auto send_client_message = [&](const char* message, std::array<unsigned long, 4> data) {
        XEvent event{};
        event.xclient = {.type = ClientMessage, .window = window, .message_type = atom(message), .format = 32};
        event.xclient.data.l[0] = static_cast<long>(source);
        std::copy(data.begin(), data.end(), event.xclient.data.l + 1);
        XSendEvent(display, window, False, NoEventMask, &event);
    };
    constexpr unsigned long version = 5UL << 24;
    send_client_message("XdndEnter", {version, atom("text/uri-list")});
    send_client_message("XdndDrop", {0, CurrentTime});

    XEvent request_event{};
    ASSERT_TRUE(wait_until([&] { return XCheckTypedEvent(display, SelectionRequest, &request_event) == True; }));
    const XSelectionRequestEvent& request = request_event.xselectionrequest;
    std::string list;
    for (const fs::path& path : paths) list += "file://" + path.string() + "\r\n";
    set_text_property(request.requestor, request.property, request.target, list);
    XEvent reply_event{};
    reply_event.xselection = {.type = SelectionNotify,
                              .requestor = request.requestor,
                              .selection = request.selection,
                              .target = request.target,
                              .property = request.property,
                              .time = request.time};
    XSendEvent(display, request.requestor, False, NoEventMask, &reply_event);
    XSync(display, False);
}

void set_desktop_dpi(int dpi) {
    Display* display = get_virtual_display().connection;
    set_text_property(DefaultRootWindow(display), XA_RESOURCE_MANAGER, XA_STRING,
                      "Xft.dpi:\t" + std::to_string(dpi) + "\n");
    XSync(display, False);
}

}  // namespace clview::detail

#undef None
#undef Bool
#undef Status
#undef Always
#undef Success

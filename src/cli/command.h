// Commands are declared as plain data; only command_line.cpp depends on CLI11.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace clview::detail {

struct Option {
    std::string names;       // "-o,--output"; a name with no dash, such as "FILE", takes the positional arguments
    std::string value_name;  // empty for a flag
    std::string help;
    std::function<void(const std::string& value)> parse;  // called for each occurrence, in command-line order
    bool required = false;
};

inline Option make_flag(std::string names, std::string help, bool& target) {
    return {std::move(names), "", std::move(help), [&target](const std::string&) { target = true; }};
}

struct Command {
    std::string name;  // empty for the default command
    std::string help;
    std::vector<Option> options;
    std::function<int()> run;  // returns the exit status or throws; owns the state that the options write to
};

// Runs the command that `arguments` selects, or prints its help. Throws UsageError.
int run_command_line(std::span<const Command> commands, std::vector<std::string> arguments);

// Writes "clview: MESSAGE" to stderr, with control characters other than line feeds escaped.
void print_message(std::string_view message);

// Prints `message` and exits with status 1 without unwinding, for when a hung kernel blocks the main thread.
[[noreturn]] void exit_with_error(const std::string& message);

}  // namespace clview::detail

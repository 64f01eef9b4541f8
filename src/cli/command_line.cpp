#include <algorithm>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "core/control_characters.h"
#include "core/error.h"
#include "core/text.h"

namespace clview::detail {
namespace {

void add_option(CLI::App& parser, const Option& option) {
    if (option.value_name.empty()) {
        parser.add_flag_callback(option.names, [&option] { option.parse(""); }, option.help);
        return;
    }
    const auto parse_each = [&option](const std::vector<std::string>& values) {
        for (const std::string& value : values) option.parse(value);
        return true;
    };
    CLI::Option* added = parser.add_option(option.names, parse_each, option.help);
    added->type_name(option.value_name)
        ->required(option.required)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (option.names.starts_with('-'))
        added->trigger_on_parse();
    else
        added->expected(0, CLI::detail::expected_max_vector_size)->allow_extra_args();
}

std::string format_command_list(std::span<const Command> commands) {
    std::string text = "Commands (each has its own --help):";
    for (const Command& command : commands)
        if (!command.name.empty()) text += fmt::format("\n  clview {:<10}{}", command.name, command.help);
    return text;
}

UsageError make_unknown_option_error(const Command& command, const std::string& argument, const std::string& program) {
    std::vector<std::string> names{"--help"};
    for (const Option& option : command.options)
        for (const std::string_view name : split_text(option.names, ",")) names.emplace_back(name);
    const std::string name = argument.substr(0, argument.find('='));
    return UsageError{
        fmt::format("Unknown option '{}'.", name),
        Hint{fmt::format("The nearest is '{}'; `{} --help` lists all.", find_nearest_match(name, names), program)}};
}

}  // namespace

int run_command_line(std::span<const Command> commands, std::vector<std::string> arguments) {
    auto command = std::ranges::find(commands, arguments.empty() ? "" : arguments.front(), &Command::name);
    if (command == commands.end()) command = std::ranges::find(commands, "", &Command::name);
    if (!command->name.empty()) arguments.erase(arguments.begin());

    const std::string program{trim_whitespace("clview " + command->name)};
    CLI::App parser{command->help, program};
    parser.allow_extras();
    if (command->name.empty()) {
        parser.set_version_flag("--version", "clview " CLVIEW_VERSION);
        parser.footer(format_command_list(commands));
    }
    for (const Option& option : command->options) add_option(parser, option);

    std::ranges::reverse(arguments);  // CLI11 expects reverse order
    try {
        parser.parse(arguments);
    } catch (const CLI::Success& request) {
        return parser.exit(request);
    } catch (const CLI::ParseError& error) {
        if (parser.remaining_size() == 0)
            throw UsageError{fmt::format("{}.", error.what()), Hint{fmt::format("See `{} --help`.", program)}};
    }
    for (const std::string& argument : parser.remaining())
        if (argument != "--") throw make_unknown_option_error(*command, argument, program);
    return command->run();
}

void print_message(std::string_view message) {
    fmt::print(stderr, "clview: {}\n", escape_control_characters(message, "\n"));
}

void exit_with_error(const std::string& message) {
    print_message(message);
    std::_Exit(1);
}

}  // namespace clview::detail

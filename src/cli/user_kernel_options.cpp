#include "cli/user_kernel_options.h"

#include <iomanip>
#include <sstream>

#include <fmt/core.h>

#include "core/text.h"
#include "io/array_file.h"
#include "io/video/frame_source.h"
#include "user_kernel/parse/user_kernel.h"

namespace clview::detail {
namespace {

void append_build_options(Values& values, const std::string& arguments) {
    std::string& options = values["effect.options"];
    options.append(options.empty() ? "" : " ").append(arguments);
}

std::string quote_argument(const std::string& text) {
    std::ostringstream quoted;
    quoted << std::quoted(text);
    return text.find_first_of(" \t\n\"") == std::string::npos ? text : quoted.str();
}

}  // namespace

std::pair<std::string, std::string> split_assignment(const std::string& text, std::string_view expected_syntax) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == text.size())
        throw UsageError{fmt::format("'{}' is not {}.", text, expected_syntax)};
    return {std::string{trim_whitespace(std::string_view{text}.substr(0, equals))}, text.substr(equals + 1)};
}

std::vector<Option> make_user_kernel_options(ViewOptions& options) {
    using Text = const std::string&;
    Values& values = options.values;
    const auto make_setter = [&values](const char* key) { return [&values, key](Text text) { values[key] = text; }; };
    const auto fill_buffer = [&values](Text text) {
        const auto [name, fill] = split_assignment(text, "NAME=FILE, NAME=zeros:N or NAME=random:N");
        values[buffer_key_prefix + name] = get_fill_path(fill) ? fs::absolute(fill).string() : fill;
    };
    const auto read_raw = [&values](Text text) {
        parse_raw_layout(text);
        values["input.raw"] = text;
    };
    return {
        {"--entry", "NAME", "The kernel function to run", make_setter("effect.entry")},
        {"-D", "NAME=VALUE", "Define a macro for the kernel",
         [&values](Text text) { append_build_options(values, quote_argument("-D" + text)); }},
        {"-I", "DIRECTORY", "Add an include directory for the kernel",
         [&values](Text path) { append_build_options(values, quote_argument("-I" + fs::absolute(path).string())); }},
        {"--build-options", "TEXT", "Additional OpenCL compiler options",
         [&values](Text text) { append_build_options(values, text); }},
        {"--buffer", "NAME=FILL", "Initialize a buffer argument from a raw or .npy file, zeros:N or random:N",
         fill_buffer},
        {"--range", "WxH", "Global work size: N, WxH or WxHxD", make_setter("effect.range")},
        {"--local", "WxH", "Work-group size: N, WxH or WxHxD", make_setter("effect.local")},
        {"--raw", "WxH:FORMAT", "Read raw frames from standard input or a .raw file", read_raw},
    };
}

std::vector<Option> make_user_kernel_output_options(FileOptions& outputs) {
    const auto save = [&outputs](const std::string& text) {
        outputs.saved_buffers.emplace_back(split_assignment(text, "NAME=FILE"));
    };
    return {
        {"--save", "NAME=FILE", "Write a kernel's buffer at the end, raw or as .npy", save},
        {"--raw-out", "FORMAT", "Pixel format of raw output; by default that of --raw, or rgba",
         [&outputs](const std::string& name) { outputs.raw_format = name; }},
    };
}

}  // namespace clview::detail

#include "core/json.h"

#include <fmt/core.h>

#include "core/error.h"

namespace clview::detail {

Json parse_json(std::string_view text) {
    static constexpr int max_depth = 16;  // Json copies and prints recursively
    return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
        if (depth > max_depth) throw Error{fmt::format("it is nested too deeply; the limit is {} levels", max_depth)};
        return true;
    });
}

std::string format_json(const Json& json, const JsonStyle& style) {
    return json.dump(style.indent, ' ', style.ascii_only,
                     style.strict_utf8 ? Json::error_handler_t::strict : Json::error_handler_t::replace);
}

}  // namespace clview::detail

#include "core/embedded.h"

namespace clview::detail {

struct EmbeddedEntry {
    const char* name;  // null ends the table
    const char* begin;
    const char* end;
};

extern "C" const EmbeddedEntry clview_embedded_table[];  // written by cmake/embed.cmake

const std::map<std::string_view, std::string_view>& get_embedded_files() {
    static const auto files = [] {
        std::map<std::string_view, std::string_view> found;
        for (const EmbeddedEntry* entry = clview_embedded_table; entry->name != nullptr; ++entry)
            found.emplace(entry->name, std::string_view{entry->begin, entry->end});
        return found;
    }();
    return files;
}

}  // namespace clview::detail

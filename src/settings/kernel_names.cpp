#include "settings/kernel_names.h"

#include <algorithm>

#include "core/text.h"
#include "integrator/path_tracer.h"
#include "user_kernel/workbench/gallery.h"

namespace clview::detail {

const std::vector<std::string>& get_kernel_names() {
    static const std::vector<std::string> names = [] {
        std::vector<std::string> all_names{"auto"};
        all_names.append_range(tracer_names);
        all_names.append_range(get_gallery_names());
        return all_names;
    }();
    return names;
}

bool is_integrator_name(std::string_view kernel_name) {
    const std::string name = to_lower_case(trim_whitespace(kernel_name));
    return name == "auto" || std::ranges::contains(tracer_names, name);
}

}  // namespace clview::detail

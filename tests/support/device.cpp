#include "support/device.h"

#include <cstdlib>

#include "compute/device_selection.h"

namespace clview::detail {

Context& get_test_context() {
    static auto* const context = [] {
        const char* selector = std::getenv("CLVIEW_TEST_DEVICE");
        return new Context{select_device(selector != nullptr ? selector : "auto")};
    }();
    return *context;
}

Program build_test_program(const std::string& text, const std::map<std::string, std::string>& defines) {
    return get_test_context().get_program(
        {.name = "test", .source = {.name = "test.cl", .text = text}, .defines = defines});
}

}  // namespace clview::detail

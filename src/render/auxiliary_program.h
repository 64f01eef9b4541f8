#pragma once

#include "core/async_task.h"
#include "render/renderer.h"

namespace clview::detail {

// A program that accompanies the integrator's, such as the AOV pass. It is built asynchronously on first request.
class AuxiliaryProgram {
public:
    using RequestFactory = ProgramRequest (*)(const DeviceInfo&, const KernelFeatures&);

    AuxiliaryProgram(RendererOptions options, RequestFactory make_request)
        : options_{std::move(options)}, make_request_{make_request} {}

    // Returns whether a new build was started. If the options are interactive, `features` is ignored and the program
    // supports all features.
    bool request_program(const KernelFeatures& features);

    // Returns true once, when the build has finished.
    bool poll_results();

    [[nodiscard]] const std::optional<Program>& get_program() const { return program_; }
    [[nodiscard]] bool is_busy() const { return build_task_.is_busy(); }
    [[nodiscard]] const std::string& get_error_message() const { return error_message_; }

private:
    RendererOptions options_;
    RequestFactory make_request_;
    std::optional<KernelFeatures> features_;
    AsyncTask<Program> build_task_;
    std::optional<Program> program_;
    std::string error_message_;
};

}  // namespace clview::detail

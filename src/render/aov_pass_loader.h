#pragma once

#include "denoise/aov_pass.h"
#include "render/auxiliary_program.h"

namespace clview::detail {

// Builds the AOV pass asynchronously and owns it. The pass traces only camera rays, for debug views, the backdrop and
// shadow catcher, AOVs and picking.
class AovPassLoader {
public:
    explicit AovPassLoader(const RendererOptions& options)
        : context_{options.context}, program_{options, make_aov_program_request} {}

    void request_program(const KernelFeatures& features);

    // Returns true once, when the build has finished.
    bool poll_results();

    [[nodiscard]] bool is_ready() const { return aov_pass_.has_value(); }
    [[nodiscard]] bool is_busy() const { return program_.is_busy(); }
    [[nodiscard]] const std::string& get_error_message() const { return program_.get_error_message(); }

    // These require is_ready().
    AovPass& get_aov_pass() { return *aov_pass_; }
    [[nodiscard]] const AovPass& get_aov_pass() const { return *aov_pass_; }
    std::vector<AovImage> read_aovs(const TraceJob& job, const FilmSettings& film, int sample_count) const;

private:
    std::shared_ptr<Context> context_;
    AuxiliaryProgram program_;
    std::optional<AovPass> aov_pass_;
};

}  // namespace clview::detail

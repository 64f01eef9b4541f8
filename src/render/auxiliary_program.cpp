#include "render/auxiliary_program.h"

namespace clview::detail {

bool AuxiliaryProgram::request_program(const KernelFeatures& features) {
    if (features_ && features_->is_superset_of(features)) return false;
    features_ = options_.interactive ? KernelFeatures::all() : features;
    program_.reset();
    ProgramRequest request = make_request_(options_.context->get_device(), *features_);
    request.fresh = options_.bypass_cache;
    start_program_build(build_task_, options_.context, std::move(request));
    return true;
}

bool AuxiliaryProgram::poll_results() {
    if (program_) return false;
    try {
        program_ = build_task_.take_result();
    } catch (const Error& error) {
        error_message_ = error.what();
    }
    return program_.has_value();
}

}  // namespace clview::detail

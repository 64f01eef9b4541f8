#include "cli/commands.h"
#include "cli/kernel_bench.h"
#include "cli/scene_bench.h"
#include "render/user_kernel_loader.h"

namespace clview::detail {
namespace {

int run_bench(const BenchOptions& options) {
    const View view = load_job_view(options.view, {}, print_message);
    const std::optional<UserKernelSelection> choice =
        select_user_kernel(view.inputs, resolve_settings({}, view.values));
    if (choice && choice->get_kind() != SourceKind::shading)
        return run_kernel_bench(view, choice->read_source(), options);
    run_scene_bench(view, options);
    return 0;
}

}  // namespace

Command make_bench_command() {
    const auto options = std::make_shared<BenchOptions>();
    return {"bench", "Benchmark the path tracer's kernels or a user kernel", make_options(*options),
            [options] { return run_bench(*options); }};
}

}  // namespace clview::detail

// Jobs called as functions, without the command line.
#include "job/file_render.h"

#include "job/engine_factory.h"
#include "job/job_support.h"
#include "job/merge_job.h"

namespace clview::detail {
namespace {

TEST(FileRender, StopTokenSavesMergeableCheckpoint) {
    write_corner_scene();
    const fs::path output = get_scratch_directory() / "a.exr";
    FileRenderRequest request;
    request.view.files = {get_scratch_directory() / "corner.obj"};
    request.view.environment = "1,1,1";
    request.view.values = {{"render.size", "48,32"}, {"render.samples", "16000000"}, {"trace.reference", "true"}};
    request.view.output = output;

    std::stop_source stop_source;
    std::string messages;
    const JobCallbacks callbacks{.log = [&](const std::string& message) { messages += message; },
                                 .progress = [&](double) { stop_source.request_stop(); },
                                 .stop_token = stop_source.get_token()};
    EngineFactory{{}, callbacks}.run_job(prepare_file_render(request, callbacks.log), output, [&](Engine& engine) {
        EXPECT_FALSE(render_to_files(engine, request, callbacks));
    });
    EXPECT_THAT(messages, HasSubstr("The same command resumes"));

    merge_to_file({.files = {output.string() + ".checkpoint"}, .output = get_scratch_directory() / "merged.exr"}, {});
    EXPECT_LT(compute_max_difference(read_linear_output("merged.exr"), read_linear_output("a.exr")), 1e-5);
}

}  // namespace
}  // namespace clview::detail

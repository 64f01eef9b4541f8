#include "integrator/path_guiding.h"

#include <gtest/gtest.h>

#include "support/device.h"
#include "test_scenes.h"

namespace clview::detail {
namespace {

TEST(PathGuiding, ReuseFreesUnvisitedCellsAndBoundsSums) {
    TraceJob job = make_job({}, make_uniform_environment(1));
    PathGuiding guiding{get_test_context()};
    guiding.restart(job, make_trace_frame(job), 1024, true);
    const std::vector<u32> keys{1U << 16U, 3U << 16U, 5U << 16U};
    const std::vector<GuidingSums> sums{{.visits = 500, .visits_at_last_decay = 500},
                                        {.visits = 500, .visits_at_last_decay = 499},
                                        {.visits = 1U << 30U, .total = {0, 1U << 22U}}};
    guiding.get_buffers().keys.make_slice(0, 3).write(keys);
    guiding.get_buffers().sums.make_slice(0, 3).write(sums);

    job.guiding_mode = GuidingMode::reuse;
    for (int frame = 0; frame < 5; ++frame) guiding.restart(job, make_trace_frame(job), 1024, true);
    EXPECT_EQ(guiding.get_buffers().keys.make_slice(0, 3).read(), (std::vector<u32>{0, keys[1], keys[2]}));
    EXPECT_LT(guiding.get_buffers().sums.make_slice(0, 3).read()[2].visits, 1U << 20U);
    EXPECT_FLOAT_EQ(guiding.get_buffers().cells.make_slice(0, 3).read()[2].mean, 1);
}

}  // namespace
}  // namespace clview::detail

#include "job/sequence_job.h"

#include <set>

#include <gmock/gmock.h>

namespace clview::detail {
namespace {

// Records the calls of a SequenceJob.
struct FakeSequence final : FrameSequence {
    FrameRange range;
    int input_frame_count = 1000;
    std::set<int> finished_frames;
    std::vector<int> rendered_frames;
    std::optional<bool> finished_as_complete;

    [[nodiscard]] FrameRange get_range() const override { return range; }
    [[nodiscard]] bool is_resumable() const override { return true; }
    bool seek_to_frame(int frame) override { return frame < input_frame_count; }
    bool restore_frame(int frame) override { return finished_frames.contains(frame); }
    void finish(bool is_complete) override { finished_as_complete = is_complete; }

    std::optional<Status> render_frame(int frame, const JobCallbacks& callbacks) override {
        callbacks.progress(0.5);
        if (callbacks.stop_token.stop_requested()) return std::nullopt;
        rendered_frames.push_back(frame);
        return Status{.samples = frame};
    }
};

TEST(SequenceJob, RendersOnlyUnfinishedFrames) {
    FakeSequence sequence;
    sequence.range = {4, 7};
    sequence.finished_frames = {4, 6};
    std::vector<double> fractions;
    const SequenceResult result =
        SequenceJob{sequence, {}}.run({.progress = [&](double fraction) { fractions.push_back(fraction); }});
    EXPECT_THAT(sequence.rendered_frames, testing::ElementsAre(5, 7));
    EXPECT_THAT(fractions, testing::ElementsAre(0.375, 0.875));
    EXPECT_EQ(sequence.finished_as_complete, true);
    EXPECT_EQ(result.frame_count, 4);
    EXPECT_EQ(result.status.samples, 7);
    EXPECT_EQ(result.statistics.extra_values.at("resumed_frames"), 2);
}

TEST(SequenceJob, OpenRangeEndsWithInput) {
    FakeSequence sequence;
    sequence.input_frame_count = 3;
    const SequenceResult result = SequenceJob{sequence, {}}.run({});
    EXPECT_THAT(sequence.rendered_frames, testing::ElementsAre(0, 1, 2));
    EXPECT_TRUE(result.is_complete);
    EXPECT_EQ(result.frame_count, 3);
}

TEST(SequenceJob, EmptyRangeKeepsInitialStatus) {
    FakeSequence sequence;
    sequence.range = {3, 2};
    const SequenceResult result = SequenceJob{sequence, {.device = "initial"}}.run({});
    EXPECT_TRUE(result.is_complete);
    EXPECT_EQ(result.frame_count, 0);
    EXPECT_EQ(result.status.device, "initial");
}

TEST(SequenceJob, StopRequestLeavesOutputUnfinalized) {
    FakeSequence sequence;
    sequence.range = {0, 3};
    std::stop_source stop_source;
    std::string messages;
    const auto stop_in_third_frame = [&](double fraction) {
        if (fraction > 0.5) stop_source.request_stop();
    };
    const SequenceResult result =
        SequenceJob{sequence, {}}.run({.log = [&](const std::string& message) { messages += message; },
                                       .progress = stop_in_third_frame,
                                       .stop_token = stop_source.get_token()});
    EXPECT_FALSE(result.is_complete);
    EXPECT_THAT(sequence.rendered_frames, testing::ElementsAre(0, 1));
    EXPECT_EQ(sequence.finished_as_complete, false);
    EXPECT_THAT(messages, testing::HasSubstr("Interrupted at frame 2."));
}

}  // namespace
}  // namespace clview::detail

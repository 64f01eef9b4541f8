#include <gmock/gmock.h>

#include <numeric>

#include "compute/kernel.h"
#include "support/device.h"

namespace clview::detail {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* ramp_source = R"(
typedef struct { float start; float step; } Ramp;
kernel void ramp(global float* out, uint count, Ramp ramp) {
    if (get_global_id(0) < count) out[get_global_id(0)] = ramp.start + ramp.step * get_global_id(0);
})";

struct Ramp {
    float start;
    float step;
};

TEST(Buffer, FillZeroClearsExactRange) {
    for (const size_t length : {1, 15, 16, 17, 4095, 4097, 100003}) {
        std::vector<u8> expected(length + 40, 0xAB);
        const Buffer<u8> buffer{get_test_context(), "test", expected};
        buffer.make_slice(0, length).fill_zero();
        std::fill_n(expected.begin(), length, 0);
        EXPECT_EQ(buffer.read(), expected) << length;
    }
}

TEST(Buffer, AccountsMemoryUntilLastCopyIsDestroyed) {
    Context context{get_test_context().get_device()};
    Buffer<float> copy;
    {
        const Buffer<float> first{context, "film", 100};
        const Buffer<u8> second{context, "film", 7};
        const Buffer<u32> third{context, "scene", 5};
        copy = first;
        EXPECT_EQ(context.get_memory_usage(), (std::map<std::string, u64>{{"film", 407}, {"scene", 20}}));
    }
    EXPECT_EQ(context.get_memory_usage(), (std::map<std::string, u64>{{"film", 400}}));
}

TEST(Buffer, SizeLimitErrorNamesOwnerAndDevice) {
    const DeviceInfo& device = get_test_context().get_device();
    EXPECT_THAT([&] { Buffer<u8>(get_test_context(), "film", device.max_buffer_bytes + 1); },
                ThrowsMessage<Error>(testing::AllOf(HasSubstr("film"), HasSubstr(device.name))));
}

TEST(Kernel, PassesStructsAndRecordsTimeByLabel) {
    Context& context = get_test_context();
    Kernel<Buffer<float>, u32, Ramp> ramp{context, build_test_program(ramp_source), "ramp", "label"};
    const Buffer<float> out{context, "test", 1001};
    context.finish();
    context.get_timer().take_times();
    ramp.launch(1001, out, 1001, {0, 0});
    ramp.launch_groups(1001, 7, out, 1001, {5, 1});
    ramp.launch(0, out, 1001, {0, 0});

    std::vector<float> expected(1001);
    std::iota(expected.begin(), expected.end(), 5.0F);
    EXPECT_EQ(out.read(), expected);
    const std::vector<KernelTime> times = context.get_timer().take_times();
    ASSERT_EQ(times.size(), 1U);
    EXPECT_EQ(times[0].name, "label");
    EXPECT_EQ(times[0].launch_count, 2);
    EXPECT_GT(times[0].seconds, 0);
    EXPECT_TRUE(context.get_timer().take_times().empty());
}

TEST(Kernel, RejectsWrongArgumentCount) {
    EXPECT_THAT([] { Kernel<u32>(get_test_context(), build_test_program(ramp_source), "ramp"); },
                ThrowsMessage<Error>(HasSubstr("takes 3 arguments")));
}

}  // namespace
}  // namespace clview::detail

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "compute/device_selection.h"
#include "core/error.h"
#include "support/program.h"

namespace clview::detail {
namespace {

using testing::HasSubstr;

RunOptions make_private_cache_options(std::vector<std::string> environment = {}) {
    environment.push_back("XDG_CACHE_HOME=" + (get_scratch_directory() / "cache").string());
    return {.environment = environment};
}

TEST(Devices, ValidatesSelector) {
    EXPECT_EQ(select_device("0").index, 0);
    EXPECT_TRUE(select_device("CPU").is_cpu());
    EXPECT_THROW(select_device("99"), UsageError);
    EXPECT_THROW(select_device("fastest"), UsageError);
    const std::vector<DeviceInfo> only_cpu{select_device("cpu")};
    EXPECT_THAT([&] { select_devices("gpu", only_cpu); },
                testing::ThrowsMessage<Error>(HasSubstr("no OpenCL device of type gpu")));
}

TEST(Devices, DropsDeviceThatFailsTrial) {
    DeviceInfo broken = select_device("cpu");
    broken.name = "broken";
    const std::vector<DeviceInfo> devices{broken, select_device("cpu")};
    const std::vector<DeviceInfo> selected = select_devices("all", devices, [](const DeviceInfo& device) {
        return device.name == "broken" ? DeviceCheck{.failure = "injected"} : check_device(device);
    });
    ASSERT_EQ(selected.size(), 1U);
    EXPECT_EQ(selected[0].name, devices[1].name);
}

TEST(Devices, CachesTrialResults) {
    const std::vector<DeviceInfo> devices(2, select_device("cpu"));
    const DeviceChecker fail_check = [](const DeviceInfo&) { return DeviceCheck{.failure = "injected"}; };
    ASSERT_EQ(select_devices("all", devices).size(), 2U);
    EXPECT_EQ(select_devices("all", devices, fail_check).size(), 2U);
}

TEST(Devices, ReportsGpuWithoutDriver) {
    for (const auto& [slot, type, vendor] :
         {std::tuple{"a", "0x030000\n", "0x1002\n"}, {"b", "0x020000\n", "0x8086\n"}}) {
        fs::create_directory(get_scratch_directory() / slot);
        write_file_atomically(get_scratch_directory() / slot / "class", type);
        write_file_atomically(get_scratch_directory() / slot / "vendor", vendor);
    }
    std::vector<DeviceInfo> devices{{.type = DeviceType::cpu, .vendor = "AMD"}};
    EXPECT_THAT(describe_missing_gpu_drivers(devices, get_scratch_directory()),
                testing::ElementsAre(HasSubstr("mesa-opencl-icd")));
    devices.push_back({.type = DeviceType::gpu, .vendor = "Advanced Micro Devices, Inc."});
    EXPECT_THAT(describe_missing_gpu_drivers(devices, get_scratch_directory()), testing::IsEmpty());
}

TEST(DevicesCommand, ChecksDevicesThenListsAndClearsCache) {
    const ProcessResult checked = run_clview({"devices", "--check", "--json"}, make_private_cache_options());
    ASSERT_EQ(checked.status, 0) << checked.err;
    const auto first = nlohmann::json::parse(checked.out).at(0);
    EXPECT_EQ(first.at("name"), list_devices()[0].name);
    EXPECT_EQ(first.at("check").at("passed"), true);
    EXPECT_EQ(first.at("check").at("double"), list_devices()[0].has_double);

    EXPECT_THAT(run_clview({"cache"}, make_private_cache_options()).out, HasSubstr("trial"));
    EXPECT_EQ(run_clview({"cache", "clear"}, make_private_cache_options()).status, 0);
    EXPECT_THAT(run_clview({"cache", "list"}, make_private_cache_options()).out, HasSubstr("0 programs"));
    EXPECT_EQ(run_clview({"cache", "purge"}).status, 2);
}

TEST(DevicesCommand, WorksWithoutWritableCache) {
    write_file_atomically(get_scratch_directory() / "cache", "a file where the directory should be");
    const ProcessResult result = run_clview({"devices", "--check"}, make_private_cache_options());
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.out, HasSubstr("passed"));
}

TEST(DevicesCommand, SuggestsDriverWithoutPlatform) {
    const ProcessResult result =
        run_clview({"devices"}, {.environment = {"OCL_ICD_VENDORS=" + get_scratch_directory().string()}});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("pocl-opencl-icd"));
}

}  // namespace
}  // namespace clview::detail

// Positive controls: the fuzzer detects each kind of faulty parser.
#include "bad_input/fuzzer.h"

#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <stdexcept>

#include <gtest/gtest-spi.h>

#include "core/error.h"
#include "support/directories.h"

namespace clview::detail {
namespace {

const std::string record_seed = "8:abcdefgh";

// Fuzzes a parser of "LENGTH:BYTES" that calls `on_overrun` if LENGTH exceeds the number of bytes.
FuzzResult fuzz_record_parser(const std::function<void()>& on_overrun) {
    return fuzz_parser("record", record_seed, 200, [&](const fs::path& path) {
        const std::string bytes = read_file(path);
        if (bytes.size() < 2 || bytes[1] != ':') throw Error{"invalid header"};
        if (bytes[0] - '0' > std::ssize(bytes) - 2) on_overrun();
    });
}

TEST(Fuzzer, CountsAcceptedAndRejectedMutations) {
    const FuzzResult unchecked = fuzz_record_parser([] {});
    const FuzzResult checked = fuzz_record_parser([] { throw Error{"truncated record"}; });
    EXPECT_GT(unchecked.rejected_count, 0);
    EXPECT_GT(checked.rejected_count, unchecked.rejected_count);
    EXPECT_LT(checked.rejected_count, checked.mutation_count);
    EXPECT_EQ(fuzz_parser("record", record_seed, 20, [](const fs::path&) {}).get_rejected_fraction(), 0);
}

TEST(Fuzzer, DetectsRejectedSeed) {
    EXPECT_NONFATAL_FAILURE(fuzz_parser("record", record_seed, 20, [](const fs::path&) { throw Error{"always"}; }),
                            "rejected the unmodified seed: always");
}

TEST(Fuzzer, DetectsForeignExceptions) {
    EXPECT_NONFATAL_FAILURE(fuzz_record_parser([] { throw std::out_of_range{"substr"}; }), "other than Error");
    EXPECT_NONFATAL_FAILURE(fuzz_record_parser([] { throw 1; }), "not a std::exception");
}

TEST(Fuzzer, DetectsCrashAndKeepsItsInput) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const fs::path input = get_scratch_directory() / "record";
    const auto abort_without_core_dump = [] {
        const rlimit limit{};
        setrlimit(RLIMIT_CORE, &limit);
        std::abort();
    };
    EXPECT_EXIT(fuzz_record_parser(abort_without_core_dump), testing::KilledBySignal(SIGABRT), "");
    const std::string bytes = read_file(input);
    EXPECT_GT(bytes.at(0) - '0', std::ssize(bytes) - 2);
}

}  // namespace
}  // namespace clview::detail

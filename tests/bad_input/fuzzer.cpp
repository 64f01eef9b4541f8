#include "bad_input/fuzzer.h"

#include <random>

#include <gtest/gtest.h>

#include "core/error.h"
#include "support/directories.h"
#include "support/mutation.h"

namespace clview::detail {
namespace {

struct ParseResult {
    enum class Status { accepted, rejected, failed };

    Status status = Status::accepted;
    std::string message;
};

ParseResult run_parser(const std::string& file_name, const std::string& bytes, const Parser& parse) {
    const fs::path path = get_scratch_directory() / file_name;
    write_file_atomically(path, bytes);
    std::string message = "not a std::exception";
    try {
        parse(path);
        return {};
    } catch (const Error& error) {
        return {ParseResult::Status::rejected, error.what()};
    } catch (const std::exception& error) {
        message = error.what();
    } catch (...) {  // NOLINT(bugprone-empty-catch): reported below
    }
    ADD_FAILURE() << "the parser threw an exception other than Error for " << path << ": " << message;
    return {ParseResult::Status::failed};
}

}  // namespace

bool is_rejected(const std::string& file_name, const std::string& bytes, const Parser& parse) {
    return run_parser(file_name, bytes, parse).status == ParseResult::Status::rejected;
}

FuzzResult fuzz_parser(const std::string& file_name, const std::string& seed, int round_count, const Parser& parse) {
    using enum ParseResult::Status;
    FuzzResult result;
    const ParseResult control = run_parser(file_name, seed, parse);
    if (control.status == rejected) ADD_FAILURE() << "the parser rejected the unmodified seed: " << control.message;
    if (control.status != accepted) return result;

    std::mt19937 random{seed.size()};
    while (result.mutation_count < get_fuzz_round_count(round_count) && !testing::Test::HasFailure()) {
        const ParseResult::Status status = run_parser(file_name, mutate_bytes(seed, random), parse).status;
        if (status == failed) break;
        ++result.mutation_count;
        if (status == rejected) ++result.rejected_count;
    }
    return result;
}

}  // namespace clview::detail

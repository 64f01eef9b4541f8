// The exceptions that clview throws.
#pragma once

#include <stdexcept>
#include <string>

namespace clview {

// A sentence that says how to resolve an error.
struct Hint {
    std::string text;
};

// A failure that the user can act on. what() names the object and the cause; the hint follows on its own line.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& message, const Hint& hint = {})
        : std::runtime_error{hint.text.empty() ? message : message + "\n" + hint.text} {}
};

// An invalid argument, option or setting. The command line exits with status 2.
class UsageError : public Error {
public:
    using Error::Error;
};

}  // namespace clview

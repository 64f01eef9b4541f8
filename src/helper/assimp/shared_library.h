// A shared library that is loaded with dlopen on first use, because linking it would increase the start-up time.
#pragma once

#include <dlfcn.h>

#include <fmt/core.h>

#include "core/error.h"

namespace clview::detail {

// The library is never unloaded, so its functions outlive this object.
class SharedLibrary {
public:
    SharedLibrary(const char* display_name, const char* soname) : handle_{dlopen(soname, RTLD_LAZY | RTLD_LOCAL)} {
        if (handle_ == nullptr)
            throw Error{fmt::format("cannot load {}, which this format requires: {}.", display_name, dlerror()),
                        Hint{fmt::format("Install the package that provides {}.", soname)}};
    }

    template <typename Function>
    Function* find_function(const char* name) const {
        return reinterpret_cast<Function*>(dlsym(handle_, name));
    }

private:
    void* handle_;
};

// The function `name` of `library`, with the type that its header declares.
#define CLVIEW_FIND_FUNCTION(library, name) (library).find_function<decltype(name)>(#name)

}  // namespace clview::detail

// host PLUGIN loads a shared object, calls its run_listings(), and unloads it. It does not link clview.
#include <dlfcn.h>

#include <cstdio>

int main(int /*argc*/, char** argv) {
    void* const plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    if (plugin == nullptr) {
        std::fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    const bool succeeded = reinterpret_cast<bool (*)()>(dlsym(plugin, "run_listings"))();
    return dlclose(plugin) == 0 && succeeded ? 0 : 1;
}

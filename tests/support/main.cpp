#include <cstdlib>

#include "support/directories.h"

int main(int argc, char** argv) {
    // Tests never use the user's caches or settings, and share one program cache.
    setenv("XDG_CACHE_HOME", (clview::detail::get_build_directory() / "test-cache").c_str(), 1);
    setenv("XDG_CONFIG_HOME", (clview::detail::get_build_directory() / "test-config").c_str(), 1);
    setenv("XDG_STATE_HOME", (clview::detail::get_build_directory() / "test-state").c_str(), 1);
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}

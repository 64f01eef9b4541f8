#include <cstdio>

#include <clview/renderer.h>

// Runs the listings of docs/library.md, whose variables it checks.
extern "C" bool run_listings() {
#include "listings.inc"
    return result.aovs.contains("depth") && preview.is_complete && is_complete;
}

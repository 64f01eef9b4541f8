// Error, UsageError and Hint are part of the public API.
#pragma once

#include <clview/error.h>

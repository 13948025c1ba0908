// The version of clops. The tests check it against meson.build's.
#pragma once

#define CLOPS_VERSION_MAJOR 0
#define CLOPS_VERSION_MINOR 1
#define CLOPS_VERSION_PATCH 0

// Parsed once for all the test files.
#include "shim.hpp"
#include "sweep.hpp"

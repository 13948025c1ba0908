// Parsed once for all the test files.
#include "sweep.hpp"

// Parsed once for all the trials.
#include <clops/clops.hpp>
#include <functional>
#include <random>

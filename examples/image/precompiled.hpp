// Parsed once for all the files of clops-image.
#include "lazy.hpp"

// All of clops. To build faster, include only the families in ops/ that a file uses.
#pragma once

#include "ops/accumulate.hpp"
#include "ops/activation.hpp"
#include "ops/arithmetic.hpp"
#include "ops/box.hpp"
#include "ops/convert.hpp"
#include "ops/corners.hpp"
#include "ops/custom.hpp"
#include "ops/filter.hpp"
#include "ops/gaussian.hpp"
#include "ops/gradient.hpp"
#include "ops/logic.hpp"
#include "ops/math.hpp"
#include "ops/morphology.hpp"
#include "ops/rank.hpp"
#include "ops/resize.hpp"
#include "ops/warp.hpp"

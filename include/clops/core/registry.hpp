// The kernel registry: a compile-time table of the files in kernels/.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

#include "types.hpp"

namespace clops {

/// The OpenCL C of one file.
struct Kernel {
  static constexpr int first_line = 4;  ///< where `text` begins in the file

  std::string_view name, path, text;
};

namespace detail {

/// A kernel file is both OpenCL C and, between two preprocessor guards, a C++ raw string. This
/// drops the halves of the guards that fall inside the string. Its length comes from its type,
/// since measuring it would slow every build.
template <std::size_t N>
consteval Kernel embed(std::string_view name, std::string_view path, const char (&file)[N]) {
  constexpr std::size_t head = sizeof "\n#endif\n" - 1;
  constexpr std::size_t tail = sizeof "#ifdef __cplusplus\n";
  return {name, path, {file + head, N - head - tail}};
}

/// Not constexpr, so that a call from `Registry::at` is a compile error with this name in it.
inline void no_kernel_has_this_name() {}

}  // namespace detail

template <std::size_t N>
struct Registry {
  std::array<Kernel, N> kernels;

  [[nodiscard]] constexpr auto begin() const { return kernels.begin(); }
  [[nodiscard]] constexpr auto end() const { return kernels.end(); }

  [[nodiscard]] constexpr bool contains(std::string_view name) const { return find(name) != end(); }

  /// The kernel called `name`. A name that is not in the table does not compile.
  [[nodiscard]] consteval Kernel at(std::string_view name) const {
    if (!contains(name)) detail::no_kernel_has_this_name();
    return *find(name);
  }

 private:
  [[nodiscard]] constexpr auto find(std::string_view name) const {
    return std::find_if(begin(), end(), [&](const Kernel& kernel) { return kernel.name == name; });
  }
};

template <std::size_t N>
Registry(std::array<Kernel, N>) -> Registry<N>;

// Installation moves kernels/ into the headers' folder, and shortens these paths to match.
// clang-format off
inline constexpr Registry registry{std::array{
    detail::embed("lanes", "kernels/lanes.cl",
#include "../../../kernels/lanes.cl"
    ),
    detail::embed("primitives", "kernels/primitives.cl",
#include "../../../kernels/primitives.cl"
    ),
    detail::embed("operands", "kernels/operands.cl",
#include "../../../kernels/operands.cl"
    ),
    detail::embed("frame", "kernels/frame.cl",
#include "../../../kernels/frame.cl"
    ),
    detail::embed("map", "kernels/drivers/map.cl",
#include "../../../kernels/drivers/map.cl"
    ),
    detail::embed("product", "kernels/drivers/product.cl",
#include "../../../kernels/drivers/product.cl"
    ),
    detail::embed("patches", "kernels/stages/patches.cl",
#include "../../../kernels/stages/patches.cl"
    ),
    detail::embed("vector_tile", "kernels/stages/vector_tile.cl",
#include "../../../kernels/stages/vector_tile.cl"
    ),
    detail::embed("register_tile", "kernels/stages/register_tile.cl",
#include "../../../kernels/stages/register_tile.cl"
    ),
    detail::embed("tensor_tile", "kernels/stages/tensor_tile.cl",
#include "../../../kernels/stages/tensor_tile.cl"
    ),
    detail::embed("load", "kernels/stages/load.cl",
#include "../../../kernels/stages/load.cl"
    ),
    detail::embed("store", "kernels/stages/store.cl",
#include "../../../kernels/stages/store.cl"
    ),
    detail::embed("port", "kernels/stages/port.cl",
#include "../../../kernels/stages/port.cl"
    ),
    detail::embed("scalar", "kernels/stages/scalar.cl",
#include "../../../kernels/stages/scalar.cl"
    ),
    detail::embed("convert", "kernels/stages/convert.cl",
#include "../../../kernels/stages/convert.cl"
    ),
    detail::embed("quantize", "kernels/stages/quantize.cl",
#include "../../../kernels/stages/quantize.cl"
    ),
    detail::embed("arithmetic", "kernels/stages/arithmetic.cl",
#include "../../../kernels/stages/arithmetic.cl"
    ),
    detail::embed("activation", "kernels/stages/activation.cl",
#include "../../../kernels/stages/activation.cl"
    ),
    detail::embed("math", "kernels/stages/math.cl",
#include "../../../kernels/stages/math.cl"
    ),
    detail::embed("compare", "kernels/stages/compare.cl",
#include "../../../kernels/stages/compare.cl"
    ),
    detail::embed("logic", "kernels/stages/logic.cl",
#include "../../../kernels/stages/logic.cl"
    ),
    detail::embed("custom", "kernels/stages/custom.cl",
#include "../../../kernels/stages/custom.cl"
    ),
    detail::embed("border", "kernels/stages/border.cl",
#include "../../../kernels/stages/border.cl"
    ),
    detail::embed("taps", "kernels/stages/taps.cl",
#include "../../../kernels/stages/taps.cl"
    ),
    detail::embed("window", "kernels/stages/window.cl",
#include "../../../kernels/stages/window.cl"
    ),
    detail::embed("slide", "kernels/drivers/slide.cl",
#include "../../../kernels/drivers/slide.cl"
    ),
    detail::embed("network", "kernels/stages/network.cl",
#include "../../../kernels/stages/network.cl"
    ),
    detail::embed("radix", "kernels/stages/radix.cl",
#include "../../../kernels/stages/radix.cl"
    ),
    detail::embed("suppress", "kernels/stages/suppress.cl",
#include "../../../kernels/stages/suppress.cl"
    ),
    detail::embed("fast", "kernels/stages/fast.cl",
#include "../../../kernels/stages/fast.cl"
    ),
    detail::embed("resample", "kernels/stages/resample.cl",
#include "../../../kernels/stages/resample.cl"
    ),
    detail::embed("weigh", "kernels/stages/weigh.cl",
#include "../../../kernels/stages/weigh.cl"
    ),
    detail::embed("shrink", "kernels/stages/shrink.cl",
#include "../../../kernels/stages/shrink.cl"
    ),
    detail::embed("coordinates", "kernels/stages/coordinates.cl",
#include "../../../kernels/stages/coordinates.cl"
    ),
    detail::embed("sample", "kernels/stages/sample.cl",
#include "../../../kernels/stages/sample.cl"
    ),
    detail::embed("channels", "kernels/stages/channels.cl",
#include "../../../kernels/stages/channels.cl"
    ),
    detail::embed("position", "kernels/stages/position.cl",
#include "../../../kernels/stages/position.cl"
    ),
    detail::embed("take", "kernels/stages/take.cl",
#include "../../../kernels/stages/take.cl"
    ),
    detail::embed("pad", "kernels/stages/pad.cl",
#include "../../../kernels/stages/pad.cl"
    ),
    detail::embed("compact", "kernels/drivers/compact.cl",
#include "../../../kernels/drivers/compact.cl"
    ),
    detail::embed("reduce", "kernels/drivers/reduce.cl",
#include "../../../kernels/drivers/reduce.cl"
    ),
    detail::embed("normalise", "kernels/stages/normalise.cl",
#include "../../../kernels/stages/normalise.cl"
    ),
    detail::embed("contest", "kernels/stages/contest.cl",
#include "../../../kernels/stages/contest.cl"
    ),
    detail::embed("tabulate", "kernels/stages/tabulate.cl",
#include "../../../kernels/stages/tabulate.cl"
    ),
    detail::embed("invert", "kernels/drivers/invert.cl",
#include "../../../kernels/drivers/invert.cl"
    ),
    detail::embed("grid", "kernels/stages/grid.cl",
#include "../../../kernels/stages/grid.cl"
    ),
    detail::embed("chroma", "kernels/stages/chroma.cl",
#include "../../../kernels/stages/chroma.cl"
    ),
    detail::embed("prefix", "kernels/stages/prefix.cl",
#include "../../../kernels/stages/prefix.cl"
    ),
    detail::embed("scan", "kernels/drivers/scan.cl",
#include "../../../kernels/drivers/scan.cl"
    ),
    detail::embed("histogram", "kernels/drivers/histogram.cl",
#include "../../../kernels/drivers/histogram.cl"
    ),
    detail::embed("levels", "kernels/stages/levels.cl",
#include "../../../kernels/stages/levels.cl"
    ),
    detail::embed("pyramid", "kernels/stages/pyramid.cl",
#include "../../../kernels/stages/pyramid.cl"
    ),
    detail::embed("canny", "kernels/stages/canny.cl",
#include "../../../kernels/stages/canny.cl"
    ),
    detail::embed("hysteresis", "kernels/drivers/hysteresis.cl",
#include "../../../kernels/drivers/hysteresis.cl"
    ),
    detail::embed("track", "kernels/drivers/track.cl",
#include "../../../kernels/drivers/track.cl"
    ),
}};
// clang-format on

/// A kernel with the options that configure it.
struct Stage {
  std::string_view name;  ///< the operator, as errors call it
  Kernel kernel;
  std::string_view options;

  /// Of a user's stage: the body of the function that `kernel` calls as `SELF(body)`.
  struct Body {
    std::string_view text;
    bool per_vector = false;
  } body{};
};

/// The stage of an operator: a type with the constexpr members `name`, `kernel` and `options`.
template <class Operator>
inline constexpr Stage stage_of{Operator::name, Operator::kernel, Operator::options.text()};

}  // namespace clops

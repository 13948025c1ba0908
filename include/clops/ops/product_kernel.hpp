// The kernel of a matrix product, whose operands are in memory and whose tiling is chosen.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

#include "../codegen/port.hpp"
#include "../core/literal.hpp"
#include "patching.hpp"
#include "tiling.hpp"

namespace clops {

/// Reads an operand of T.
template <Element T>
struct Patches {
  static constexpr std::string_view name = "patches";
  static constexpr Kernel kernel = registry.at("patches");
  static constexpr auto options =
      Options<32>{}.type<T>("T").flag("FROM_HALF", std::is_same_v<T, f16>);
};

/// A part of the product of A and B: its driver, or one of its inner products.
template <detail::Literal File, Element A, Element B>
struct Product {
  static constexpr std::string_view name = "product";
  static constexpr Kernel kernel = registry.at(File.view());
  static constexpr auto options = Options<48>{}
                                      .set("SUM", Floating<A> ? "float" : "int")
                                      .template type<A>("A_BYTE")
                                      .template type<B>("B_BYTE");
};

namespace detail {

struct ProductStages {
  DType a_type, b_type;
  const Stage *a, *b, *driver;
  std::array<const Stage*, 4> tiles;  // by Unit
};

template <class A, class B>
inline constexpr ProductStages product_stages{
    dtype<A>,
    dtype<B>,
    &stage_of<Patches<A>>,
    &stage_of<Patches<B>>,
    &stage_of<Product<"product", A, B>>,
    {&stage_of<Product<"vector_tile", A, B>>, &stage_of<Product<"register_tile", A, B>>,
     &stage_of<Product<"tensor_tile", A, B>>, &stage_of<Product<"tensor_tile", A, B>>}};

class ProductDriver : public Driver {
 public:
  ProductDriver(const ProductStages& stages, Patching a, Patching b, const Problem& problem,
                const Tiling& tiling)
      : stages_(stages), a_(std::move(a)), b_(std::move(b)), problem_(problem), tiling_(tiling) {}

  void write(const Task& task) const override {
    DrivenKernel kernel(task);
    Listing& listing = kernel.listing;
    const bool gpu = kernel.target.gpu;
    const int chunk = problem_.chunk();
    kernel.open(tiling_.group());
    listing.constant("TEAM", tiling_.team());
    listing.constant("TILE_M", tiling_.m);
    listing.constant("TILE_N", tiling_.n);
    listing.constant("PITCH", tiling_.pitch());
    listing.constant("CHUNK", chunk);
    listing.constant("LINE", tiling_.line);
    listing.constant("DEPTH", s64{chunk} * tiling_.line);
    listing.constant("PANEL", gpu ? tiling_.line : 2);
    listing.constant("STAGES", tiling_.stages);
    listing.constant("AHEAD", tiling_.ahead());
    listing.extent({"CHUNKS", static_cast<int>(problem_.chunks)});

    const int a = emit_operand(kernel, *stages_.a, a_, tiling_.m);
    const int b = emit_operand(kernel, *stages_.b, b_, tiling_.n);
    const int tile =
        listing.open(stages_.tiles.at(static_cast<std::size_t>(tiling_.unit)), gpu ? 2 : 16);
    listing.link("A", a);
    listing.link("B", b);
    listing.constant("B_ACROSS", b_.across);
    listing.constant("UNITS_M", tiling_.units_m);
    listing.constant("UNITS_N", tiling_.units_n);
    listing.constant("WIDTH", tiling_.n / tiling_.units_n);
    listing.constant("WARPGROUPS", tiling_.unit == Unit::Warpgroup);

    // A GPU stores up to 16 bytes at a time, and fewer if that keeps its rows aligned.
    const bool down = std::abs(kernel.output_stride(max_rank - 1)) > 1 && problem_.columns > 1;
    const int size = facts(task.epilogue.output().node->type).size;
    const auto fitting =
        static_cast<int>(std::gcd(problem_.columns, down ? 4 : std::min(8, lanes_of(size))));
    const int lanes = gpu ? std::max(fitting, 2) : 16;
    const int out = kernel.port(kernel.output(storage_order, problem_.columns), lanes);

    const s64 tiles_m = ceil_div(problem_.rows, tiling_.m);
    const s64 tiles_n = ceil_div(problem_.columns, tiling_.n);
    const s64 steps = tiling_.steps(problem_);
    listing.open(stages_.driver, lanes);
    listing.link("A", a);
    listing.link("B", b);
    listing.link("TILE", tile);
    listing.link("OUT", out);
    listing.constant("DOWN", down);
    listing.constant("A_BYTES", tiling_.a_bytes());
    listing.constant("B_BYTES", tiling_.b_bytes(problem_));
    listing.constant("SUMS_AT", tiling_.sums_at(problem_));
    listing.constant("TEAMS", tiling_.teams);
    listing.constant("TEAM_BYTES", tiling_.team_bytes(problem_));
    // Tensor cores shuffle a line by its address.
    listing.constant("ALIGNMENT", tiling_.unit >= Unit::Warp ? 1024 : 64);
    listing.constant("PARTS", tiling_.parts > 1);
    kernel.index("ROWS", problem_.rows);
    kernel.index("COLUMNS", problem_.columns);
    listing.extent({"TILES_M", static_cast<int>(tiles_m)});
    listing.extent({"TILES_N", static_cast<int>(tiles_n)});
    listing.extent({"STEPS", static_cast<int>(steps)});
    listing.extent({"SHARE", static_cast<int>(ceil_div(steps, tiling_.parts))});
    for (std::size_t i = 0; i < a_.batch.size(); ++i)
      listing.extent({extent_names[i], static_cast<int>(batch_extent(i))}, batch_extent(i) == 1);
    kernel.close(tiles_m * tiles_n * problem_.count * tiling_.parts);
  }

 private:
  [[nodiscard]] s64 batch_extent(std::size_t i) const {
    return std::max(a_.batch[i].extent, b_.batch[i].extent);
  }

  int emit_operand(DrivenKernel& kernel, const Stage& stage, const Patching& operand,
                   int side) const {
    Listing& listing = kernel.listing;
    const bool gpu = kernel.target.gpu;
    const int chunk = problem_.chunk();
    const auto& [window, stride, dilation, padding, ceil] = operand.sliding;
    const bool plain = operand.positions == Size{1, 1};
    const bool padded = operand.is_padded();
    const bool short_run = operand.run() % chunk != 0;
    const s64 unit = operand.merged ? operand.channel.extent : 1;  // of x
    const auto number = [&](const char* name, s64 value, bool always_constant) {
      listing.extent({name, static_cast<int>(value)}, always_constant);
    };
    const int instance = listing.open(&stage, chunk);
    listing.buffer("BUFFER", Lowering::memory_of(*operand.tensor));
    listing.offset("OFFSET", *operand.tensor);
    listing.constant("SIDE", side);
    listing.constant("WIDENS", problem_.unit == Unit::Core ||
                                   (problem_.unit == Unit::Item && !problem_.integers));
    listing.constant("ACROSS", operand.across);
    const bool rows_are_near = std::abs(operand.row_stride()) < std::abs(operand.run_stride());
    listing.constant("ROWS_FIRST", rows_are_near || (gpu && operand.across));
    listing.constant("CONTIGUOUS", operand.is_contiguous());
    listing.constant("ALIGNED", gpu && operand.is_aligned(chunk));
    // Every work-group would ask the same few lines of the shared cache for a small operand.
    const s64 bytes = operand.rows() * problem_.chunks * 16;
    listing.constant("REUSED", kernel.target.nvidia_arch > 0 && bytes <= 32 << 10);
    listing.constant("MERGED", operand.merged);
    listing.constant("PADDED", padded);
    listing.constant("HAS_TAPS", operand.taps() > 1);
    // A CPU tests for these as it goes, at no cost.
    const auto may = [&](bool does) { return does || !gpu; };
    listing.constant("SHORT_STEP", may(!listing.specialised() ||
                                       problem_.chunks % (s64{tiling_.line} * tiling_.teams) != 0));
    listing.constant("SHORT_TILE", gpu && (!listing.specialised() || operand.rows() % side != 0));
    listing.constant("SHORT_RUN", may(short_run));
    listing.constant("SHORT_CHUNK", may(operand.across ? operand.rows() % chunk != 0
                                                       : short_run || operand.merged));
    number("ZERO", operand.zero, !problem_.integers);
    number("RUN_LENGTH", operand.run(), false);
    number("TAPS_X", operand.taps_x(), operand.taps() == 1);
    number("DILATION_X", dilation.width * unit, plain && unit == 1 && dilation.width == 1);
    number("DILATION_Y", dilation.height, plain && dilation.height == 1);
    number("OUT_WIDTH", operand.positions.width, plain);
    number("OUT_HEIGHT", operand.positions.height, plain);
    number("STEP_X", plain ? 0 : stride.width * unit, plain);
    number("STEP_Y", plain ? 0 : stride.height, plain);
    number("LEFT", padding.left * unit, plain && padding.left == 0);
    number("TOP", padding.top, plain && padding.top == 0);
    number("IN_WIDTH", padded ? operand.x.extent * unit : 0, !padded);
    number("IN_HEIGHT", padded ? operand.y.extent : 0, !padded);
    kernel.index("ROWS", operand.rows());
    const auto step = [&](const char* name, s64 value) {
      kernel.index(name, value, value == 0 || value == 1);
    };
    step("STRIDE_N", operand.image.stride);
    step("STRIDE_Y", operand.y.stride);
    step("STRIDE_X", operand.merged ? operand.run_stride() : operand.x.stride);
    step("STRIDE_C", operand.run_stride());
    for (std::size_t i = 0; i < operand.batch.size(); ++i)
      step(stride_names[i], operand.batch[i].stride);
    return instance;
  }

  const ProductStages& stages_;
  Patching a_, b_;
  Problem problem_;
  Tiling tiling_;
};

}  // namespace detail
}  // namespace clops

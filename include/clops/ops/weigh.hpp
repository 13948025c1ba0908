// The resizes that take their weights from tables: bicubic, Lanczos, area, antialiased, and those
// that match other libraries.
#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "spatial.hpp"
#include "taps.hpp"

namespace clops {

/// `Rounds`: each pass rounds and saturates to T.
template <Element T, bool Rounds>
struct Weigh {
  static constexpr std::string_view name = "resize";
  static constexpr Kernel kernel = registry.at("weigh");
  static constexpr auto options = Options{}.type<T>("T").flag("ROUNDS", Rounds);
};

template <bool Rounds>
struct Shrink {
  static constexpr std::string_view name = "resize";
  static constexpr Kernel kernel = registry.at("shrink");
  static constexpr auto options = Options{}.flag("ROUNDS", Rounds);
};

namespace detail {

/// What a mode and its policies ask for.
struct Resampling {
  enum class Library { None, OpenCV, Pillow, PyTorch };

  Taps taps;
  Library like{};

  struct Axes {
    Taps x, y;
  };

  [[nodiscard]] Axes between(Size from, Size to) const {
    const auto axis = [&](s64 in, s64 out) {
      Taps made = taps;
      made.in = static_cast<int>(in);
      made.out = static_cast<int>(out);
      const bool grows = to.width > from.width || to.height > from.height;
      if (like == Library::OpenCV && taps.profile == Profile::Coverage && grows) {
        made.profile = Profile::FirstTwo;
      }
      return made;
    };
    return {axis(from.width, to.width), axis(from.height, to.height)};
  }

  /// Whether a resize of the integer type T is rounded between its passes.
  template <class T>
  [[nodiscard]] constexpr bool rounds() const {
    return like == Library::Pillow ||
           (like == Library::PyTorch && one_of<T, u8> && taps.is_curve());
  }
};

template <class Mode, class... Policies>
constexpr Resampling resampling_of() {
  using enum Profile;
  constexpr bool opencv = one_of<LikeOpenCV, Policies...>;
  constexpr bool pillow = one_of<LikePillow, Policies...>;
  constexpr bool pytorch = one_of<LikePyTorch, Policies...>;
  constexpr bool antialias =
      (pillow || one_of<Antialias, Policies...>)&&!one_of<Mode, Nearest, Area>;
  Taps taps{.grid = one_of<TopLeft, Policies...>        ? Taps::Grid::TopLeft
                    : one_of<AlignCorners, Policies...> ? Taps::Grid::Corners
                                                        : Taps::Grid::Centres,
            .reach = antialias ? Taps::Reach::Antialiased : Taps::Reach::Fixed};
  if (one_of<Mode, Nearest>) {
    taps.profile = opencv ? NearestOfOpenCV : pillow ? NearestOfPillow : NearestOfPyTorch;
  }
  if (one_of<Mode, Bicubic>) taps.profile = (opencv || pytorch) && !antialias ? SharpCubic : Cubic;
  if (one_of<Mode, Lanczos>) taps.profile = opencv ? Lanczos4 : Lanczos3;
  if (one_of<Mode, Area>) taps.profile = pillow ? CentresInside : pytorch ? Touched : Coverage;
  using enum Resampling::Library;
  return {taps, opencv ? OpenCV : pillow ? Pillow : pytorch ? PyTorch : None};
}

/// Whether a resize needs tables. The others compute their two taps as they go.
template <class Mode, class... Policies>
inline constexpr bool needs_tables =
    !one_of<Mode, Nearest, Bilinear> || (one_of<Policies, Antialias, LikePillow> || ...) ||
    (one_of<Mode, Nearest> && (one_of<Policies, LikeOpenCV, LikePyTorch> || ...));

/// A deduced return type makes the compiler check these at once, so they are its first errors.
template <class Mode, class B, class... Policies>
constexpr auto check_resize() {
  constexpr int presets = (int{one_of<Policies, LikeOpenCV, LikePillow, LikePyTorch>} + ... + 0);
  constexpr bool top_left = one_of<TopLeft, Policies...>;
  constexpr bool corners = one_of<AlignCorners, Policies...>;
  constexpr bool antialias = one_of<Antialias, Policies...>;
  constexpr bool pytorch = one_of<LikePyTorch, Policies...>;
  static_assert(
      presets + (int{one_of<Policies, TopLeft, AlignCorners, Antialias, Truncate>} + ... + 0) ==
          sizeof...(Policies),
      "clops: the policies of resize are TopLeft, AlignCorners, Antialias, Truncate and a preset");
  static_assert(!top_left || !corners, "clops: choose either TopLeft or AlignCorners");
  static_assert(presets <= 1, "clops: choose one of LikeOpenCV, LikePillow and LikePyTorch");
  static_assert(!antialias || !one_of<Mode, Nearest, Area>,
                "clops: Antialias is for Bilinear, Bicubic and Lanczos");
  static_assert(!one_of<Mode, Area> || !(top_left || corners),
                "clops: Area takes neither TopLeft nor AlignCorners");
  static_assert(!antialias || !one_of<LikeOpenCV, Policies...>,
                "clops: OpenCV has no antialiasing; use Area");
  static_assert(!pytorch || !one_of<Mode, Lanczos> || antialias,
                "clops: PyTorch's Lanczos needs Antialias");
  static_assert(presets == 0 || !(top_left || corners) ||
                    (pytorch && corners && !antialias && !one_of<Mode, Nearest>),
                "clops: a preset has its own grid; only PyTorch's plain Bilinear and Bicubic take "
                "AlignCorners");
  static_assert(
      !one_of<Truncate, Policies...> || (presets == 0 && !needs_tables<Mode, Policies...>),
      "clops: Truncate is for plain Nearest and Bilinear");
  static_assert(one_of<B, Replicate> || (presets == 0 && !antialias && !one_of<Mode, Area>),
                "clops: Area, Antialias and the presets take no border");
}

/// Resizes one axis or both, in one kernel. It is right for any sizes, since a plan may be rebound.
class WeighOperation : public Spatial {
 public:
  /// A side that is absent stays as it is.
  WeighOperation(const Resampling& how, bool rounds, std::optional<s64> width,
                 std::optional<s64> height)
      : how_(how), rounds_(rounds), width_(width), height_(height) {
    priority = 1;
  }

  void infer(Node& node) const override {
    const Size from = size_of(node.shape, axes);
    infer_sampled(node, {width_.value_or(from.width), height_.value_or(from.height)});
  }

  /// A CPU gathers a whole pixel of bytes at once, where they are too far apart to shuffle.
  [[nodiscard]] bool by_pixel(const Node& node, bool gpu) const override {
    const auto [x, y] = axes_of(node);
    return !gpu && facts(node.inputs[0]->type).size == 1 && 3 * s64{x.in} > 2 * s64{x.out} &&
           x.changes() && !shrinks(x, y);
  }

  [[nodiscard]] Tile tile(const Workload& work, const Node& node) const override {
    const auto [x, y] = axes_of(node);
    const bool one = work.channels == 1;
    if (shrinks(x, y)) {
      if (!work.gpu) return {.columns = one ? 64 : 16};
      const auto rows = static_cast<unsigned>(std::clamp<s64>(8 * s64{x.out} / x.in, 1, 4));
      return {.lanes = 2, .rows = static_cast<int>(std::bit_floor(rows)), .group = one ? 256 : 64};
    }
    if (!work.gpu && !slides(y)) return {.columns = 64, .rows = 4};
    if (!work.gpu) return {.columns = one ? 32 : 16, .rows = 128, .fewest_rows = 16};
    // The rows and the weights of a column must fit in registers.
    const s64 words = slides(y) ? y.count() * (work.channels + 1) : 2 * work.channels;
    const int lanes = std::min(lanes_of(work.widest), words <= 8 ? 8 : words <= 16 ? 4 : 2);
    if (!slides(y)) return {.lanes = lanes, .rows = x.changes() ? 4 : 1, .group = 128};
    if (y.out <= y.in) return {.lanes = lanes, .rows = 8, .fewest_rows = 4, .group = 64};
    // A column is slow to open, so it stays long unless the output is short.
    return {.lanes = lanes, .rows = 32, .fewest_rows = std::max(y.out / 64, 4), .group = 64};
  }

  void emit(Lowering& kernel, const Item& item) const override {
    const Node& node = *item.node;
    auto [x, y] = axes_of(node);
    x.step = static_cast<int>(kernel.frame.step);
    if (shrinks(x, y) && emit_shrink(kernel, item, x, y)) return;
    emit_weigh(kernel, item, x, y, kernel.tile.lanes, Instance::Role::Spatial);
  }

 private:
  [[nodiscard]] Resampling::Axes axes_of(const Node& node) const {
    return how_.between(size_of(node.inputs[0]->shape, axes), size_of(node.shape, axes));
  }

  static bool slides(const Taps& y) { return y.changes() && !y.widens(); }

  /// Whether to go down first, and then across in local memory.
  [[nodiscard]] bool shrinks(const Taps& x, const Taps& y) const {
    if (!y.changes()) return x.widens() && x.count() <= Taps::many;
    return y.widens() && x.changes() && x.count() <= Taps::many && !rounds_;
  }

  static void add_table(Listing& listing, const char* table, const char* line, const char* count,
                        const Taps& taps) {
    listing.buffer(table, table_from(taps, taps.bytes()));
    listing.extent({line, static_cast<int>(taps.line())});
    listing.extent({count, static_cast<int>(taps.count())}, !taps.widens());
  }

  static int emit_weigh(Lowering& kernel, const Item& item, const Taps& x, const Taps& y, int lanes,
                        Instance::Role role) {
    Listing& listing = kernel.listing;
    const int input = kernel.bordered_input(item, lanes, !x.changes());
    listing.open(item.node->stage, lanes, role, DType::F32);
    listing.link("IN", input);
    listing.constant("ACROSS", x.changes());
    listing.constant("DOWN", y.changes());
    listing.constant("HOLDS", x.changes() && !x.widens());
    listing.constant("SLIDES", slides(y));
    listing.constant("COMPENSATED", std::max(x.count(), y.count()) > Taps::many);
    if (x.changes()) add_table(listing, "TABLE_X", "LINE_X", "TAPS_X", x);
    if (y.changes()) add_table(listing, "TABLE_Y", "LINE_Y", "TAPS_Y", y);
    return listing.last();
  }

  /// Emits nothing, and returns false, if local memory has no room for the tile's input.
  bool emit_shrink(Lowering& kernel, const Item& item, const Taps& x, const Taps& y) const {
    Listing& listing = kernel.listing;
    const bool gpu = kernel.target.gpu;
    const int wide = gpu ? std::min(8, lanes_of(facts(item.node->inputs[0]->type).size)) : 16;
    const s64 gaps = std::min<s64>(ceil_div(kernel.tile.width(), x.step), x.out - 1);
    const s64 span = static_cast<s64>(static_cast<double>(gaps) * x.pitch()) + 2 + x.count();
    const s64 pitch = (ceil_div(span * x.step, wide) + 1) * wide;
    const s64 bytes = pitch * kernel.tile.height() * listing.channels * 4;
    const s64 room = std::min<s64>(kernel.spare_local(), gpu ? 24576 : 262144) / 64 * 64;
    if (bytes > room) return false;

    const int tall = emit_weigh(kernel, item, Taps{}, y, wide, Instance::Role::Support);
    listing.open(rounds_ ? &stage_of<Shrink<true>> : &stage_of<Shrink<false>>, kernel.tile.lanes,
                 Instance::Role::Sharing, DType::F32);
    listing.link("TALL", tall);
    listing.constant("WIDE_LANES", wide);
    listing.extent({"PITCH", static_cast<int>(pitch)});
    listing.shared("PATCH", listing.specialised() ? bytes : room);
    add_table(listing, "TABLE_X", "LINE_X", "TAPS_X", x);
    return true;
  }

  Resampling how_;
  bool rounds_;
  std::optional<s64> width_, height_;
};

/// One kernel's worth of a resize of T, as floats.
template <class T, bool Rounds, class L, class B>
NodePtr weighed(NodePtr input, T border, const Resampling& how, std::optional<s64> width,
                std::optional<s64> height) {
  return spatial(stage_of<Weigh<T, Rounds>>, DType::F32,
                 make_spatial<WeighOperation, L, B>(border, how, Rounds, width, height),
                 {std::move(input)});
}

/// A resize of T, as floats. It takes a kernel for each axis where one would repeat its work.
template <class T, bool Rounds, class L, class B>
NodePtr resampled(NodePtr input, T border, const Resampling& how, Size size) {
  constexpr s64 widest_patch = 10;  // the ratio of widths up to which a tile's input fits
  NodePtr whole = weighed<T, Rounds, L, B>(input, border, how, size.width, size.height);
  if (!whole->error.empty()) return whole;
  const auto [x, y] = how.between(size_of(input->shape, L::axes), size);
  if (!y.widens() || !x.changes() || (!Rounds && x.in <= widest_patch * x.out)) return whole;

  // Down first leaves the gathers fewer rows. But rounding makes the order a library's own.
  const bool down_first =
      !Rounds || (how.like == Resampling::Library::Pillow && y.in - y.out > 2 * (x.in - x.out));
  using Between = std::conditional_t<Rounds, T, f32>;
  const auto pass = [&]<class S>(NodePtr from, S value, bool down) {
    return down ? weighed<S, Rounds, L, B>(std::move(from), value, how, {}, size.height)
                : weighed<S, Rounds, L, B>(std::move(from), value, how, size.width, {});
  };
  return pass(converted<Between, f32>(pass(std::move(input), border, down_first)), Between{},
              !down_first);
}

template <class Mode, class... Policies, class T, class L, class Q, class B>
auto resize_by_tables(const Expr<T, L, Q>& x, Size size, const B& border) {
  // Whatever the mode, the arithmetic is that of an interpolation.
  return sampled<Bilinear>(
      x, border, [&]<class S, class... Extra>(NodePtr input, Computed<S> value) {
        constexpr Resampling how = resampling_of<Mode, Policies...>();
        using Result = Sampled<S, Q, Bilinear, Extra...>;
        constexpr bool rounds = !Floating<Result> && how.rounds<S>();
        return converted<Result, f32>(
            resampled<Computed<S>, rounds, L, B>(std::move(input), value, how, size));
      });
}

}  // namespace detail
}  // namespace clops

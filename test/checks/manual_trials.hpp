// The operands that docs/reference.md names, and a way to plan its calls with no device.
// test_manual.py writes the calls, as each type's `Trials::run`.
#pragma once

#include <clops/clops.hpp>
#include <iostream>

namespace clops::manual {

/// The planner takes this for a tensor, although it has no memory.
template <class T, class L = Plain, class Q = Unquantized>
struct Dummy : TensorInfo<T, L, Q> {
  explicit Dummy(const Shape& shape)
      : TensorInfo<T, L, Q>(View::dense(shape), shape.count(), scheme_for(shape),
                            detail::make_ref<detail::Storage>()) {}

  static Q scheme_for(const Shape& shape) {
    if constexpr (std::is_same_v<Q, PerChannel>) {
      return {std::vector<f32>(static_cast<std::size_t>(shape[0]), 1)};
    } else if constexpr (std::is_same_v<Q, Asymmetric>) {
      return {.scale = 1, .zero_point = 1};
    } else if constexpr (Quantized<Q>) {
      return {.scale = 1};
    } else {
      return {};
    }
  }
};

template <class Element, class Q = Unquantized>
struct Trials {
  using T = Element;
  Dummy<T, NHWC, Q> x{{4, 32, 32, 4}}, y{x.shape()}, grey{{1, 32, 32, 1}}, frame{{1, 512, 512, 3}};
  Dummy<T, NHWC, Q> filters{{4, 3, 3, 4}}, depthwise{{4, 3, 3, 1}};
  Dummy<T, Plain, Q> matrix{{64, 64}}, vector{Shape{64}};
  std::vector<Dummy<T, NHWC, Q>> levels{x, Dummy<T, NHWC, Q>({4, 16, 16, 4})};
  Dummy<f32> table{Shape{sizeof(T) == 1 ? 256 : 65536}};

  void run() const;
};

inline const Dummy<f32> map({8, 8}), boxes({4, 4}), v({4}), points({1, 4, 2});
inline const Dummy<s32> indices({4});
inline const Dummy<s64, NHWC> places({4, 32, 32, 4});
inline const Weights<float> float_weights{3, 1, {0.5F, 1, 0.5F}};
inline const Mask mask = Mask::cross({3, 3});
constexpr StaticWeights<3, 1> int_weights{{1, 2, 1}, 4};
constexpr Pooling pooling{.window{2, 2}};
constexpr Asymmetric scheme{1, 0};
constexpr Affine affine{1, 0, 0, 0, 1, 0};
constexpr Perspective perspective{1, 0, 0, 0, 1, 0, 0, 0, 1};
constexpr Bins bins{10, 0, 100};
constexpr Size size{8, 8};
constexpr Region region{1, 1, 8, 8};
constexpr Margins margins{1, 1, 1, 1};
constexpr PixelFormat from = PixelFormat::RGBA, to = PixelFormat::Grey;
constexpr int axis = -1;

/// Prints the kernels that a CPU, a GPU and one with tensor cores would use, after the row's
/// number.
inline void plan(int row, const detail::NodePtr& root) {
  using namespace detail;
  if (!root->error.empty()) throw Error(root->error);
  const Job job{leaf(root->type, View::dense(root->shape), make_ref<Storage>()), root};
  for (const auto& [gpu, arch] : {std::pair{false, 0}, {true, 0}, {true, 90}}) {
    const Target target{.gpu = gpu,
                        .max_group = 1024,
                        .local_bytes = 48 << 10,
                        .argument_bytes = 1024,
                        .buffer_bytes = 1 << 30,
                        .nvidia_arch = arch};
    for (const auto& listing : Planner::plan({&job, 1}, target, Extents::Constant)) {
      for (const Instance& instance : listing->instances) {
        if (instance.stage != nullptr && registry.contains(instance.stage->kernel.name))
          std::cout << row << ' ' << instance.stage->kernel.name << '\n';
      }
    }
  }
}

template <class T, class L, class Q>
void plan(int row, const Expr<T, L, Q>& x) {
  plan(row, x.node());
}

template <class T>
void plan(int row, const Points<T>& list) {
  plan(row, list.points);
}

template <class T>
void plan(int row, const Extreme<T>& extreme) {
  plan(row, extreme.place);
}

template <class E>
void plan(int row, const std::vector<E>& parts) {
  for (const E& part : parts) plan(row, part);
}

template <class Weights, class Bias>
void plan(int row, const std::pair<Weights, Bias>& layer) {
  plan(row, layer.first);
}

}  // namespace clops::manual

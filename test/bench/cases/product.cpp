// Matrix products, convolutions, and the layers of two networks.
#include <algorithm>

#include "../trial.hpp"

namespace bench {
namespace {

using namespace clops;

/// One random operand of a product, whose real values are those of NHWC images.
template <class T, class L, class Q = Unquantized>
class Operand {
 public:
  /// `turned`: it is stored with its channels outermost, as a matmul's `{K, N}` is.
  Operand(const Context& context, const Shape& shape, unsigned seed, const Q& scheme = {},
          bool turned = false)
      : shape_(shape), scheme_(scheme), turned_(turned), noise_(context, shape.count(), seed) {}

  [[nodiscard]] Tensor<T, L, Q> made() const {
    return noise_.template tensor<L>(stored(), scheme_);
  }
  [[nodiscard]] s64 bytes() const { return shape_.count() * s64{sizeof(T)}; }

  [[nodiscard]] Pixels pixels() const {
    const auto strides = View::dense(stored()).strides.padded();
    return {shape_, [*this, strides](s64 n, s64 y, s64 x, s64 c) {
              const double element =
                  noise_[turned_ ? c * shape_[0] + n
                                 : n * strides[L::axes.n] + y * strides[L::axes.h] +
                                       x * strides[L::axes.w] + c * strides[L::axes.c]];
              if constexpr (std::is_same_v<Q, PerChannel>)
                return scheme_.scales[static_cast<std::size_t>(n)] * element;
              else if constexpr (Quantized<Q>)
                return scheme_.scale * (element - scheme_.zero_point);
              else
                return element;
            }};
  }

 private:
  [[nodiscard]] Shape stored() const {
    return image_shape<L>({shape_[2], shape_[1]}, shape_[3], shape_[0]);
  }

  Shape shape_;
  Q scheme_;
  bool turned_;
  Noise<T> noise_;
};

Shape input_shape(const Job& job) { return image_shape<NHWC>(job.size, job.channels, job.batch); }

Shape weights_shape(const Job& job) {
  const Product& p = job.product.value();
  if (job.op == "convolve_transposed") return {job.channels, p.side, p.side, p.outputs / p.groups};
  return {p.outputs, p.side, p.side, job.channels / p.groups};
}

Convolution options_of(const Product& p) {
  return {.stride = {p.stride, p.stride},
          .padding = {p.margin, p.margin, p.margin, p.margin},
          .groups = p.groups};
}

/// A trial with an output like `out` for each set. `writer(tensor...)` takes a set's operands, and
/// returns the function that does `trial_of`'s `write` with them.
template <class Out, class L, class Q = Unquantized>
Trial product_trial(const Context& context, const Job& job, const Q& scheme, auto writer,
                    const auto&... operands) {
  const Shape shape = image_shape<L>(job.to, job.product.value().outputs, job.batch);
  const s64 bytes = (operands.bytes() + ... + (shape.count() * s64{sizeof(Out)}));
  std::vector<decltype(writer(operands.made()...))> sets;
  std::vector<Tensor<Out, L, Q>> outputs;
  while (sets.size() < sets_for(bytes)) {
    sets.push_back(writer(operands.made()...));
    outputs.emplace_back(context, shape, scheme);
  }
  return trial_of(
      sets, outputs, bytes, [all = std::vector<Pixels>{operands.pixels()...}] { return all; },
      [](const auto& write, const auto& out, auto call) { return write(out, call); });
}

template <class T, class Out = T>
Trial multiplying(const Context& context, const Job& job) {
  const s64 m = job.size.width;
  const s64 n = job.product.value().outputs;
  const s64 k = job.channels;
  const bool transposed = job.product.value().transposed;
  const auto writer = [=](const auto& x, const auto& weights) {
    const View view = transposed ? View{{k, n}, {1, k}} : View::dense({k, n});
    return [=, a = x.template reshape<Plain>({m, k}), b = weights.template with_view<Plain>(view)](
               const auto& out, auto call) {
      return call(out.template reshape<Plain>({m, n}), matmul(a, b));
    };
  };
  return product_trial<Out, NHWC>(
      context, job, Unquantized{}, writer, Operand<T, NHWC>(context, input_shape(job), 1),
      Operand<T, NHWC>(context, weights_shape(job), 2, {}, !transposed));
}

template <class T, class L = NHWC>
Trial convolving(const Context& context, const Job& job) {
  const auto writer = [how = options_of(job.product.value()),
                       transposed = job.op == "convolve_transposed"](const auto& x, const auto& w) {
    return [=, weights = freeze(w)](const auto& out, auto call) {
      return call(out,
                  transposed ? convolve_transposed(x, weights, how) : convolve(x, weights, how));
    };
  };
  return product_trial<T, L>(context, job, Unquantized{}, writer,
                             Operand<T, L>(context, input_shape(job), 1),
                             Operand<T, L>(context, weights_shape(job), 2));
}

Trial convolving_bytes(const Context& context, const Job& job) {
  const Shape shape = weights_shape(job);
  // With these, the results span most of the output's range.
  const float unit = 0.01F / std::sqrt(static_cast<float>(shape[1] * shape[2] * shape[3]));
  PerChannel scheme;
  for (s64 o = 0; o < shape[0]; ++o)
    scheme.scales.push_back(unit * (1 + static_cast<float>(o % 7) / 8));
  const auto writer = [how = options_of(job.product.value())](const auto& x, const auto& w) {
    return [=, weights = freeze(w)](const auto& out, auto call) {
      return call(out, convolve(x, weights, how));
    };
  };
  return product_trial<u8, NHWC>(
      context, job, quantization_of(2), writer,
      Operand<u8, NHWC, Asymmetric>(context, input_shape(job), 1, quantization_of(0)),
      Operand<s8, NHWC, PerChannel>(context, shape, 2, scheme));
}

/// A network's layer in f16, with a bias and its activation.
Trial inferring(const Context& context, const Job& job) {
  const Product& p = job.product.value();
  const bool connected = job.op == "fully_connected";
  const Shape matrix{p.outputs, job.channels};
  const Shape rows{job.batch, p.outputs};
  const auto writer = [=](const auto& x, const auto& w, const auto& b) {
    const auto bias = b.template reshape<Plain>({p.outputs});
    return [=, weights = freeze(w)](const auto& out, auto call) {
      const auto y = convolve(x, weights, bias, options_of(p));
      return call(out, p.activation.empty()     ? y
                       : p.activation == "relu" ? relu(y)
                                                : bounded_relu(y, 6));
    };
  };
  const auto connector = [=](const auto& x, const auto& w, const auto& b) {
    return [=, weights = freeze(w.template reshape<Plain>(matrix)),
            bias = b.template reshape<Plain>({p.outputs})](const auto& out, auto call) {
      return call(out.template reshape<Plain>(rows), fully_connected(x, weights, bias));
    };
  };
  const auto with = [&](const auto& chosen) {
    return product_trial<f16, NHWC>(context, job, Unquantized{}, chosen,
                                    Operand<f16, NHWC>(context, input_shape(job), 1),
                                    Operand<f16, NHWC>(context, weights_shape(job), 2),
                                    Operand<f16, NHWC>(context, {1, 1, 1, p.outputs}, 3));
  };
  return connected ? with(connector) : with(writer);
}

Job matrices(const char* type, s64 m, s64 n, s64 k, bool transposed = false) {
  Job job{"matmul", type, {m, 1}, k};
  job.product = {.outputs = n, .transposed = transposed};
  return job;
}

/// A job on square images.
Job images_by(const char* op, const char* type, s64 batch, s64 size, s64 channels,
              const Product& p) {
  Job job{op, type, {size, size}, channels, batch};
  const s64 to = job.op == "convolve_transposed" ? (size - 1) * p.stride + p.side - 2 * p.margin
                                                 : (size + 2 * p.margin - p.side) / p.stride + 1;
  job.to = {to, to};
  job.product = p;
  return job;
}

/// A convolution that keeps its input's size, apart from the stride.
struct Layer {
  s64 size, channels, outputs, side, stride;
  std::string activation{};
  s64 groups = 1;
};

/// Version 1.5, which strides in the 3x3. A block's last layer has its relu, but not its residual.
std::vector<Layer> resnet50() {
  std::vector<Layer> layers{{224, 3, 64, 7, 2, "relu"}};
  s64 size = 56;
  s64 channels = 64;
  for (const s64 width : {64, 128, 256, 512}) {
    for (const bool first : {true, false}) {
      const s64 stride = first && width > 64 ? 2 : 1;
      layers.push_back({size, channels, width, 1, 1, "relu"});
      layers.push_back({size, width, width, 3, stride, "relu"});
      layers.push_back({size / stride, width, 4 * width, 1, 1, "relu"});
      if (first) layers.push_back({size, channels, 4 * width, 1, stride});
      size /= stride;
      channels = 4 * width;
    }
  }
  return layers;
}

std::vector<Layer> mobilenet_v2() {
  struct Stage {
    s64 expansion, outputs, blocks, stride;
  };
  std::vector<Layer> layers{{224, 3, 32, 3, 2, "relu6"}};
  s64 size = 112;
  s64 channels = 32;
  for (const Stage& stage : {Stage{1, 16, 1, 1},
                             {6, 24, 2, 2},
                             {6, 32, 3, 2},
                             {6, 64, 4, 2},
                             {6, 96, 3, 1},
                             {6, 160, 3, 2},
                             {6, 320, 1, 1}}) {
    for (s64 block = 0; block < stage.blocks; ++block) {
      const s64 stride = block == 0 ? stage.stride : 1;
      const s64 width = channels * stage.expansion;
      if (width > channels) layers.push_back({size, channels, width, 1, 1, "relu6"});
      layers.push_back({size, width, width, 3, stride, "relu6", width});
      size /= stride;
      layers.push_back({size, width, stage.outputs, 1, 1});
      channels = stage.outputs;
    }
  }
  layers.push_back({size, channels, 1280, 1, 1, "relu6"});
  return layers;
}

/// A case for each distinct shape of layer, and for the classifier.
void add_network(std::vector<Case>& cases, const std::string& network,
                 const std::vector<Layer>& layers) {
  using std::to_string;
  for (const s64 batch : {1, 32}) {
    const std::string prefix = network + " b" + to_string(batch) + " ";
    for (const auto& [size, channels, outputs, side, stride, activation, groups] : layers) {
      const std::string name = prefix + (groups > 1 ? "dw " : "") + to_string(side) + "x" +
                               to_string(side) + (stride > 1 ? "/2 " : " ") + to_string(size) +
                               "x" + to_string(size) + "x" + to_string(channels) + " to " +
                               to_string(outputs);
      if (std::ranges::find(cases, name, &Case::name) != cases.end()) continue;
      const Product product{outputs, side,  stride, side / 2,  groups,
                            false,   false, true,   activation};
      cases.push_back(
          {name, images_by("convolve", "f16", batch, size, channels, product), inferring});
    }
    const s64 features = layers.back().outputs;
    cases.push_back(
        {prefix + "fc " + to_string(features) + " to 1000",
         images_by("fully_connected", "f16", batch, 1, features, {.outputs = 1000, .bias = true}),
         inferring});
  }
}

}  // namespace

std::vector<Case> product_cases() {
  const auto three = [](const char* type, bool planar = false) {
    return images_by("convolve", type, 32, 56, 64,
                     {.outputs = 64, .side = 3, .margin = 1, .planar = planar});
  };
  // clang-format off
  std::vector<Case> cases{
      {"gemm f32 4096x4096x4096", matrices("f32", 4096, 4096, 4096), multiplying<f32>},
      {"gemm f16 4096x4096x4096", matrices("f16", 4096, 4096, 4096), multiplying<f16>},
      {"gemm s8 4096x4096x4096", matrices("s8", 4096, 4096, 4096), multiplying<s8, s32>},
      {"gemm s8 4096x4096x4096 B transposed", matrices("s8", 4096, 4096, 4096, true), multiplying<s8, s32>},
      {"gemm f32 1024x1024x1024", matrices("f32", 1024, 1024, 1024), multiplying<f32>, quick},
      {"gemm f32 1x4096x4096", matrices("f32", 1, 4096, 4096), multiplying<f32>},
      {"gemm f16 1x4096x4096", matrices("f16", 1, 4096, 4096), multiplying<f16>},
      {"gemm f32 16x200704x27", matrices("f32", 16, 200704, 27), multiplying<f32>},
      {"gemm f16 16x200704x27", matrices("f16", 16, 200704, 27), multiplying<f16>},
      {"gemm f32 1000x1001x1003", matrices("f32", 1000, 1001, 1003), multiplying<f32>},
      {"gemm f16 1000x1001x1003", matrices("f16", 1000, 1001, 1003), multiplying<f16>},
      {"conv 3x3 f32 32x56x56x64", three("f32"), convolving<f32>},
      {"conv 3x3 f16 32x56x56x64", three("f16"), convolving<f16>},
      {"conv 3x3 q8 32x56x56x64", three("q8"), convolving_bytes},
      {"conv 3x3 f32 32x56x56x64 NCHW", three("f32", true), convolving<f32, NCHW>},
      {"conv 3x3 f16 32x56x56x64 NCHW", three("f16", true), convolving<f16, NCHW>},
      {"conv depthwise 3x3 f32 32x112x112x32", images_by("convolve", "f32", 32, 112, 32, {32, 3, 1, 1, 32}), convolving<f32>},
      {"conv transposed 4x4/2 f16 8x32x32x256 to 128", images_by("convolve_transposed", "f16", 8, 32, 256, {128, 4, 2, 1}), convolving<f16>},
  };
  // clang-format on
  add_network(cases, "resnet50", resnet50());
  add_network(cases, "mobilenetv2", mobilenet_v2());
  return cases;
}

}  // namespace bench

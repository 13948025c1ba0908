// The steps that map each element to a function of it. f32 holds every type, so they work in that.
#include <clops/ops/activation.hpp>
#include <clops/ops/logic.hpp>
#include <clops/ops/math.hpp>
#include <clops/ops/preprocess.hpp>

#include "step.hpp"

namespace example {
namespace {

using Reals = Pixels<float>;

template <class Apply>
Step real_step(Apply apply) {
  return [=](const Lazy& x, Pipeline& /*pipeline*/) -> Lazy { return apply(as_reals(x)); };
}

Choices<Reals (*)(const Reals&)> functions() {
  return {
      {"relu", clops::relu<Reals>},
      {"leaky-relu", [](const Reals& x) { return clops::leaky_relu(x); }},
      {"elu", [](const Reals& x) { return clops::elu(x); }},
      {"gelu", clops::gelu<Reals>},
      {"logistic", clops::logistic<Reals>},
      {"tanh", clops::tanh<Reals>},
      {"softplus", clops::softplus<Reals>},
      {"swish", clops::swish<Reals>},
      {"hard-sigmoid", clops::hard_sigmoid<Reals>},
      {"hard-swish", clops::hard_swish<Reals>},
      {"abs", [](const Reals& x) { return clops::abs(x); }},
      {"negative", [](const Reals& x) { return clops::negative(x); }},
      {"square", [](const Reals& x) { return clops::square(x); }},
      {"sqrt", clops::sqrt<Reals>},
      {"rsqrt", clops::rsqrt<Reals>},
      {"exp", clops::exp<Reals>},
      {"log", clops::log<Reals>},
      {"sin", clops::sin<Reals>},
      {"cos", clops::cos<Reals>},
      {"erf", clops::erf<Reals>},
      {"floor", clops::floor<Reals>},
      {"ceil", clops::ceil<Reals>},
      {"round", clops::round<Reals>},
  };
}

Step read_apply(const Given& given) { return real_step(given.choice("--function", functions())); }

Step read_normalize(const Given& given) {
  const auto mean = given.numbers<float>("--mean", "0");
  const auto deviation = given.numbers<float>("--deviation", "1");
  return real_step([=](const Reals& x) { return clops::normalize(x, mean, deviation); });
}

Step read_threshold(const Given& given) {
  const auto level = given.number<float>("--level");
  const auto above = given.number<clops::u8>("--above", 255);
  const auto below = given.number<clops::u8>("--below", 0);
  return real_step([=](const Reals& x) {
    return clops::cast<clops::u8>(clops::threshold(x, level, above, below));
  });
}

}  // namespace

std::vector<Recipe> function_steps() {
  return {
      {"apply",
       "An activation or a maths function, in f32",
       {{"--function", words_of(functions()), "Its name", Option::Required}},
       read_apply},
      {"normalize",
       "(x - mean) / deviation, in f32",
       {{"--mean", "a,b,...", "One for each channel, or one for all. Default: 0"},
        {"--deviation", "a,b,...", "Likewise. Default: 1"}},
       read_normalize},
      {"threshold",
       "A u8 mask of the values above a level",
       {{"--level", "T", "A value equal to it is not above it", Option::Required},
        {"--above", "A", "Default: 255"},
        {"--below", "B", "Default: 0"}},
       read_threshold},
  };
}

}  // namespace example

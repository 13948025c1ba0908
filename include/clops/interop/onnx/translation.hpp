// Turns a graph into one expression for each of its outputs.
#pragma once

#include "table.hpp"

namespace clops::detail::importer {

class Translation {
 public:
  Translation(const Graph& graph, Workshop& workshop) : graph_(graph), workshop_(workshop) {
    for (std::size_t i = 0; const AnyTensor& tensor : workshop.inputs) {
      Value input(tensor.type(), tensor.node());
      input.sources = {i};
      values_.emplace(graph.inputs[i++].name, input);
    }
    for (const Step& step : graph.steps) {
      for (const std::string& name : step.inputs) ++reads_[name].left, reads_[name].last = &step;
    }
    for (const OnnxPort& output : graph.outputs) ++reads_[output.name].left;
    for (const Step& step : graph.steps) {
      if (!done_.contains(&step)) blaming(step.str(), [&] { translate(step); });
    }
  }

  /// The elements of an output, in the model's order and type.
  [[nodiscard]] NodePtr output(const OnnxPort& port) {
    return blaming("output " + in_quotes(port.name), [&] {
      const Value& value = ready(find(port.name));
      if (value.type != port.type)
        fail("the model declares %, but computes %", {name_of(port.type), name_of(value.type)});
      return as_type(value.planar(), value.type);
    });
  }

 private:
  struct Reads {
    s64 left = 0;
    const Step* last = nullptr;
  };

  Value& find(const std::string& name) {
    if (!values_.contains(name))
      values_.emplace(name, workshop_.constant(graph_.initializers.at(name)));
    return values_.at(name);
  }

  /// Computes a constant now, so that no run does.
  Value& ready(Value& value) const {
    if (value.sources.empty() && !value.host && value.count() > 0) {
      value.node = workshop_.frozen(value.node);
      value.origin = {};
    }
    return value;
  }

  /// The batch norm that alone reads a step's result, if its parameters are constants.
  std::optional<Call> norm_after(const Step& step) {
    if (step.outputs.count() != 1) return {};
    const auto [readers, next] = reads_[step.outputs[0]];
    if (readers != 1 || next == nullptr || next->operation != "BatchNormalization" ||
        next->outputs.count() != 1)
      return {};
    Call norm{workshop_, *next, 0, {std::nullopt}};
    for (s64 i = 1; i < next->inputs.count(); ++i) {
      const std::string& name = next->inputs[i];
      if (!values_.contains(name) && !graph_.initializers.contains(name)) return {};
      norm.inputs.emplace_back(find(name));
    }
    return norm.flag("training_mode") ? std::nullopt : std::optional(norm);
  }

  /// The largest constants are weights, and are not searched.
  static bool is_huge(const std::optional<Value>& x) {
    if (!x || !x->host || x->type != DType::F32 || x->count() > 1 << 20) return x && x->huge;
    const Row<f32> all = x->host->numbers<f32>();
    return std::any_of(all.begin(), all.end(),
                       [](f32 one) { return std::isfinite(one) && std::abs(one) > largest_half; });
  }

  /// Quantized elements are moved as they are.
  static Values built(const Operator& entry, Call& call) {
    const auto codes = entry.habit == Habit::Moves ? call[0].codes : nullptr;
    if (!codes || !codes->are_uniform_bytes()) return entry.build(call);
    call.inputs[0] = codes->elements;
    Values results = entry.build(call);
    results[0] = dequantized({results[0], codes->scales, codes->zero});
    return results;
  }

  void translate(const Step& step) {
    const Operator& entry = *operator_of(step);
    std::set<std::size_t> sources;
    for (const std::string& name : step.inputs) {
      if (!name.empty()) sources.insert(find(name).sources.begin(), find(name).sources.end());
    }
    const bool weighs = entry.habit == Habit::Weighs || entry.habit == Habit::Absorbs;
    Call call{workshop_, step, &step - graph_.steps.data() + 1, {}};
    for (const std::string& name : step.inputs) {
      auto& input = call.inputs.emplace_back();
      if (name.empty()) continue;
      input = sources.empty() || weighs ? find(name) : ready(find(name));
      // Weights that have been brought into another form give their memory back.
      if (--reads_[name].left == 0) values_.erase(name);
    }
    auto norm = entry.habit == Habit::Absorbs ? norm_after(step) : std::nullopt;
    if (norm) call.norm = &*norm;
    const bool huge =
        workshop_.half && !weighs && std::any_of(call.inputs.begin(), call.inputs.end(), is_huge);
    Values results = built(entry, call);
    const Step& last = norm && norm->absorbed ? norm->step : step;
    done_.insert(&last);
    for (s64 i = 0; i < last.outputs.count(); ++i) {
      if (last.outputs[i].empty()) continue;
      if (i >= results.count()) fail("its output % is not supported", {i});
      Value& result = results[i];
      workshop_.require_room(result.shape(), result.type);
      result.sources = result.host ? std::set<std::size_t>{} : sources;
      result.huge = result.type == DType::F32 && !result.host &&
                    (result.huge || (huge && result.origin.step != call.position));
      // The epilogue of a kernel on halves may go on in f32.
      if (result.huge || (result.type == DType::F32 && !workshop_.half))
        result.origin.halves = false;
      values_.emplace(last.outputs[i], result);
    }
  }

  const Graph& graph_;
  Workshop& workshop_;
  std::map<std::string, Value> values_;
  std::map<std::string, Reads> reads_;
  std::set<const Step*> done_;
};

}  // namespace clops::detail::importer

// A model that is ready to run on one device.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model.hpp"
#include "translation.hpp"

namespace clops {

struct NetworkOptions {
  /// Makes f32 weights and intermediates f16. Inputs and outputs keep their types.
  bool half = false;
  PlanOptions::Progress progress{};
};

/// A model at fixed shapes, as one plan. It reads the caller's tensors on each run.
class Network {
 public:
  using Inputs = std::map<std::string, AnyTensor>;

  /// The inputs fix the model's symbolic extents. Only `settled_inputs` need their elements now.
  Network(const Context& context, const OnnxModel& model, const Inputs& inputs,
          const NetworkOptions& options = {})
      : plan_(translated(context, *model.graph_, inputs, options.half),
              {Extents::Constant, options.progress}) {}

  /// In the model's order. Each run writes them.
  [[nodiscard]] const std::vector<AnyTensor>& outputs() const { return outputs_; }

  /// The inputs on which a shape depends, as on a list of axes. They were read when the network
  /// was made, and must keep those values.
  [[nodiscard]] const std::vector<std::string>& settled_inputs() const { return settled_; }

  [[nodiscard]] const Plan& plan() const { return plan_; }

  /// Enqueues the network's kernels.
  void run() const { plan_.run(); }

 private:
  /// Fails unless the tensor is what the port declares, with the symbols that others have fixed.
  static void require_fit(const OnnxPort& port, const AnyTensor& tensor,
                          std::map<std::string, s64>& symbols) {
    const auto refuse = [&](const std::string& why = {}) {
      detail::fail("input %: it is % of %, but the model needs %%",
                   {detail::importer::in_quotes(port.name), tensor.shape(), name_of(tensor.type()),
                    port, why});
    };
    if (tensor.type() != port.type) refuse();
    if (!port.extents) return;
    if (std::ssize(*port.extents) != tensor.shape().rank()) refuse();
    for (int axis = 0; const auto& [size, symbol] : *port.extents) {
      const s64 extent = tensor.shape()[axis++];
      if (size >= 0 && size != extent) refuse();
      if (symbol.empty() || symbol == "?" ||
          symbols.emplace(symbol, extent).first->second == extent)
        continue;
      refuse(detail::text(", where % is %",
                          {detail::importer::printable(symbol), symbols.at(symbol)}));
    }
  }

  detail::List<detail::Job> translated(const Context& context, const detail::importer::Graph& graph,
                                       Inputs inputs, bool half) {
    using namespace detail;
    using namespace importer;
    Workshop workshop{*engine_of(context), graph.opset, half, {}, {}};
    std::map<std::string, s64> symbols;
    for (const OnnxPort& port : graph.inputs) {
      const auto given = inputs.extract(port.name);
      if (!given) fail("input %: it is missing; the model needs %", {in_quotes(port.name), port});
      if (given.mapped().node()->context != &workshop.engine)
        fail("input %: it belongs to another context", {in_quotes(port.name)});
      require_fit(port, given.mapped(), symbols);
      workshop.inputs.push_back(given.mapped());
    }
    if (!inputs.empty()) fail("the model has no input %", {in_quotes(inputs.begin()->first)});

    Translation translation(graph, workshop);
    List<Job> jobs;
    for (const OnnxPort& port : graph.outputs) {
      const NodePtr root = translation.output(port);
      jobs.add({outputs_.emplace_back(context, port.type, root->shape).node(), root});
    }
    for (const std::size_t input : workshop.settled) settled_.push_back(graph.inputs[input].name);
    return jobs;
  }

  std::vector<AnyTensor> outputs_;
  std::vector<std::string> settled_;
  Plan plan_;
};

}  // namespace clops

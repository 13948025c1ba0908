// Every operator that a model may use, and the check that it uses no other.
#pragma once

#include "elementwise.hpp"
#include "movement.hpp"
#include "pooling.hpp"
#include "products.hpp"
#include "quantization.hpp"
#include "reductions.hpp"
#include "resize.hpp"

namespace clops::detail::importer {

inline constexpr s64 first_opset = 11, last_opset = 24;

inline constexpr std::span<const Operator> families[] = {
    elementwise::operators,  movement::operators,   pooling::operators, products::operators,
    quantization::operators, reductions::operators, resizing::operators};

/// None if there is no such operator.
inline const Operator* operator_of(const Step& step) {
  for (const auto family : families) {
    for (const Operator& entry : family) {
      if (entry.name == step.operation) return &entry;
    }
  }
  return nullptr;
}

/// Fails with every operator, attribute and input that the table lacks, and the nodes that have it.
inline void require_support(const Graph& graph) {
  constexpr std::size_t most_named = 20;
  std::map<std::string, std::vector<std::string>> lacking;
  for (const Step& step : graph.steps) {
    const auto note = [&](const char* what, Pieces pieces = {}) {
      lacking[printable(step.operation) + text(what, pieces)].push_back(step.label);
    };
    const Operator* entry = operator_of(step);
    if (entry == nullptr) {
      note("");
      continue;
    }
    if (graph.opset < entry->since || graph.opset > last_opset)
      fail("the opset is %, but must be from % to %", {graph.opset, first_opset, last_opset});
    if (step.inputs.count() > entry->most_inputs) note(" with % inputs", {step.inputs.size()});
    const std::string known = text(" % ", {entry->attributes});
    for (const auto& [name, value] : step.attributes) {
      if (known.find(text(" % ", {name})) == std::string::npos)
        note(" with the attribute %", {in_quotes(name)});
    }
  }
  std::string list;
  for (const auto& [what, nodes] : lacking) {
    append(list, "%% (node%", {list.empty() ? "" : "; ", what, nodes.size() > 1 ? "s" : ""});
    for (std::size_t i = 0; i < std::min(nodes.size(), most_named); ++i)
      append(list, "% %", {i > 0 ? "," : "", nodes[i]});
    list += nodes.size() > most_named ? text(" and % more)", {nodes.size() - most_named}) : ")";
  }
  if (!list.empty()) fail("unsupported operators: %", {list});
}

}  // namespace clops::detail::importer

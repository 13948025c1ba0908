// What an ONNX file says, apart from how protobuf holds it.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "any_tensor.hpp"
#include "array.hpp"

namespace clops {

/// An extent that a model declares: a size, a symbol for one, or neither.
struct OnnxExtent {
  s64 size = -1;
  std::string symbol;
};

namespace detail::importer {

/// A text from the file, made fit for a line of a message.
inline std::string printable(std::string_view given) {
  constexpr std::size_t longest = 200;
  std::string shown(given.substr(0, longest));
  std::replace_if(
      shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return given.size() > longest ? shown + "..." : shown;
}

inline std::string in_quotes(std::string_view name) { return '"' + printable(name) + '"'; }

/// `work()`, with `place` in front of any error's message.
auto blaming(const std::string& place, const auto& work) {
  try {
    return work();
  } catch (const Error& error) {
    fail("%: %", {place, error.what()});
  }
}

}  // namespace detail::importer

/// An input or an output of a model.
struct OnnxPort {
  std::string name;
  ElementType type = ElementType::F32;
  std::optional<std::vector<OnnxExtent>> extents;  ///< none if even the rank is open

  /// As in "f32 [batch, 3, 224, 224]".
  [[nodiscard]] std::string str() const {
    if (!extents) return detail::text("% of any shape", {name_of(type)});
    std::string list;
    for (const auto& [size, symbol] : *extents) {
      if (!list.empty()) list += ", ";
      list += size >= 0        ? std::to_string(size)
              : symbol.empty() ? "?"
                               : detail::importer::printable(symbol);
    }
    return detail::text("% [%]", {name_of(type), list});
  }
};

namespace detail::importer {

/// The element type that ONNX gives a number.
inline DType type_from(s64 code) {
  using enum DType;
  static const std::map<s64, DType> known{{1, F32}, {2, U8},  {3, S8},   {4, U16},  {5, S16},
                                          {6, S32}, {7, S64}, {9, Bool}, {10, F16}, {12, U32}};
  static const std::map<s64, const char*> others{
      {0, "undefined"},       {8, "string"},      {11, "double"},         {13, "uint64"},
      {14, "complex64"},      {15, "complex128"}, {16, "bfloat16"},       {17, "float8e4m3fn"},
      {18, "float8e4m3fnuz"}, {19, "float8e5m2"}, {20, "float8e5m2fnuz"}, {21, "uint4"},
      {22, "int4"},           {23, "float4e2m1"}, {24, "float8e8m0"}};
  if (known.contains(code)) return known.at(code);
  fail("the element type % is not supported",
       {others.contains(code) ? others.at(code) : std::to_string(code)});
}

/// The first alternative stands for any kind that no operator takes.
using Attribute = std::variant<std::monostate, s64, f32, std::string, Integers, Row<f32>, ArrayPtr>;

/// A node of the graph. An empty name is an optional input or output that is left out.
struct Step {
  std::string operation;  // with its domain in front, unless that is ONNX's own
  std::string label;      // for messages
  Row<std::string> inputs, outputs;
  std::map<std::string, Attribute, std::less<>> attributes;

  [[nodiscard]] std::string str() const {
    return text("% (node %)", {printable(operation), label});
  }
};

struct Graph {
  s64 opset = 0;
  std::vector<OnnxPort> inputs, outputs;
  std::map<std::string, ArrayPtr> initializers;
  std::vector<Step> steps;
};

/// The step that gives each value; none for an input or an initializer.
inline std::map<std::string, const Step*> makers_in(const Graph& graph) {
  std::map<std::string, const Step*> makers;
  const auto define = [&](const std::string& name, const Step* step) {
    if (!makers.emplace(name, step).second) fail("the value % is defined twice", {in_quotes(name)});
  };
  for (const OnnxPort& input : graph.inputs) define(input.name, nullptr);
  for (const auto& [name, array] : graph.initializers) define(name, nullptr);
  for (const Step& step : graph.steps) {
    for (const std::string& name : step.outputs) {
      if (!name.empty()) define(name, &step);
    }
  }
  return makers;
}

/// Puts each step after those that it reads, and those that depend on no input before all others.
inline void sort(Graph& graph) {
  const auto makers = makers_in(graph);
  for (const OnnxPort& output : graph.outputs) {
    if (!makers.contains(output.name)) fail("nothing gives the output %", {in_quotes(output.name)});
  }
  struct Links {
    std::size_t awaited = 0;
    bool varies = false;
    std::vector<const Step*> readers;
  };
  std::map<const Step*, Links> links;
  std::set<std::pair<bool, const Step*>> ready;
  for (const Step& step : graph.steps) {
    Links& own = links[&step];
    for (const std::string& name : step.inputs) {
      if (name.empty() || graph.initializers.contains(name)) continue;
      if (!makers.contains(name)) fail("%: nothing gives its input %", {step, in_quotes(name)});
      if (const Step* maker = makers.at(name)) {
        links[maker].readers.push_back(&step);
        ++own.awaited;
      } else {
        own.varies = true;
      }
    }
    if (own.awaited == 0) ready.emplace(own.varies, &step);
  }
  std::vector<Step> sorted;
  while (!ready.empty()) {
    const auto [varies, step] = ready.extract(ready.begin()).value();
    sorted.push_back(*step);
    for (const Step* reader : links[step].readers) {
      Links& next = links[reader];
      next.varies = next.varies || varies;
      if (--next.awaited == 0) ready.emplace(next.varies, reader);
    }
  }
  for (const auto& [step, own] : links) {
    if (own.awaited > 0) fail("the graph has a cycle, on which % depends", {*step});
  }
  graph.steps = std::move(sorted);
}

}  // namespace detail::importer
}  // namespace clops

// The order in which to plan an expression with many drivers, such as a network.
#pragma once

#include <cstddef>
#include <span>

#include "fusion.hpp"

namespace clops::detail {

struct Step {
  const Node* node = nullptr;
  bool forks = false;            // its values go to more than one kernel
  const Node* keeper = nullptr;  // a driving node whose only input it is, if there is one
};

/// The nodes that have a driver in them, each after its inputs. It does not recurse, so a network
/// may be far deeper than one kernel.
CLOPS_COLD inline List<Step> layers_of(std::span<const Job> jobs) {
  const auto input_of = [](const Node& node, std::size_t i) {
    const Node* input = !node.body ? node.inputs[i].get() : i == 0 ? node.body.get() : nullptr;
    return input != nullptr && input->drivers > 0 ? input : nullptr;
  };
  struct Use {
    const void* kernel = nullptr;  // stands for the one that reads it
    const Node* keeper = nullptr;
    bool seen = false, forks = false;

    void by(const void* reader) {
      forks = forks || (kernel != nullptr && kernel != reader);
      kernel = reader;
    }
  };
  NodeMap<Use> uses;
  List<Step> steps;
  List<std::pair<const Node*, std::size_t>> path;
  for (const Job& job : jobs) {
    uses[*job.root].by(jobs.data());
    std::size_t length = 0;
    const auto enter = [&](const Node* node) {
      if (node == nullptr || std::exchange(uses[*node].seen, true)) return;
      (length < path.size() ? path[length] : path.add({})) = {node, 0};
      ++length;
    };
    for (enter(job.root.get()); length > 0;) {
      auto& [node, next] = path[length - 1];
      if (next < Node::max_inputs) {
        enter(input_of(*node, next++));
      } else {
        steps.add({node});
        --length;
      }
    }
  }

  // An elementwise step joins the kernel that reads it, unless there are several.
  for (std::size_t k = steps.size(); k-- > 0;) {
    const Node& node = *steps[k].node;
    const Use use = uses[node];
    steps[k] = {&node, use.forks, use.keeper};
    const bool joins = !use.forks && (node.body || node.kind == Node::Kind::Pointwise ||
                                      node.kind == Node::Kind::Permute);
    if (node.rule && node.rule->drives() && !node.inputs[1]) uses[*node.inputs[0]].keeper = &node;
    for (std::size_t i = 0; i < Node::max_inputs; ++i) {
      if (const Node* input = input_of(node, i)) uses[*input].by(joins ? use.kernel : &node);
    }
  }
  return steps;
}

}  // namespace clops::detail

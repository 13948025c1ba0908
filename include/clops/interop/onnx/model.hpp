// A model as its file describes it.
#pragma once

#include <filesystem>
#include <memory>

#include "file.hpp"
#include "table.hpp"

namespace clops {

/// It holds the weights on the host, and needs no device. Its copies share them.
class OnnxModel {
 public:
  /// Reads and checks a file, and any external data beside it. If it has operators that are not
  /// supported, the error lists them all.
  [[nodiscard]] static OnnxModel load(const std::filesystem::path& path) {
    using namespace detail::importer;
    return blaming(path.string(), [&] {
      File file(path);
      Graph graph = file.outline();
      require_support(graph);
      file.complete(graph);
      sort(graph);
      return OnnxModel(std::move(graph));
    });
  }

  /// The names of the operators that are supported, in order.
  [[nodiscard]] static std::vector<std::string_view> operators() {
    std::vector<std::string_view> names;
    for (const auto family : detail::importer::families) {
      for (const auto& entry : family) names.push_back(entry.name);
    }
    std::sort(names.begin(), names.end());
    return names;
  }

  /// An input that has an initializer is a constant, and is not among these.
  [[nodiscard]] const std::vector<OnnxPort>& inputs() const { return graph_->inputs; }
  [[nodiscard]] const std::vector<OnnxPort>& outputs() const { return graph_->outputs; }

 private:
  friend class Network;

  explicit OnnxModel(detail::importer::Graph graph)
      : graph_(std::make_shared<const detail::importer::Graph>(std::move(graph))) {}

  std::shared_ptr<const detail::importer::Graph> graph_;
};

}  // namespace clops

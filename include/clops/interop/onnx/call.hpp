// What an operator's function is given, and its entry in the table.
#pragma once

#include <optional>
#include <string_view>

#include "functions.hpp"
#include "graph.hpp"

namespace clops::detail::importer {

/// What the steps of one network share.
struct Workshop {
  Engine& engine;
  s64 opset;
  bool half;
  std::vector<AnyTensor> inputs;
  std::set<std::size_t> settled;  // the inputs that were read on the host

  /// The value of an array from the file.
  [[nodiscard]] Value constant(const ArrayPtr& array) const {
    if (array->shape.count() <= most_folded) return Value(*array);
    const s64 bytes = std::ssize(array->bytes);
    const cl::Buffer buffer = engine.queue.allocate(bytes);
    engine.queue.write(buffer(), 0, bytes, array->bytes.data());
    const auto storage = storage_of(Ref<Engine>::share(engine), buffer, make_ref<Frozen>());
    Value value(array->type, leaf(array->type, View::dense(array->shape), storage));
    value.host = array;
    return value;
  }

  /// A constant's node, computed now unless it is in memory already.
  [[nodiscard]] NodePtr frozen(const NodePtr& node) const {
    if (node->storage && node->storage->frozen) return node;
    return frozen_copy(engine, node, View::dense(shape_of(node)));
  }

  /// A result that is never stored must fit all the same, or computing it might never end.
  void require_room(const Shape& shape, DType type) const {
    const s64 limit = engine.queue.target.buffer_bytes;
    if (sound(shape).count() * (half && is_real(type) ? 2 : facts(type).size) > limit)
      fail("its result, % of %, is over the device's limit of % bytes for one buffer",
           {shape, name_of(type), limit});
  }

  /// The elements of a value that decides a shape.
  [[nodiscard]] ArrayPtr read(const Value& x) {
    if (x.host) return x.host;
    for (const std::size_t source : x.sources) {
      if (inputs[source].shape().rank() > 1)
        fail("it needs on the host a value that is computed from an input of %",
             {inputs[source].shape()});
      settled.insert(source);
    }
    if (x.count() > most_folded)
      fail("it needs a value of % on the host, which is too large", {x.shape()});
    NodePtr node = as_type(x.planar(), x.type);
    const bool is_there = node->storage && node->storage->kind == Storage::Kind::Tensor;
    if (!is_there) node = frozen(node);
    const s64 size = facts(x.type).size;
    Array array{x.type, x.shape(), std::string(static_cast<std::size_t>(x.count() * size), 0)};
    if (x.count() > 0)
      engine.queue.read(allocation_of(*node).buffer(), node->view.offset * size, x.count() * size,
                        array.bytes.data());
    return std::make_shared<const Array>(std::move(array));
  }
};

struct Call {
  Workshop& workshop;
  const Step& step;
  s64 position;  // among the steps, from 1
  Row<std::optional<Value>> inputs;
  Call* norm = nullptr;  // a batch norm by constants that alone reads the result, and lacks input 0
  bool absorbed = false;  // the step before it has done its work

  [[nodiscard]] bool has(s64 input) const { return input < inputs.count() && inputs[input]; }
  [[nodiscard]] bool has(std::string_view name) const { return step.attributes.contains(name); }
  [[nodiscard]] bool wants(s64 output) const {
    return output < step.outputs.count() && !step.outputs[output].empty();
  }

  const Value& operator[](s64 input) const {
    if (!has(input)) fail("its input % is missing", {input});
    return *inputs[input];
  }

  /// Every input, of which there must be one.
  [[nodiscard]] Values all() const {
    Values list{(*this)[0]};
    for (s64 i = 1; i < inputs.count(); ++i) list.push_back((*this)[i]);
    return list;
  }

  template <class T>
  [[nodiscard]] T attribute(std::string_view name) const {
    if (!has(name)) fail("its attribute % is missing", {name});
    const T* value = std::get_if<T>(&step.attributes.find(name)->second);
    if (value == nullptr) fail("its attribute % has the wrong type", {name});
    return *value;
  }

  [[nodiscard]] s64 integer(std::string_view name, s64 usual) const {
    return has(name) ? attribute<s64>(name) : usual;
  }
  [[nodiscard]] f32 real(std::string_view name, f32 usual) const {
    return has(name) ? attribute<f32>(name) : usual;
  }
  [[nodiscard]] bool flag(std::string_view name, bool usual = false) const {
    return integer(name, usual ? 1 : 0) != 0;
  }

  /// An attribute that is one of some words, of which the first is the default.
  [[nodiscard]] std::string_view choice(std::string_view name,
                                        std::initializer_list<std::string_view> words) const {
    if (!has(name)) return *words.begin();
    const auto given = attribute<std::string>(name);
    const auto* found = std::find(words.begin(), words.end(), given);
    if (found == words.end()) fail("the % % is not supported", {name, in_quotes(given)});
    return *found;
  }

  /// The elements of an input, on the host.
  [[nodiscard]] Row<double> reals(s64 input) const {
    return workshop.read((*this)[input])->numbers<double>();
  }
  [[nodiscard]] Integers integers(s64 input) const {
    if (is_real((*this)[input].type)) fail("its input % is real, but must be integers", {input});
    return workshop.read((*this)[input])->numbers<s64>();
  }

  /// A list that is an attribute in older opsets, and an input in newer ones.
  [[nodiscard]] std::optional<Integers> listed(std::string_view name, s64 input) const {
    if (has(name)) return attribute<Integers>(name);
    return has(input) ? std::optional(integers(input)) : std::nullopt;
  }

  /// An input that has one element, as a scalar.
  [[nodiscard]] Value single(s64 input) const {
    if ((*this)[input].count() != 1)
      fail("its input % is %, but must be a scalar", {input, (*this)[input].shape()});
    return reshaped((*this)[input], {});
  }

  /// Whether reals of a type go to memory as f16.
  [[nodiscard]] bool halves(DType type) const {
    return type == DType::F16 || (type == DType::F32 && workshop.half);
  }

  /// The result of a kernel of this step's own.
  [[nodiscard]] Value result(DType type, NodePtr node, bool channels_last = false) const {
    return {type, std::move(node), channels_last, {position, halves(type)}};
  }
};

inline f32 epsilon_of(const Call& norm) { return norm.real("epsilon", 1e-5F); }

/// How an operator treats its inputs.
enum class Habit {
  Usual,    // a constant beside an input that varies is computed once, beforehand
  Moves,    // the same, and it only selects from its first, so quantized elements stay bytes
  Weighs,   // it brings its constants into the form that it needs
  Absorbs,  // the same, and it can fold a batch norm into them
};

struct Operator {
  std::string_view name;
  Values (*build)(const Call&);
  s64 most_inputs;
  std::string_view attributes{};  // with spaces between them
  Habit habit = Habit::Usual;
  s64 since = 11;  // the first opset that gives it the same meaning as 11 does
};

inline constexpr s64 any_number = std::numeric_limits<s64>::max();

}  // namespace clops::detail::importer

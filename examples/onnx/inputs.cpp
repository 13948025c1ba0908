#include "inputs.hpp"

#include <random>

#include "../common/files.hpp"
#include "../common/formats.hpp"
#include "../common/image_files.hpp"
#include "../common/program.hpp"
#include "photo.hpp"

namespace example {
namespace {

using namespace clops;
using Symbols = std::map<std::string, s64>;

/// In the order of `Type`.
constexpr std::array element_types{
    ElementType::U8, ElementType::U16, ElementType::S16, ElementType::F32, ElementType::Bool,
    ElementType::S8, ElementType::U32, ElementType::S32, ElementType::S64, ElementType::F16};

AnyTensor from_file(const Context& context, const std::string& path) {
  const std::string file = read_file(path);
  const Array array = concerning(path, [&] { return decode_npy(file); });
  AnyTensor tensor(context, element_types.at(static_cast<std::size_t>(array.type)), array.shape);
  tensor.write(std::as_bytes(std::span(array.bytes)));
  return tensor;
}

/// The values of symbols: from the command line, or else from the inputs that are made so far.
Symbols symbols_in(const Ports& ports, const Inputs& inputs, const Symbols& asked) {
  Symbols values;
  Symbols unused = asked;
  for (const OnnxPort& port : ports) {
    const auto given = inputs.find(port.name);
    for (int axis = 0; port.extents && axis < std::ssize(*port.extents); ++axis) {
      const std::string& symbol = port.extents->begin()[axis].symbol;
      if (symbol.empty()) continue;
      if (given == inputs.end()) {
        unused.erase(symbol);
      } else if (axis < given->second.shape().rank()) {
        values[symbol] = given->second.shape()[axis];
      }
    }
  }
  if (!unused.empty()) {
    throw UsageError("--extent: no input that lacks a file has the symbol \"" +
                     unused.begin()->first + "\"");
  }
  for (const auto& [symbol, value] : asked) values[symbol] = value;
  return values;
}

/// A free extent is 1 on the first axis, and `side` on the others if that is given.
Shape shape_of(const OnnxPort& port, const Symbols& symbols, std::optional<s64> side = {}) {
  const std::string start = "the input \"" + port.name + "\" is " + port.str();
  if (!port.extents) throw UsageError(start + ", so it needs --input");
  std::vector<s64> extents;
  for (const auto& [size, symbol] : *port.extents) {
    if (size >= 0) {
      extents.push_back(size);
    } else if (symbols.contains(symbol)) {
      extents.push_back(symbols.at(symbol));
    } else if (extents.empty()) {
      extents.push_back(1);
    } else if (side) {
      extents.push_back(*side);
    } else {
      throw UsageError(start + ", so it needs " +
                       (symbol.empty() ? "--input" : "--extent " + symbol + "=N"));
    }
  }
  return Shape(extents);
}

AnyTensor from_photo(const Context& context, const OnnxPort& port, const Symbols& symbols,
                     const Command& command) {
  const Image photo = load(command.image.value_or(""));
  const Shape shape = port.extents ? shape_of(port, symbols, 224) : Shape{};
  const bool half = port.type == ElementType::F16;
  if (shape.rank() != 4 || (shape[1] != 3 && shape[3] != 3) || shape.count() == 0 ||
      (!half && port.type != ElementType::F32)) {
    throw std::runtime_error("--image: the input \"" + port.name + "\" is " + port.str() +
                             " but a photo is f32 or f16, Nx3xHxW or NxHxWx3");
  }
  AnyTensor tensor(context, port.type, shape);
  const auto fill = [&](const auto& images) {
    images.assign(prepared(context, photo, images.size(), command.preparation));
  };
  if (shape[1] == 3) {
    half ? fill(tensor.as<f16, NCHW>()) : fill(tensor.as<f32, NCHW>());
  } else {
    half ? fill(tensor.as<f16, NHWC>()) : fill(tensor.as<f32, NHWC>());
  }
  return tensor;
}

template <class T>
void fill_with(const AnyTensor& tensor, auto next) {
  std::vector<T> elements(tensor.bytes() / sizeof(T));
  for (T& element : elements) element = static_cast<T>(next());
  tensor.write(std::as_bytes(std::span(elements)));
}

/// Floats from -1 to 1, and any bytes. Other types may be indices or masks, so they are 1.
AnyTensor random(const Context& context, ElementType type, const Shape& shape) {
  AnyTensor tensor(context, type, shape);
  std::minstd_rand bits;
  const auto real = [&] { return static_cast<f32>(bits() % 2001) / 1000 - 1; };
  const auto one = [] { return 1; };
  switch (type) {
    case ElementType::F32: fill_with<f32>(tensor, real); break;
    case ElementType::F16: fill_with<f16>(tensor, real); break;
    case ElementType::U8:
    case ElementType::S8: fill_with<u8>(tensor, bits); break;
    case ElementType::Bool: fill_with<u8>(tensor, one); break;
    case ElementType::U16:
    case ElementType::S16: fill_with<u16>(tensor, one); break;
    case ElementType::U32:
    case ElementType::S32: fill_with<u32>(tensor, one); break;
    case ElementType::S64: fill_with<s64>(tensor, one); break;
  }
  return tensor;
}

}  // namespace

Inputs inputs_for(const Context& context, const Ports& ports, const Command& command) {
  Inputs inputs;
  for (const auto& [name, path] : command.inputs) inputs.emplace(name, from_file(context, path));
  const Symbols symbols = symbols_in(ports, inputs, command.extents);
  bool photo_waits = command.image.has_value();
  for (const OnnxPort& port : ports) {
    if (inputs.contains(port.name)) continue;
    if (std::exchange(photo_waits, false)) {
      inputs.emplace(port.name, from_photo(context, port, symbols, command));
    } else if (command.times()) {
      inputs.emplace(port.name, random(context, port.type, shape_of(port, symbols)));
    }
  }
  if (photo_waits) throw UsageError("--image: the model has no input left for the photo");
  return inputs;
}

Array download(const AnyTensor& tensor) {
  const std::vector<std::byte> bytes = tensor.read();
  const auto* type = std::find(element_types.begin(), element_types.end(), tensor.type());
  return {static_cast<Type>(type - element_types.begin()),
          tensor.shape(),
          {reinterpret_cast<const char*>(bytes.data()), bytes.size()}};
}

}  // namespace example

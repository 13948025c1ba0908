#include "memory.hpp"

#include <numeric>
#include <sstream>

namespace clops::test {
namespace {

constexpr s64 guard_elements = 64;

/// Floats of these bytes are NaN, so a tap outside the view shows even if its weight is 0.
u8 poison(std::size_t position) { return position % 2 == 0 ? 0xa5 : 0x7f; }

s64 padded_stride(s64 stride, Placement placement, bool between_rows) {
  if (placement == Placement::Gapped) return stride + 1;
  if (!between_rows || placement == Placement::Dense) return stride;
  return placement == Placement::Aligned ? stride / 16 * 16 + 16 : (stride + 2) | 1;
}

View placed(const Storage& storage, const Indices& extents, Placement placement, s64 guard) {
  const Shape shape =
      storage.planar ? Shape{extents[0], extents[3], extents[1], extents[2]} : Shape(extents);
  const bool aligned = placement == Placement::Dense || placement == Placement::Aligned;
  View view{shape, shape, guard + (aligned ? 0 : 3)};
  const int last = shape.rank() - 1;
  const int row_axis = last - (storage.interleaved ? 2 : 1);
  s64 stride = placement == Placement::Sparse ? 2 : 1;
  for (int axis = last; axis >= 0; --axis) {
    if (axis < last) stride = padded_stride(stride, placement, axis <= row_axis);
    view.strides[axis] = placement == Placement::Reversed ? -stride : stride;
    const s64 extent = std::max<s64>(shape[axis], 1);
    if (placement == Placement::Reversed) view.offset += (extent - 1) * stride;
    stride *= extent;
  }
  return view;
}

/// The position of each element's first byte.
reference::Grid<std::size_t> addresses(const Storage& storage, const View& view) {
  const auto ordered = [&](const Shape& s) {
    return storage.planar ? Indices{s[0], s[2], s[3], s[1]} : Indices(s.begin(), s.end());
  };
  const Indices strides = ordered(view.strides);
  return reference::tabulate(ordered(view.shape), [&](const Indices& index) {
    return static_cast<std::size_t>(
        std::inner_product(index.begin(), index.end(), strides.begin(), view.offset) *
        storage.bytes);
  });
}

std::vector<u8> poison_for(const Storage& storage, const View& view, s64 guard) {
  s64 end = view.offset + 1 + guard;
  for (int axis = 0; axis < view.shape.rank(); ++axis) {
    end += std::max<s64>(view.shape[axis] - 1, 0) * std::max<s64>(view.strides[axis], 0);
  }
  std::vector<u8> bytes(static_cast<std::size_t>(end * storage.bytes));
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = poison(i);
  return bytes;
}

Memory uploaded(const Context& context, const std::vector<u8>& bytes, const View& view) {
  return {context.upload<u8>(bytes, {std::ssize(bytes)}).buffer(), view};
}

std::string index_text(const Indices& shape, std::size_t position) {
  std::string text;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const auto extent = static_cast<std::size_t>(shape[axis]);
    text.insert(0, "[" + std::to_string(position % extent) + "]");
    position /= extent;
  }
  return text;
}

}  // namespace

Memory filled_memory(const Context& context, const Storage& storage, const Array& elements,
                     Placement placement) {
  const View view = placed(storage, elements.shape, placement, 0);
  std::vector<u8> bytes = poison_for(storage, view, 0);
  auto element = elements.values.begin();
  for (const std::size_t address : addresses(storage, view).values) {
    storage.encode(*element++, &bytes[address]);
  }
  return uploaded(context, bytes, view);
}

Memory poisoned_memory(const Context& context, const Storage& storage, const Indices& shape,
                       Placement placement) {
  const View view = placed(storage, shape, placement, guard_elements);
  return uploaded(context, poison_for(storage, view, guard_elements), view);
}

std::string mismatch(const Context& context, const Storage& storage, const Memory& memory,
                     const Ranges& expected) {
  const auto size = static_cast<s64>(memory.buffer.getInfo<CL_MEM_SIZE>());
  std::vector<u8> bytes = Tensor<u8>::wrap(context, memory.buffer, View::dense({size})).download();
  const auto places = addresses(storage, memory.view);
  if (places.shape != expected.shape) return "the reference has another shape";

  constexpr int most_shown = 5;
  std::ostringstream report;
  report.precision(20);
  s64 faults = 0;
  for (std::size_t i = 0; i < places.values.size(); ++i) {
    const Range& range = expected.values[i];
    if (range.empty()) continue;
    const std::size_t address = places.values[i];
    const Value actual = storage.decode(&bytes[address]);
    if (!range.contains(actual) && ++faults <= most_shown) {
      report << index_text(expected.shape, i) << " is " << actual << ", not " << range.low << " to "
             << range.high << '\n';
    }
    for (std::size_t k = 0; std::cmp_less(k, storage.bytes); ++k) {
      bytes[address + k] = poison(address + k);
    }
  }
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] != poison(i) && ++faults <= most_shown)
      report << "guard byte " << i << " changed\n";
  }
  if (faults > 0) {
    report << faults << " faults in " << storage.format.name << ' ' << memory.view.shape.str()
           << " with strides " << memory.view.strides.str() << " at " << memory.view.offset;
  }
  return report.str();
}

}  // namespace clops::test

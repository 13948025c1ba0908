// Views in poisoned buffers. Their arrays are `{N, H, W, C}` in both image layouts.
#pragma once

#include <string>

#include "kind.hpp"

namespace clops::test {

/// How a view lies in its buffer.
enum class Placement {
  Dense,     ///< with no gaps, from an aligned start
  Aligned,   ///< each row starts at a multiple of 16 elements
  Odd,       ///< at an odd offset and with odd pitches
  Gapped,    ///< with a gap after every axis, as RGB lies in RGBA
  Sparse,    ///< in every other element
  Reversed,  ///< with negative strides
};

struct Memory {
  cl::Buffer buffer;
  View view;
};

/// A view of `elements`. Its buffer ends where it does, so that a simulator sees any read beyond.
Memory filled_memory(const Context& context, const Storage& storage, const Array& elements,
                     Placement placement);

/// A view that holds only poison, with more of it on both sides.
Memory poisoned_memory(const Context& context, const Storage& storage, const Indices& shape,
                       Placement placement);

/// How a view differs from `expected`, and the rest of its buffer from poison; empty if neither do.
std::string mismatch(const Context& context, const Storage& storage, const Memory& memory,
                     const Ranges& expected);

}  // namespace clops::test

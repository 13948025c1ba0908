// The programs that a context has built, found by the structure of their listings.
#pragma once

#include <array>
#include <mutex>
#include <string>
#include <utility>

#include "../codegen/source.hpp"
#include "compiler.hpp"

namespace clops::detail {

struct Program : Counted {
  std::array<std::string, 2> key;
  std::string source;
  cl::Program built;
  cl::Kernel kernel;  // for one-off calls; a plan makes its own

  [[nodiscard]] CLOPS_COLD cl::Kernel make_kernel() const {
    cl_int code = CL_SUCCESS;
    cl::Kernel made(clCreateKernel(built(), "clops", &code));
    check(code, "create a kernel");
    return made;
  }
};

class Programs {
 public:
  /// The result lives as long as the cache.
  const Program& get(const Listing& listing, Queue& queue) {
    const auto [instances, settings] = listing.key();
    Bucket& bucket = buckets_[listing.hash() % buckets_.size()];
    {
      const std::lock_guard lock(mutex_);
      for (const Ref<Program>& known : bucket) {
        if (known->key[0] == instances && known->key[1] == settings) return *known;
      }
    }
    return add(bucket, listing, queue);
  }

 private:
  using Bucket = List<Ref<Program>>;

  /// Builds with the lock released, so that other threads keep launching.
  CLOPS_COLD const Program& add(Bucket& bucket, const Listing& listing, Queue& queue) {
    const auto made = make_ref<Program>();
    Program& program = *made;
    for (const std::size_t i : {0U, 1U}) program.key[i] = listing.key()[i];
    program.source = SourceWriter::write(listing);
    program.built = built(program.source, queue);
    program.kernel = program.make_kernel();
    queue.count_compile();
    const std::lock_guard lock(mutex_);
    return *bucket.add(made);
  }

  std::mutex mutex_;
  std::array<Bucket, 256> buckets_;
};

}  // namespace clops::detail

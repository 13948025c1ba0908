// The programs that a context has built, found by the structure of their listings.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include "../codegen/source.hpp"
#include "cache.hpp"

namespace clops::detail {

struct Program : Counted {
  std::array<std::string, 2> key;
  std::mutex building;
  std::atomic<bool> ready = false;  // whether the rest is set
  std::string source;
  cl::Program built;
  cl::Kernel kernel;  // for one-off calls; a plan makes its own
};

class Programs {
 public:
  Programs(Queue& queue, const Folder& folder) : queue_(queue), cache_(queue, folder) {}

  /// The result lives as long as the context. While one thread builds it, those that need other
  /// programs go on.
  const Program& get(const Listing& listing) {
    Program& program = find(listing);
    if (!program.ready) build(program, listing);
    return program;
  }

 private:
  Program& find(const Listing& listing) {
    const auto [instances, settings] = listing.key();
    List<Ref<Program>>& bucket = buckets_[listing.hash() % buckets_.size()];
    const std::lock_guard lock(mutex_);
    for (const Ref<Program>& known : bucket) {
      if (known->key[0] == instances && known->key[1] == settings) return *known;
    }
    Program& program = *bucket.add(make_ref<Program>());
    program.key[0] = instances;
    program.key[1] = settings;
    return program;
  }

  CLOPS_COLD void build(Program& program, const Listing& listing) {
    const std::lock_guard lock(program.building);
    if (program.ready) return;
    program.source = SourceWriter::write(listing);
    program.built = cache_.load(program.source);
    const bool loaded = program.built() != nullptr;
    if (!loaded) program.built = built(program.source, queue_);
    // Mali's binary is complete only once there is a kernel.
    program.kernel = kernel_of(program.built);
    rehearse(program.kernel, listing, queue_);
    if (!loaded) cache_.store(program.source, program.built);
    queue_.count_program(loaded);
    program.ready = true;
  }

  Queue& queue_;
  Cache cache_;
  std::mutex mutex_;
  std::array<List<Ref<Program>>, 256> buckets_;
};

/// Threads that build a plan's programs ahead of the one that binds them, if the driver can compile
/// side by side. They leave any fault for that one to meet.
class Builders {
 public:
  CLOPS_COLD Builders(Programs& programs, const List<Ref<Listing>>& listings, const Target& target)
      : end_(listings.size()) {
    const std::size_t cores = target.nvidia_arch > 0 ? std::thread::hardware_concurrency() : 0;
    const auto work = [&, this] {
      try {
        for (std::size_t i = 0; (i = next_++) < end_;) programs.get(*listings[i]);
      } catch (...) {
      }
    };
    threads_.reserve(cores);
    try {
      while (threads_.size() + 1 < std::min({cores, end_, most})) threads_.add(std::thread(work));
    } catch (const std::system_error&) {  // fewer will do
    }
  }

  Builders(const Builders&) = delete;
  Builders& operator=(const Builders&) = delete;

  CLOPS_COLD ~Builders() {
    next_ = end_;
    for (std::thread& thread : threads_) thread.join();
  }

 private:
  static constexpr std::size_t most = 8;

  std::size_t end_;
  std::atomic<std::size_t> next_ = 1;
  List<std::thread> threads_;
};

}  // namespace clops::detail

// The little of MPI that clops-mpi needs.
#pragma once

#include <mpi.h>

#include <exception>

#include "../common/program.hpp"

namespace example {

/// This process among the others. MPI runs for as long as it lives.
class Ranks {
 public:
  /// Thrown on every rank, once one of them has printed the cause.
  struct Failure {
    int status;
  };

  explicit Ranks(const char* program) : program_(program) {
    int provided = 0;  // the OpenCL driver has threads, which never call MPI
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &count_);

    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank_);
    MPI_Comm_free(&machine);
  }
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks() { MPI_Finalize(); }

  [[nodiscard]] unsigned rank() const { return static_cast<unsigned>(rank_); }
  [[nodiscard]] unsigned count() const { return static_cast<unsigned>(count_); }
  /// Among the ranks on this machine.
  [[nodiscard]] unsigned local_rank() const { return static_cast<unsigned>(local_rank_); }

  /// Rank 0's `value`.
  [[nodiscard]] unsigned broadcast(unsigned value) const {
    MPI_Bcast(&value, 1, MPI_UNSIGNED, 0, MPI_COMM_WORLD);
    return value;
  }

  /// Calls `work`, and waits for the other ranks to. If any throws, the first of those prints its
  /// fault and all of them fail, so that none is left waiting.
  void together(const auto& work) const {
    std::exception_ptr fault;
    try {
      work();
    } catch (const std::exception&) {
      fault = std::current_exception();
    }
    int first = fault ? rank_ : count_;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first == count_) return;

    int status = 0;
    if (first == rank_) status = status_of(program_, [&] { std::rethrow_exception(fault); });
    MPI_Bcast(&status, 1, MPI_INT, first, MPI_COMM_WORLD);
    throw Failure{status};
  }

 private:
  const char* program_;
  int rank_ = 0, count_ = 1, local_rank_ = 0;
};

}  // namespace example

#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

namespace wharf {

/// How far a run has come. The run writes it, and any thread may read it.
struct Progress {
  enum class Phase : uint8_t { kPlanning, kSurveying, kLoading, kFinishing };

  std::atomic<Phase> phase = Phase::kPlanning;
  /// Of the current pass over the source.
  std::atomic<uint64_t> rows = 0;
  std::atomic<uint64_t> bytes = 0;
  /// 0 when unknown.
  std::atomic<uint64_t> total_bytes = 0;

  /// Called, if set, just before the target may change for good.
  std::function<void()> before_commit;

  void StartPass(Phase next) {
    rows = 0;
    bytes = 0;
    phase = next;
  }
  void Advance(uint64_t more_rows, uint64_t more_bytes) {
    rows += more_rows;
    bytes += more_bytes;
  }
};

}  // namespace wharf

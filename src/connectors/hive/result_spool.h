#pragma once

#include <memory>

#include "connectors/hive/session.h"
#include "types/batch.h"

namespace wharf::hive {

/// The rows of a session's last statement. A server need not give the same rows twice, so what was
/// fetched is kept in a temporary file, for later scans.
class ResultSpool {
 public:
  /// `name` is what messages call its rows, and `types` what their columns are converted to.
  ResultSpool(Session& session, std::string name, std::vector<FieldType> types);

  /// The session must run no other statement while this can still be called.
  std::unique_ptr<Scan> OpenScan(size_t batch_bytes) const;

  class Pieces;

 private:
  std::shared_ptr<Pieces> pieces_;
};

}  // namespace wharf::hive

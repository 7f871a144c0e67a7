#pragma once

#include "base/child_process.h"
#include "base/private_folder.h"
#include "connectors/postgres/connection.h"

namespace wharf::hyper {

/// A private `hyperd`. It holds a connection to this process, and ends when that closes, so it does
/// not outlive a run even if that is killed.
class Engine {
 public:
  /// Does not wait for it to start.
  Engine();

  /// A session without a database.
  std::unique_ptr<postgres::Connection> Connect();

  /// Throws if its disk is full. The engine's own words for that name no place.
  void RequireRoom() const;

 private:
  void AwaitStart();

  /// The engine asks for no password, so its socket is in here.
  PrivateFolder folder_;
  File listener_;
  File log_ = File::Temporary();
  std::optional<File> lifeline_;
  std::unique_ptr<ChildProcess> process_;
};

}  // namespace wharf::hyper

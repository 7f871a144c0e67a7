#pragma once

#include "connectors/tableau/server.h"
#include "connectors/web/service_positions.h"

namespace wharf::tableau {

/// One data source, and the bookkeeping that lets an append to it happen once.
///
/// A note is written before the call that starts a job, and removed once the job's end is known and
/// the positions have followed it. A run that finds a note asks for that end first.
class Publication {
 public:
  Publication(const web::Address& address, const ExportRequest& request);

  std::string Name() const { return name_; }
  Server& server() { return server_; }
  web::ServicePositions& positions() { return positions_; }

  /// Waits for other runs, settles what an interrupted one left, and looks the data source up.
  void Open();
  bool Exists() const { return !id_.empty(); }
  /// What the user should hear of that.
  const std::vector<std::string>& notes() const { return notes_; }
  /// Whether the interrupted run has appended just these rows.
  bool Repeats(const std::string& origin) const {
    return !origin.empty() && origin == settled_origin_;
  }

  /// Has the contract of `Load::Commit`. With `actions` it updates the data source, and else
  /// publishes it. `origin` stands for the rows of an append that no position guards.
  void Deliver(const Payload& payload, const std::string& actions, const std::string& origin);
  /// In place of that, where there is nothing to send.
  void Conclude();

 private:
  void Settle();
  std::string StartJob(const Payload& payload, const std::string& actions);
  Error Unknown(std::string_view why) const;

  const web::Address& address_;
  const ExportRequest& request_;
  std::string name_;
  Server server_;
  web::StateFolder state_;
  web::ServicePositions positions_;
  std::string project_;
  std::string id_;
  std::string owner_;
  std::string settled_origin_;
  std::vector<std::string> notes_;
};

}  // namespace wharf::tableau

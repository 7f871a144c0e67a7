#pragma once

#include <memory>
#include <string>
#include <vector>

#include "connectors/hive/address.h"
#include "types/column.h"

namespace wharf::hive {

/// The rows of a statement about metadata. NULL is the empty text.
using TextRows = std::vector<std::vector<std::string>>;

struct ResultColumn {
  std::string name;
  /// As in DDL, but only "array", "map" or "struct" for a nested one.
  std::string type;
};

/// One session, for one thread at a time. It connects on first use. A statement that the server
/// refuses is `Code::kDatabase`, and leaves it usable.
class Session {
 public:
  /// While one lives, a stop request gives the server half a minute to finish.
  class Uninterrupted {
   public:
    explicit Uninterrupted(Session& session) : session_(session) { ++session_.uninterrupted_; }
    Uninterrupted(const Uninterrupted&) = delete;
    Uninterrupted& operator=(const Uninterrupted&) = delete;
    ~Uninterrupted() { --session_.uninterrupted_; }

   private:
    Session& session_;
  };

  explicit Session(Address address);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  /// Cancels what is still running.
  ~Session();

  const Address& address() const { return address_; }
  /// Whether it is Spark that serves, and not Apache Hive.
  bool IsSpark();
  /// A call was cut short, so no other can follow.
  bool IsLost() const { return is_lost_; }

  /// Runs a statement to its end. That closes the one before.
  void Execute(const std::string& sql);
  /// Of the last statement.
  std::vector<ResultColumn> Columns();
  /// Its next rows, as booleans, integers, floats or bytes. Empty at the end.
  std::vector<Column> Fetch(size_t most_rows);
  TextRows Rows(const std::string& sql);

 private:
  struct Link;

  void Open();
  template <typename Action>
  void Exchange(Action action);
  template <typename Reply, typename Method, typename Request>
  Reply Call(Method method, const Request& request);
  void Await();

  Address address_;
  std::unique_ptr<Link> link_;
  int uninterrupted_ = 0;
  bool is_lost_ = false;
};

}  // namespace wharf::hive

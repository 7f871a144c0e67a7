#pragma once

#include <filesystem>
#include <memory>
#include <unordered_map>
#include <vector>

#include "base/clock.h"
#include "catalog/json.h"

struct sqlite3;
struct sqlite3_stmt;

namespace wharf {

/// One connection to the SQLite file in WHARF_HOME, for one thread at a time. Any number of
/// processes may have theirs. Opening makes the file, or brings it up to this version.
///
/// Statements take `?` parameters. An array or object is bound as its text, and a row comes back as
/// an object.
class Catalog {
 public:
  /// Waits for other writers, and rolls back unless it is committed. One within another is a
  /// savepoint.
  class Transaction {
   public:
    explicit Transaction(Catalog& catalog);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();

    /// The outermost has reached the disk on return.
    void Commit();

   private:
    Catalog& catalog_;
    bool is_inner_;
    bool is_open_ = true;
  };

  using Values = std::vector<Json>;

  Catalog();
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;
  ~Catalog();

  /// WHARF_HOME, without links.
  const std::filesystem::path& home() const { return home_; }

  std::vector<Json> Rows(const std::string& sql, const Values& values = {});
  /// The first, or null.
  Json Row(const std::string& sql, const Values& values = {});
  /// The first value of the first row; 0 if there is none, or it is NULL.
  int64_t Number(const std::string& sql, const Values& values = {});
  /// Returns how many rows it has changed.
  int64_t Change(const std::string& sql, const Values& values = {});

  /// Of the table `facts`; empty if it is not there.
  std::string Fact(const std::string& name);
  void SetFact(const std::string& name, const std::string& value);

 private:
  void Migrate();
  void Execute(const char* statements);
  Error Failure() const;

  std::filesystem::path home_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
  std::unordered_map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> prepared_;
};

/// Times are stored as milliseconds since 1970.
inline int64_t NowMillis() { return CurrentTime().time_since_epoch().count(); }

/// Gives those members of a row their ISO text, unless they are null.
void SpellTimes(Json& row, std::initializer_list<const char*> members);

/// A member of a row that holds JSON text, or NULL.
Json StoredJson(const Json& text);

}  // namespace wharf

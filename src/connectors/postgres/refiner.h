#pragma once

#include <optional>
#include <string>

#include "connectors/postgres/catalog.h"
#include "connectors/postgres/copy_writer.h"

namespace wharf::postgres {

/// How the rows of a recipe are sent.
struct Route {
  CopyPlan copy;
  /// With more than one, `copy` fills a stage (see stage_table.h) that `create_stage` makes.
  size_t connections = 1;
  std::string create_stage;
  /// The table is new, and its rows can be frozen only once they are all in.
  bool freezes_last = false;
  /// The stages of a cluster, without their schema.
  std::vector<std::string> shared;
};

/// Turns a plain recipe into PostgreSQL's fastest that keeps the guarantees.
struct Refiner {
  const Database& database;
  Connection& connection;
  const ExportRequest& request;
  const TableName& name;
  const std::optional<Relation>& relation;
  const LoadSpec& spec;
  Recipe& recipe;
  Route route;

  void Refine();

 private:
  void RefineNew();
  void UseStage();
  std::string CreateHidden(const std::string& stage);
  void Share();
  void RefineExisting(const Relation& table);
  void RefineMerge(Merge& merge);
  void TruncateIfSafe(const Relation& table);
  void UseRelay(const Relation& table);
};

/// How each of `columns` travels, whether `relation` has it or it is new.
std::vector<Wire> WiresOf(std::span<const TargetColumn> columns, const Relation* relation);

}  // namespace wharf::postgres

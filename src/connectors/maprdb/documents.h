#pragma once

// Rows as OJAI documents, in which a tag such as {"$numberLong": 5} gives a value its type.
//
// An id is held as one letter for its type and then its bytes.

#include <nlohmann/json_fwd.hpp>

#include "types/target_column.h"

namespace wharf::maprdb {

constexpr std::string_view kIdField = "_id";
constexpr char kTextId = 's';
constexpr char kBinaryId = 'b';

/// Throws for a type that documents cannot hold.
TargetColumn NewColumn(const Field& field);

/// Each row's `_id`, of kind kString or kBinary. One such column is taken as it is, one of another
/// type gives its standard text, and several give a JSON array of those.
Column IdValues(std::span<const Column> key);

/// Each row as JSON. A column called `_id` is left out, for `ids` to stand for it.
Column EncodeDocuments(const Column& ids, std::span<const Column> values,
                       std::span<const TargetColumn> columns);

nlohmann::json IdAsJson(std::string_view id);
std::string IdOf(const nlohmann::json& document);

/// The same for documents with equal values, however the gateway spells them.
uint64_t HashDocument(const nlohmann::json& document);

}  // namespace wharf::maprdb

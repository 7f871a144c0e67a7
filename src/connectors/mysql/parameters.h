#pragma once

// Rows as the parameters of a prepared statement, in the server's binary protocol. The client
// library would take each value through a structure of its own, between two statements, while the
// server waits.

#include <memory>
#include <span>
#include <string>

#include "formats/format.h"

namespace wharf::mysql {

/// Each row is its own length in four bytes, a bit for each NULL, and the other values.
std::unique_ptr<BytesPart> EncodeParameters(std::span<const Column> values);

/// Takes the first row off the front of encoded `rows`.
std::string_view TakeParameterRow(std::string_view& rows);

/// What follows the statement's number in a COM_STMT_EXECUTE of these rows.
std::string ParameterPacket(std::span<const std::string_view> rows,
                            std::span<const TargetColumn> columns);

}  // namespace wharf::mysql

// The calls and fields of HiveServer2 that Wharf uses. Only method names and field numbers travel.

namespace cpp wharf.hive.wire

struct Status {
  1: i32 code
  5: optional string message
}

struct Identifier {
  1: binary guid
  2: binary secret
}

struct SessionHandle {
  1: Identifier id
}

struct OperationHandle {
  1: Identifier id
  2: i32 type
  3: bool has_rows
}

struct Reply {
  1: Status status
}

struct OpenRequest {
  1: i32 protocol
  2: string user
  4: map<string, string> configuration
}

struct OpenReply {
  1: Status status
  2: i32 protocol
  3: SessionHandle session
}

struct SessionRequest {
  1: SessionHandle session
}

struct InfoRequest {
  1: SessionHandle session
  2: i32 topic
}

struct Info {
  1: string text
}

struct InfoReply {
  1: Status status
  2: Info info
}

struct StatementRequest {
  1: SessionHandle session
  2: string statement
  4: bool in_background
}

struct StatementReply {
  1: Status status
  2: OperationHandle operation
}

struct OperationRequest {
  1: OperationHandle operation
}

struct StateReply {
  1: Status status
  2: i32 state
  5: optional string message
}

struct Qualifier {
  1: i32 number
}

struct Qualifiers {
  1: map<string, Qualifier> by_name
}

struct PrimitiveType {
  1: i32 id
  2: Qualifiers qualifiers
}

struct TypeEntry {
  1: PrimitiveType primitive
}

struct TypeEntries {
  1: list<TypeEntry> entries
}

struct ColumnDescription {
  1: string name
  2: TypeEntries type
}

struct ColumnDescriptions {
  1: list<ColumnDescription> columns
}

struct MetadataReply {
  1: Status status
  2: ColumnDescriptions schema
}

struct FetchRequest {
  1: OperationHandle operation
  2: i32 orientation
  3: i64 most_rows
}

// In each of these, `nulls` has a bit for each row, lowest first.
struct Booleans { 1: list<bool> values, 2: binary nulls }
struct Integers8 { 1: list<i8> values, 2: binary nulls }
struct Integers16 { 1: list<i16> values, 2: binary nulls }
struct Integers32 { 1: list<i32> values, 2: binary nulls }
struct Integers64 { 1: list<i64> values, 2: binary nulls }
struct Floats { 1: list<double> values, 2: binary nulls }
struct Texts { 1: list<binary> values, 2: binary nulls }

struct Values {
  1: optional Booleans booleans
  2: optional Integers8 integers8
  3: optional Integers16 integers16
  4: optional Integers32 integers32
  5: optional Integers64 integers64
  6: optional Floats floats
  7: optional Texts texts
  8: optional Texts bytes
}

struct RowSet {
  3: list<Values> columns
  // In place of those, from a server that is set to encode rows in its tasks.
  4: optional binary encoded
}

struct FetchReply {
  1: Status status
  3: RowSet rows
}

service Service {
  OpenReply OpenSession(1: OpenRequest request)
  Reply CloseSession(1: SessionRequest request)
  InfoReply GetInfo(1: InfoRequest request)
  StatementReply ExecuteStatement(1: StatementRequest request)
  StateReply GetOperationStatus(1: OperationRequest request)
  Reply CancelOperation(1: OperationRequest request)
  Reply CloseOperation(1: OperationRequest request)
  MetadataReply GetResultSetMetadata(1: OperationRequest request)
  FetchReply FetchResults(1: FetchRequest request)
}

#pragma once

#include <thrift/protocol/TProtocol.h>

#include <memory>

#include "connectors/hive/socket.h"

namespace wharf::hive {

/// Connects and, where the transport has a step for it, logs in. The arguments must outlive the
/// result.
std::shared_ptr<apache::thrift::protocol::TProtocol> Connect(const Address& address,
                                                             Patience& patience);

}  // namespace wharf::hive

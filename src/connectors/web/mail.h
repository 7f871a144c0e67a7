#pragma once

#include <string>

namespace wharf::web {

struct MailServer {
  /// `smtp://host:port` or `smtps://host:port`.
  std::string url;
  /// With a user, the connection must be encrypted.
  std::string user;
  std::string password;
  /// A PEM file, or empty for the system's.
  std::string authorities;
};

struct Mail {
  std::string from;
  std::string to;
  /// Any text, as is the body.
  std::string subject;
  std::string body;
};

/// Whether it is one plain address, which no header or command could take for more.
bool IsMailAddress(std::string_view text);

/// Throws `Code::kUnavailable` unless the server has taken it.
void SendMail(const MailServer& server, const Mail& mail);

}  // namespace wharf::web

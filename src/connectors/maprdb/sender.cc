#include "connectors/maprdb/sender.h"

#include <nlohmann/json.hpp>

#include <cstring>

#include "connectors/maprdb/documents.h"

namespace wharf::maprdb {
namespace {

constexpr uint64_t kRequestDocuments = 5000;
constexpr size_t kRequestBytes = 4 * kMiB;

}  // namespace

Sender::Sender(Gateway& gateway, const File& spool, size_t memory, bool verifies)
    : gateway_(gateway), spool_(spool), steps_(memory) {
  if (verifies) sent_.emplace(memory);
}

void Sender::Add(int64_t rank, std::string_view id, const Event& event) {
  ++total_;
  steps_.Add(rank, body_.assign(reinterpret_cast<const char*>(&event), sizeof event).append(id));
}

void Sender::Send() {
  body_.clear();
  steps_.Drain([&](std::string_view line) {
    Event event;
    std::memcpy(static_cast<void*>(&event), line.data(), sizeof event);
    const std::string_view id = line.substr(sizeof event);
    if (!event.deletes) return Put(id, event);
    gateway_.Delete(id);
    ++acknowledged_;
    if (sent_) sent_->Add(id, {.deletes = true});
  });
  Flush();
}

void Sender::Put(std::string_view id, const Event& event) {
  if (held_ == kRequestDocuments || body_.size() + event.size > kRequestBytes) Flush();
  body_ += held_++ == 0 ? '[' : ',';
  const size_t start = body_.size();
  body_.resize(start + event.size);
  spool_.ReadAt(event.offset, std::span(body_).subspan(start));
  if (sent_)
    sent_->Add(
        id, {.offset = HashDocument(nlohmann::json::parse(std::string_view(body_).substr(start)))});
}

void Sender::Flush() {
  if (held_ == 0) return;
  try {
    gateway_.Put(body_ += ']');
  } catch (const Error& error) {
    is_refused_ = error.code() == Code::kDatabase;
    throw;
  }
  acknowledged_ += std::exchange(held_, 0);
  body_.clear();
}

void Sender::Verify() {
  if (!sent_) return;
  gateway_.Scan(false, [&](const nlohmann::json& document) {
    sent_->Add(IdOf(document), {.kind = Event::Kind::kStored, .offset = HashDocument(document)});
  });
  std::optional<uint64_t> stored;
  uint64_t differing = 0;
  sent_->Drain([&](std::string_view /*id*/, const Event& event, bool is_last) {
    if (event.kind == Event::Kind::kStored) {
      stored = event.offset;
    } else if (event.deletes ? stored.has_value() : stored != event.offset) {
      ++differing;
    }
    if (is_last) stored.reset();
  });
  if (differing > 0)
    throw Error(Code::kMismatch, "--verify: the table differs from {} sent",
                Counted(differing, "row"));
}

}  // namespace wharf::maprdb

#include "jobs/places.h"

#include "base/secrets.h"
#include "base/strings.h"
#include "connectors/files/location.h"
#include "connectors/web/mail.h"
#include "jobs/definition.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;
using Role = PlaceField::Role;

constexpr std::string_view kSheetPrefix = "sheet:";

void AddPlaces(Json& fields, const std::string& sheet, std::vector<PlaceField>& places) {
  const auto add = [&](const std::string& name, Role role) {
    if (!MemberOf(fields, name).is_null())
      places.push_back({role, name, &fields[name], &fields, sheet});
  };
  add("source", Role::kSource);
  add("link", Role::kLink);
  add("connection", Role::kConnection);
  add("upload", Role::kData);
  add("import", Role::kData);
  if (OriginField(fields) == "sheet") add("sheet", Role::kData);
  for (const char* name : {"target", "location", "staging"}) add(name, Role::kTarget);
  for (const char* name : {"password-file", "source-password-file", "rejects", "state"})
    add(name, Role::kLocalFile);
}

Json ReferenceTo(const Object& object, const std::string& rest) {
  return {{"id", object.id}, {"rest", rest}};
}

std::optional<Object> Visible(std::optional<Object> object, const Caller& caller) {
  return object && caller.May(Right::kView, object->path) ? std::move(object) : std::nullopt;
}

Json ConnectionPlace(Catalog& catalog, const Caller& caller, const std::string& text) {
  const size_t slash = std::min(text.find('/'), text.size());
  const std::string name = text.substr(0, slash);
  if (const std::optional<Object> found = Visible(FindConnection(catalog, name), caller))
    return ReferenceTo(*found, text.substr(slash));
  throw Error(Code::kNotFound, "there is no connection {}", Quoted(MaskSecrets(name)))
      .Hint("wharf connection list shows those that are saved");
}

Json DataPlace(Catalog& catalog, const Caller& caller, const std::string& text) {
  const std::string path = NormalPath(text);
  const std::optional<Object> whole = Visible(FindObjectAt(catalog, path), caller);
  if (whole && whole->kind == ObjectKind::kWorkbook)
    throw Error(Code::kUsage, "{} is a workbook", path)
        .Hint(fmt::format("name one of its kept sheets, as in {}/NAME", path));
  if (whole && (whole->HasResults() || whole->kind == ObjectKind::kLink))
    return ReferenceTo(*whole, "");
  const std::optional<Object> workbook = Visible(FindObjectAt(catalog, ParentOf(path)), caller);
  if (workbook && workbook->kind == ObjectKind::kWorkbook)
    return ReferenceTo(*workbook, path.substr(path.rfind('/') + 1));
  throw Error(Code::kNotFound, "there is no sheet, upload, import or link at {}", path);
}

std::string ShownPlace(const PlaceField& place, const Referent& to) {
  if (to.object.kind == ObjectKind::kConnection)
    return (place.role == Role::kConnection ? "" : "@") + to.object.name() + to.rest;
  const bool is_bare = place.role == Role::kData ||
                       (place.role == Role::kLink && to.object.kind == ObjectKind::kLink);
  return fmt::format("{}{}{}{}", is_bare ? "" : kSheetPrefix, to.object.path,
                     to.rest.empty() ? "" : "/", to.rest);
}

}  // namespace

std::vector<PlaceField> PlacesOf(ObjectKind kind, Json& definition) {
  std::vector<PlaceField> places;
  AddPlaces(definition, "", places);
  if (kind == ObjectKind::kWorkbook && definition.contains("sheets")) {
    for (const auto& sheet : definition["sheets"].items())
      AddPlaces(sheet.value(), sheet.key(), places);
  }
  if (!definition.contains("notify")) return places;
  for (Json& recipients : definition["notify"]) {
    if (recipients.is_string()) recipients = Json::array({recipients});
    for (Json& recipient : recipients)
      places.push_back({Role::kRecipient, "notify", &recipient, &definition});
  }
  return places;
}

std::optional<Referent> ReferenceIn(Catalog& catalog, const Json& place) {
  if (!place.is_object()) return std::nullopt;
  return Referent{LoadObject(catalog, place["id"]), place["rest"]};
}

bool IsLocalPath(const std::string& location) {
  return !location.contains("://") && !LowerAscii(location).starts_with("odbc:") &&
         !location.starts_with("${");
}

std::string Anchored(const std::string& location, const fs::path& base) {
  const auto absolute = [&](const std::string& path) {
    return (base / path).lexically_normal().string();
  };
  constexpr std::string_view kFileScheme = "file://";
  const std::string text = ReplacePlaceholders(
      location.starts_with(kFileScheme) ? PercentDecode(location.substr(kFileScheme.size()))
                                        : location,
      [&](std::string_view kind, const std::string& name) {
        return fmt::format("${{{}:{}}}", kind, kind == "file" ? absolute(name) : name);
      });
  return IsLocalPath(text) ? absolute(text) : text;
}

Json StoredPlace(Catalog& catalog, const Caller& caller, Role role, const std::string& text,
                 const fs::path& base) {
  if (role == Role::kConnection)
    return ConnectionPlace(catalog, caller, text.substr(text.starts_with('@') ? 1 : 0));
  if (role != Role::kLocalFile && text.starts_with('@'))
    return ConnectionPlace(catalog, caller, text.substr(1));
  if (role == Role::kRecipient && web::IsMailAddress(text)) return text;
  if (text.starts_with(kSheetPrefix) && role == Role::kTarget)
    throw Error(Code::kUsage, "a sheet cannot be a target");
  if (text.starts_with(kSheetPrefix) && role != Role::kLocalFile)
    return DataPlace(catalog, caller, text.substr(kSheetPrefix.size()));
  if (role == Role::kData) return DataPlace(catalog, caller, text);
  if (text == "-") throw Error(Code::kUsage, "what is saved has no standard input or output");
  const std::optional<Object> link =
      role == Role::kLink ? Visible(FindObjectAt(catalog, text), caller) : std::nullopt;
  return link && link->kind == ObjectKind::kLink ? ReferenceTo(*link, "")
                                                 : Json(Anchored(text, base));
}

Json ShownDefinition(Catalog& catalog, const Object& object) {
  Json definition = object.definition;
  if (object.kind == ObjectKind::kUpload)
    definition["file"] = fs::path(TextOf(definition, "file")).filename();
  for (const PlaceField& place : PlacesOf(object.kind, definition)) {
    // The job of a command outlasts its connections.
    if (place.value->is_object() && !FindObject(catalog, (*place.value)["id"])) *place.value = "@";
    if (const std::optional<Referent> to = ReferenceIn(catalog, *place.value))
      *place.value = ShownPlace(place, *to);
  }
  return definition;
}

}  // namespace wharf

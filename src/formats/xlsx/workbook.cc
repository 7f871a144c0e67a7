#include "formats/xlsx/workbook.h"

#include <expat.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/strings.h"
#include "base/units.h"
#include "formats/compression/zip_reader.h"
#include "formats/xlsx/xml_cursor.h"

namespace wharf::xlsx {
namespace {

/// Far more than the most styles and names that a spreadsheet program allows.
constexpr size_t kLargestSmallPart = 64 * kMiB;

std::string_view LocalName(std::string_view name) { return name.substr(name.find(':') + 1); }

struct Element {
  std::string_view name;
  /// Names and values in turn.
  const char** attributes;

  std::string_view operator[](std::string_view attribute) const {
    for (const char** pair = attributes; *pair != nullptr; pair += 2) {
      if (LocalName(pair[0]) == attribute) return pair[1];
    }
    return "";
  }
};

/// Calls `visit` at the start of each element.
void ForEachElement(const UnpackedFile& content, const std::function<void(const Element&)>& visit) {
  const InputFile& part = content.stream();
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(
      XML_ParserCreate(nullptr), XML_ParserFree);
  if (parser == nullptr) throw std::bad_alloc();
  struct State {
    XML_Parser parser;
    const std::function<void(const Element&)>& visit;
    std::exception_ptr failure;
    int depth = 0;

    void Stop(std::exception_ptr error) {
      failure = std::move(error);
      XML_StopParser(parser, XML_FALSE);
    }
  } state = {parser.get(), visit};
  XML_SetUserData(parser.get(), &state);
  XML_SetElementHandler(
      parser.get(),
      [](void* data, const char* name, const char** attributes) {
        State& own = *static_cast<State*>(data);
        try {
          if (++own.depth > kMaxNesting) return own.Stop(nullptr);
          own.visit({LocalName(name), attributes});
        } catch (...) {
          own.Stop(std::current_exception());
        }
      },
      [](void* data, const char*) { --static_cast<State*>(data)->depth; });
  XML_SetStartDoctypeDeclHandler(parser.get(),
                                 [](void* data, const char*, const char*, const char*, int) {
                                   static_cast<State*>(data)->Stop(nullptr);
                                 });

  const std::shared_ptr<Input> input = part.open();
  Buffer block(256 * kKiB);
  for (size_t offset = 0, count = 1; count > 0; offset += count) {
    if (offset > kLargestSmallPart)
      throw Error(Code::kLimit, "is longer than the limit of 64 MiB").At({part.name});
    count = input->ReadAt(offset, {block.data(), block.capacity()});
    if (XML_Parse(parser.get(), block.data(), static_cast<int>(count),
                  static_cast<int>(count == 0)) == XML_STATUS_OK)
      continue;
    if (state.failure != nullptr) std::rethrow_exception(state.failure);
    const bool met_doctype =
        XML_GetErrorCode(parser.get()) == XML_ERROR_ABORTED && state.depth == 0;
    throw DamagedPart(met_doctype ? kDeclaresEntities : kBrokenXml, part.name);
  }
}

/// The parts of a workbook, and how they refer to each other.
class Package {
 public:
  struct Link {
    std::string kind;  ///< Such as "worksheet".
    std::string path;
  };

  explicit Package(const InputFile& file) : name_(file.name) {
    for (const ZipMember& member : ListZip(file))
      parts_.emplace(Normal(member.path), member.content);
  }

  const UnpackedFile& Part(const std::string& path) const {
    const auto part = parts_.find(path);
    if (part == parts_.end()) throw DamagedPart("it lacks " + Quoted(path), name_);
    return part->second;
  }
  bool Has(const std::string& path) const { return parts_.contains(path); }

  /// By their ids. Those of the package itself belong to the empty path.
  std::map<std::string, Link, std::less<>> LinksOf(const std::filesystem::path& path) const {
    std::map<std::string, Link, std::less<>> links;
    const auto folder = path.parent_path();
    ForEachElement(Part(folder / "_rels" / (path.filename() += ".rels")), [&](const Element& link) {
      const std::string_view type = link["Type"];
      links[std::string(link["Id"])] = {
          std::string(type.substr(type.rfind('/') + 1)),
          Normal(folder / ReplaceAll(PercentDecode(link["Target"]), "\\", "/"))};
    });
    return links;
  }

 private:
  static std::string Normal(const std::filesystem::path& path) {
    return LowerAscii(path.lexically_normal().relative_path().native());
  }

  std::string name_;
  std::map<std::string, UnpackedFile> parts_;
};

std::vector<Shown> ReadStyles(const UnpackedFile& part) {
  std::map<uint64_t, Shown> own_formats;
  std::vector<Shown> styles;
  // Named styles and conditional formats have elements of the same names.
  std::string section;
  ForEachElement(part, [&](const Element& element) {
    const std::string_view name = element.name;
    if (name == "numFmts" || name == "cellStyleXfs" || name == "cellXfs" || name == "dxfs")
      section = name;
    const uint64_t id = ParseCount(element["numFmtId"]).value_or(0);
    if (name == "numFmt" && section == "numFmts")
      own_formats[id] = ShownByFormat(element["formatCode"]);
    if (name == "xf" && section == "cellXfs")
      styles.push_back(own_formats.contains(id) ? own_formats[id] : ShownByBuiltInFormat(id));
  });
  return styles;
}

}  // namespace

Workbook Workbook::Open(const InputFile& file) {
  const std::shared_ptr<Input> held = file.open();
  const Package package(file);
  std::string main;
  for (const auto& [id, link] : package.LinksOf("")) {
    if (link.kind == "officeDocument") main = link.path;
  }
  if (main.ends_with(".bin")) {
    throw Error(Code::kInvalidData, "is a binary .xlsb workbook, which is not supported")
        .At({file.name})
        .Hint("save it as xlsx or CSV");
  }

  Workbook workbook;
  const auto links = package.LinksOf(main);
  ForEachElement(package.Part(main), [&](const Element& element) {
    if (element.name == "workbookPr")
      workbook.from_1904 |= element["date1904"] == "1" || element["date1904"] == "true";
    if (element.name != "sheet") return;
    const auto link = links.find(element["id"]);
    if (link == links.end())
      throw DamagedPart("it lacks the sheet " + Quoted(element["name"]), file.name);
    if (link->second.kind != "worksheet") return;
    workbook.sheets.push_back({std::string(element["name"]), element["state"].ends_with("idden"),
                               package.Part(link->second.path)});
  });
  if (workbook.sheets.empty())
    throw Error(Code::kInvalidData, "is an Office file without a worksheet").At({file.name});
  for (const auto& [id, link] : links) {
    if (link.kind == "styles") workbook.styles = ReadStyles(package.Part(link.path));
    if (link.kind == "sharedStrings" && package.Has(link.path))
      workbook.shared_strings = package.Part(link.path).stream();
  }
  return workbook;
}

const Sheet& Workbook::Choose(const std::string& wanted, const std::string& file) const {
  const auto found = std::ranges::find_if(sheets, [&](const Sheet& sheet) {
    // No two sheets differ only in case.
    return wanted.empty() ? !sheet.is_hidden : FoldCase(sheet.name) == FoldCase(wanted);
  });
  if (found != sheets.end()) return *found;
  const uint64_t number = wanted.empty() ? 1 : ParseCount(wanted).value_or(0);
  if (number >= 1 && number <= sheets.size()) return sheets[number - 1];
  throw Error(Code::kNotFound, "has no sheet {}", Quoted(wanted))
      .At({file})
      .Hint("it has " + NamesBut(nullptr));
}

std::string Workbook::NamesBut(const Sheet* left_out) const {
  std::vector<std::string> names;
  for (const Sheet& sheet : sheets) {
    if (&sheet != left_out) names.push_back(sheet.name);
  }
  return QuotedList(names);
}

}  // namespace wharf::xlsx

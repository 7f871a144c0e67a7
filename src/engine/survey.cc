#include "engine/survey.h"

#include <algorithm>

#include "base/strings.h"
#include "base/units.h"
#include "engine/logbook.h"
#include "types/names.h"

namespace wharf {
namespace {

using Goal = TextColumnRules::Goal;

void SetGoal(const MappedColumn& column, const FieldType& text, TextColumnRules& rules) {
  if (column.role == MappedColumn::Role::kDeleteFlag) return;
  // Only its values show how many dimensions an array has.
  const bool fills_array =
      text.notation != Notation::kPlain && column.existing && column.existing->element != nullptr;
  const FieldType* known = column.declared                   ? &*column.declared
                           : column.existing && !fills_array ? &column.existing->type
                                                             : nullptr;
  if (known == nullptr || known->kind == Kind::kNull) {
    rules.goal = Goal::kType;
  } else {
    rules = rules.For(*known);
    rules.wants_digits =
        !column.existing && known->kind == Kind::kBigDecimal && known->precision == 0;
  }
}

void SetDatePatterns(const Source& source, const Mapping& mapping, const ExportRequest& request,
                     std::vector<TextColumnRules>& rules) {
  const NameIndex source_names(source.schema());
  const NameIndex new_names(mapping.columns);
  std::shared_ptr<const DatePattern> for_all;
  for (const std::string& setting : request.date_patterns) {
    const size_t equals = setting.rfind('=');
    const auto pattern = std::make_shared<const DatePattern>(setting.substr(equals + 1));
    if (equals == std::string::npos) {
      if (for_all != nullptr)
        throw Error(Code::kUsage, "only one --input-date-pattern can be without a column");
      for_all = pattern;
      continue;
    }
    const std::string name = setting.substr(0, equals);
    if (const auto index = source_names.Find(name)) {
      rules[*index].date_pattern = pattern;
    } else if (const auto renamed = new_names.Find(name)) {
      rules[mapping.columns[*renamed].source_index].date_pattern = pattern;
    } else {
      throw Error(Code::kNotFound,
                  "--input-date-pattern names the column {}, which the source does not have",
                  Quoted(name));
    }
  }
  for (TextColumnRules& column : rules) {
    if (column.date_pattern == nullptr) column.date_pattern = for_all;
  }
}

}  // namespace

Survey::Survey(const Source& source, const Mapping& mapping, const ExportRequest& request)
    : source_(source) {
  const char thousands = request.thousands.value_or(0);
  const char implied_mark = thousands == ',' ? '.' : thousands == '.' ? ',' : '\0';
  rules_.resize(source.schema().size(),
                {.decimal_mark = request.decimal_mark.value_or(implied_mark),
                 .thousands = thousands,
                 .currencies = request.currencies.empty()
                                   ? nullptr
                                   : std::make_shared<const Currencies>(request.currencies)});
  for (const MappedColumn& column : mapping.columns) {
    const FieldType& type = source.schema()[column.source_index].type;
    if (type.kind == Kind::kUntyped) SetGoal(column, type, rules_[column.source_index]);
  }
  SetDatePatterns(source, mapping, request, rules_);
  profiles_.resize(rules_.size());
  inferred_ = Infer(profiles_, rules_);
  complete_ =
      std::ranges::all_of(rules_, [](const auto& rules) { return rules.goal == Goal::kNothing; });
}

Survey::Survey(const Source& source, std::vector<TextColumnRules> rules)
    : source_(source), rules_(std::move(rules)), profiles_(rules_.size()) {}

ScanOptions Survey::ScanFor(const Resources& resources) const {
  ScanOptions options = {.batch_bytes = resources.batch_bytes};
  for (const TextColumnRules& rules : rules_)
    options.wanted.push_back(rules.goal != Goal::kNothing);
  return options;
}

std::vector<TextProfile> Survey::Profile(const Batch& batch, size_t threads) const {
  std::vector<TextProfile> profiles(rules_.size());
  ForEachInParallel(profiles.size(), threads,
                    [&](size_t i) { profiles[i].Add(batch, i, rules_[i]); });
  return profiles;
}

void Survey::ProfileFirstBatch(const Resources& resources) {
  constexpr size_t kBytesForOneThread = 256 * kKiB;
  FindOut(source_.logbook(), profiles_, [&] {
    const std::unique_ptr<Scan> scan = source_.OpenScan(ScanFor(resources));
    const std::unique_ptr<SourceSplit> split = scan->NextSplit();
    if (const std::optional<Batch> batch = split == nullptr ? std::nullopt : split->NextBatch())
      profiles_ = Profile(*batch, batch->source_bytes < kBytesForOneThread ? 1 : resources.threads);
  });
  inferred_ = Infer(profiles_, rules_);
}

void Survey::ProfileAll(const Resources& resources, Progress& progress) {
  FindOut(source_.logbook(), profiles_, [&] {
    progress.StartPass(Progress::Phase::kSurveying);
    profiles_.assign(rules_.size(), {});
    RunPipeline(*source_.OpenScan(ScanFor(resources)), resources, [&](const Batch& batch) {
      return Delivery{
          rules_.size() * sizeof(TextProfile),
          [&, profiles = Profile(batch, 1), rows = batch.rows, bytes = batch.source_bytes] {
            for (size_t i = 0; i < profiles.size(); ++i) profiles_[i].Merge(profiles[i]);
            progress.Advance(rows, bytes);
          }};
    });
  });
  inferred_ = Infer(profiles_, rules_);
}

void Survey::ReadSample(const Resources& resources, Progress& progress) {
  if (complete_) return;
  ProfileFirstBatch(resources);
  if (IsAmbiguous()) ReadAll(resources, progress);
}

void Survey::ReadAll(const Resources& resources, Progress& progress) {
  if (complete_) return;
  ProfileAll(resources, progress);
  complete_ = true;
  for (size_t i = 0; i < inferred_.size(); ++i) {
    if (!inferred_[i].type.IsNested()) RefuseAmbiguity(i);
  }
}

/// Between commas and in JSON, other columns say too little to make a point group thousands.
bool Survey::AssumesPoint(size_t source_index) const {
  const FieldType& text = source_.schema()[source_index].type;
  const TextProfile& profile = profiles_[source_index];
  return text.notation == Notation::kPlain && !text.is_between_commas &&
         rules_[source_index].decimal_mark == 0 && profile.Saw(TextProfile::kNumber) &&
         !profile.Saw(TextProfile::kOnlyPoint | TextProfile::kText) &&
         inferred_[source_index].spelling.numbers.decimal_mark == '.';
}

void Survey::WeighTheRest(const Source& whole, const Resources& resources, Progress& progress) {
  std::vector<size_t> doubtful;
  std::vector<TextColumnRules> rules = rules_;
  bool has_rest = &whole != &source_;
  for (size_t i = 0; i < rules.size(); ++i) {
    if (AssumesPoint(i)) doubtful.push_back(i);
    if (rules[i].goal != Goal::kNothing || whole.schema()[i].type.kind != Kind::kUntyped) continue;
    rules[i].goal = Goal::kType;
    has_rest = true;
  }
  if (!has_rest || doubtful.empty()) return;

  Survey rest(whole, std::move(rules));
  const bool is_at_stake = std::ranges::any_of(
      doubtful, [&](size_t i) { return profiles_[i].Saw(TextProfile::kEitherPoint); });
  is_at_stake ? rest.ProfileAll(resources, progress) : rest.ProfileFirstBatch(resources);
  std::erase_if(doubtful,
                [&](size_t i) { return rest.Of(i).spelling.numbers.decimal_mark == '.'; });
  for (const size_t i : doubtful) {
    if (profiles_[i].Saw(TextProfile::kEitherPoint)) rest.RefuseAmbiguity(i);
    rules_[i].decimal_mark = ',';
  }
  if (doubtful.empty()) return;
  std::exchange(complete_, false) ? ReadAll(resources, progress) : ReadSample(resources, progress);
}

bool Survey::Confirms(const Batch& batch, const std::vector<bool>& failed,
                      bool keeps_digits) const {
  if (complete_) return true;
  std::vector<TextProfile> profiles;
  for (size_t i = 0; i < rules_.size(); ++i) {
    if (rules_[i].goal != Goal::kType && !rules_[i].wants_digits && !failed[i]) continue;
    if (profiles.empty()) profiles = profiles_;
    profiles[i].Add(batch, i, rules_[i]);
  }
  if (profiles.empty()) return true;
  std::vector<Inferred> found = Infer(profiles, rules_);
  for (size_t i = 0; i < found.size() && !keeps_digits; ++i)
    found[i].is_plain_float = inferred_[i].is_plain_float;
  return found == inferred_;
}

bool Survey::IsAmbiguous() const { return std::ranges::any_of(inferred_, &Inferred::IsAmbiguous); }

void Survey::RefuseAmbiguity(size_t source_index) const {
  const Inferred& column = inferred_[source_index];
  Place place = column.ambiguous;
  place.column.insert(0, source_.schema()[source_index].name);
  if (column.ambiguous_numbers) {
    throw Error(Code::kAmbiguous,
                "the mark in it could be a decimal mark or group thousands, and nothing in the "
                "file settles which")
        .At(std::move(place))
        .Hint("pass --decimal-mark . or --decimal-mark ,");
  }
  if (column.ambiguous_dates) {
    throw Error(
        Code::kAmbiguous,
        "either the day or the month could come first, and nothing in the file settles which")
        .At(std::move(place))
        .Hint("pass --input-date-pattern dd/MM/yyyy or --input-date-pattern MM/dd/yyyy");
  }
}

}  // namespace wharf

#include "oncoloom/loa/cohort.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "loa/ancestry.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/join.hpp"

namespace oncoloom::loa {
namespace {

constexpr double plink_missing = -9;
constexpr std::size_t max_named_strata = 200;

/// The value that marks a control; a case is one more.
double control_code(const Sheet& phenotypes, Index col, Coding coding) {
  const Sheet::Column& column = phenotypes.columns[col];
  for (Index row = 0; row < column.text.size(); ++row) {
    const double value = column.numbers[row];
    if (column.text[row].empty() || value == plink_missing || value == 0 || value == 1 ||
        (value == 2 && coding != Coding::zero_one)) {
      continue;
    }
    throw InputError(fmt::format("{}: expected a code for case or control, found \"{}\"",
                                 phenotypes.locate(row, col), column.text[row]),
                     "code controls and cases as 0 and 1, or as 1 and 2, and missing as NA or -9");
  }
  if (coding != Coding::automatic) return coding == Coding::zero_one ? 0 : 1;
  const auto zero = std::ranges::find(column.numbers, 0.0);
  if (!std::ranges::contains(column.numbers, 2.0)) return 0;
  if (zero == column.numbers.end()) return 1;
  throw InputError(fmt::format("{}: found 0 in a column that also has 2",
                               phenotypes.locate(static_cast<Index>(zero - column.numbers.begin()), col)),
                   "if 0 means missing, as in PLINK, give --coding 1/2");
}

bool is_kept(const Cohort& cohort, Index sample) { return cohort.kept.empty() || cohort.kept[sample]; }

/// Everyone with a status, and a stratum if those are named. Returns their rows of the phenotypes.
Indices add_phenotyped(const Cohort& cohort, const Trait& trait, Participants& people, Monitor& monitor) {
  const Sheet& phenotypes = *cohort.phenotypes;
  const Index col = phenotypes.column(trait.column);
  const Names* strata =
      trait.names_strata() ? &phenotypes.columns[phenotypes.column(trait.strata)].text : nullptr;
  const double control = control_code(phenotypes, col, trait.coding);
  const Join join = join_samples({&cohort.genotypes, &phenotypes}, monitor);
  Indices rows;
  Names incomplete;
  for (std::size_t i = 0; i < join.samples.size(); ++i) {
    if (!is_kept(cohort, join.rows[0][i])) continue;
    const Index row = join.rows[1][i];
    const double value = phenotypes.columns[col].numbers[row];
    if ((value != control && value != control + 1) || (strata != nullptr && (*strata)[row].empty())) {
      incomplete.push_back(join.samples[i]);
      continue;
    }
    people.columns.push_back(join.rows[0][i]);
    people.is_case.push_back(value != control);
    rows.push_back(row);
  }
  monitor.dropped(
      strata != nullptr ? "samples without a phenotype or a stratum" : "samples without a phenotype",
      incomplete);
  const auto cases = static_cast<std::size_t>(std::count(people.is_case.begin(), people.is_case.end(), true));
  const std::string counts = fmt::format("{} cases (coded {}) and {} controls (coded {})", cases, control + 1,
                                         rows.size() - cases, control);
  if (cases < 2 || rows.size() - cases < 2) {
    throw InputError(fmt::format("{}: {} has {}; at least two of each are needed", phenotypes.source,
                                 trait.column, counts));
  }
  monitor.note(fmt::format("{}: {}", trait.column, counts));
  return rows;
}

void add_named_strata(const Sheet& phenotypes, const std::string& name, const Indices& rows,
                      Participants& people) {
  const Index col = phenotypes.column(name);
  const Names levels = distinct(phenotypes.levels(col, rows));
  if (levels.size() > std::min(max_named_strata, rows.size() / 4 + 1)) {
    throw InputError(
        fmt::format("{}: {} has {} values among {} samples: {}", phenotypes.source, name, levels.size(),
                    rows.size(), preview(levels)),
        fmt::format("strata are groups: at most {}, of four samples each on average", max_named_strata));
  }
  people.strata = NameIndex(levels).find(pick(phenotypes.columns[col].text, rows));
  people.stratum_names = levels;
  std::vector<int> classes(levels.size());
  for (std::size_t i = 0; i < rows.size(); ++i) classes[people.strata[i]] |= people.is_case[i] ? 1 : 2;
  if (std::ranges::count(classes, 3) == 0) {
    throw InputError(fmt::format("{}: no value of {} has both cases and controls", phenotypes.source, name),
                     "cases are only compared with the controls of their own stratum");
  }
}

}  // namespace

void check_trait(const Sheet& phenotypes, const Trait& trait) {
  control_code(phenotypes, phenotypes.column(trait.column), trait.coding);
  if (trait.names_strata()) static_cast<void>(phenotypes.column(trait.strata));
}

Participants enrol(const Cohort& cohort, const Trait& trait, run::Scheduler& scheduler) {
  Participants people{.stratum_names = {"all"}};
  if (cohort.phenotypes == nullptr) {
    people.columns = order_by_name(cohort.genotypes.samples);
    std::erase_if(people.columns, [&](Index sample) { return !is_kept(cohort, sample); });
    people.is_case.resize(people.columns.size());
  } else if (const Indices rows = add_phenotyped(cohort, trait, people, scheduler.monitor());
             trait.names_strata()) {
    add_named_strata(*cohort.phenotypes, trait.strata, rows, people);
  } else if (trait.strata == "auto") {
    people.strata = infer_strata(cohort.genotypes, people.columns, scheduler);
    people.stratum_names = numbered_names("group", std::ranges::max(people.strata) + 1);
  }
  people.strata.resize(people.columns.size());
  return people;
}

}  // namespace oncoloom::loa

#include "loa/participants.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/loa/ancestry.hpp"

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
  if (std::ranges::find(column.numbers, 2.0) == column.numbers.end()) return 0;
  if (zero == column.numbers.end()) return 1;
  throw InputError(fmt::format("{}: found 0 in a column that also has 2",
                               phenotypes.locate(static_cast<Index>(zero - column.numbers.begin()), col)),
                   "if 0 means missing, as in PLINK, give --coding 1/2");
}

}  // namespace

Participants enrol(const io::Genotypes& genotypes, const Sheet& phenotypes, const Options& options,
                   run::Scheduler& scheduler, Names& strata) {
  Monitor& monitor = scheduler.monitor();
  const Index col = phenotypes.column(options.column);
  const bool named_strata = options.strata != "auto" && options.strata != "none";
  const Names* given = named_strata ? &phenotypes.columns[phenotypes.column(options.strata)].text : nullptr;
  const double control = control_code(phenotypes, col, options.coding);
  const Join join = join_samples({&genotypes, &phenotypes}, monitor);

  if (named_strata) static_cast<void>(phenotypes.levels(phenotypes.column(options.strata), join.rows[1]));

  Participants participants;
  Names labels;
  Names incomplete;
  for (std::size_t i = 0; i < join.samples.size(); ++i) {
    const Index row = join.rows[1][i];
    const double value = phenotypes.columns[col].numbers[row];
    if ((value != control && value != control + 1) || (given != nullptr && (*given)[row].empty())) {
      incomplete.push_back(join.samples[i]);
      continue;
    }
    participants.columns.push_back(join.rows[0][i]);
    participants.is_case.push_back(value != control);
    labels.push_back(given != nullptr ? (*given)[row] : "all");
  }
  monitor.dropped(named_strata ? "samples without a phenotype or a stratum" : "samples without a phenotype",
                  incomplete);
  const auto cases =
      static_cast<std::size_t>(std::count(participants.is_case.begin(), participants.is_case.end(), true));
  const std::string counts = fmt::format("{} cases (coded {}) and {} controls (coded {})", cases, control + 1,
                                         labels.size() - cases, control);
  if (cases < 2 || labels.size() - cases < 2) {
    throw InputError(
        fmt::format("{}: {} has {}; both halves need both", phenotypes.source, options.column, counts));
  }
  monitor.note(fmt::format("{}: {}", options.column, counts));

  if (options.strata == "auto") {
    const Indices groups = infer_strata(genotypes, participants.columns, scheduler.random("strata"), monitor);
    labels = pick(numbered_names("group", std::ranges::max(groups) + 1), groups);
  }
  strata = distinct(labels);
  if (strata.size() > std::min(max_named_strata, labels.size() / 4 + 1)) {
    throw InputError(
        fmt::format("{}: {} has {} values among {} samples: {}", phenotypes.source, options.strata,
                    strata.size(), labels.size(), preview(strata)),
        fmt::format("strata are groups: at most {}, of four samples each on average", max_named_strata));
  }
  participants.strata = group_numbers(labels);
  return participants;
}

}  // namespace oncoloom::loa

#include <cmath>

#include "oncoloom/cohort/matrix.hpp"
#include "oncoloom/cohort/survival.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cohort {
namespace {

/// A gene that was not tested could be the altered one, so without a 1 it leaves the answer unknown.
double any_altered(const std::vector<double>& values) {
  if (std::ranges::count(values, 1.0) > 0) return 1;
  return present(values).size() == values.size() ? 0 : not_available;
}

}  // namespace

Table<double> score_sets(const Table<double>& table, const std::vector<GeneSet>& sets, Monitor& monitor) {
  const bool binary = is_binary(table.values.flat());
  Monitor silent;
  const Table<double> genes = binary ? table : transform(table, {.normalise = Normalise::z_score}, silent);
  const SetMembers members = match_sets(genes.features, sets, table.source, monitor);
  Table<double> scores{{table.source, table.samples, members.names},
                       Matrix<double>(table.samples.size(), members.names.size())};
  for (std::size_t i = 0; i < table.samples.size(); ++i) {
    const std::vector<double> row(genes.values.row(i).begin(), genes.values.row(i).end());
    for (std::size_t s = 0; s < members.names.size(); ++s) {
      const std::vector<double> values = pick(row, members.positions[s]);
      scores.values(i, s) = binary ? any_altered(values) : stats::mean(present(values));
    }
  }
  monitor.note(binary ? "a set is 1 where any of its genes is"
                      : "a set's value is the mean z-score of its genes");
  return scores;
}

}  // namespace oncoloom::cohort

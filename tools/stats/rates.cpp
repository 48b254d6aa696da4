#include "commands.hpp"

namespace oncoloom::cohort {
namespace {

/// Passes on progress alone, since the listed features' analysis has already said how the samples matched.
class Quiet : public Stage {
 public:
  explicit Quiet(Monitor& whole) : Stage(whole, 0, 1) {}
  void log(Level /*level*/, std::string_view /*message*/) override {}
  void dropped(std::string_view /*what*/, std::span<const std::string> /*names*/) override {}
};

double share(const Names& passed, const Passes& all) {
  return all.tested == 0 ? not_available
                         : static_cast<double>(passed.size()) / static_cast<double>(all.tested);
}

void report_on(const std::vector<Rate>& rows, cli::Context& context) {
  const auto& [group, listed, unlisted, p] = rows.back();
  std::string sentence = fmt::format(
      "{} of the {} listed features that could be tested have p ≤ 0.05{}, and {} have q < 0.05.",
      listed.nominal.size(), listed.tested, rows.size() > 1 ? " somewhere" : "", listed.significant.size());
  if (unlisted.tested > 0) {
    sentence += fmt::format(" So do {:.0f}% and {:.0f}% of {} unlisted ones.",
                            100 * share(unlisted.nominal, unlisted),
                            100 * share(unlisted.significant, unlisted), unlisted.tested);
  }
  context.finding(sentence);
  if (unlisted.tested == 0) return;
  context.figure(
      "rates", "The share of features with q < 0.05, where it is highest among the listed ones.", [&] {
        const auto shares =
            cli::each(rows, [](const Rate& row) { return share(row.listed.significant, row.listed); });
        report::Bars bars{"Share with q < 0.05"};
        for (const Index i : largest(shares, 8)) {
          bars.names.insert(bars.names.end(), {rows[i].group + ", listed", "unlisted"});
          bars.values.insert(bars.values.end(),
                             {shares[i], share(rows[i].unlisted.significant, rows[i].unlisted)});
        }
        return svg(bars);
      });
}

}  // namespace

void keep_rates(cli::Context& context, const std::string& main_table,
                const std::function<GroupTests(Monitor&)>& listed,
                const std::function<GroupTests(Monitor&)>& unlisted) {
  std::vector<Rate> rows;
  context.keep("rates.tsv", [&](io::TsvWriter& out) {
    Quiet quiet(context.monitor());
    rows = rates(listed(quiet), unlisted(quiet));
    out.row("group", "tested", "nominal", "significant", "nominal_rate", "significant_rate",
            "unlisted_tested", "unlisted_nominal_rate", "unlisted_significant_rate", "p", "nominal_features",
            "significant_features");
    const auto names = [](const Names& features) {
      return features.empty() ? "NA" : cli::joined(features, ",");
    };
    for (const auto& [group, own, others, p] : rows) {
      out.row(group, own.tested, own.nominal.size(), own.significant.size(), share(own.nominal, own),
              share(own.significant, own), others.tested, share(others.nominal, others),
              share(others.significant, others), p, names(own.nominal), names(own.significant));
    }
  });
  if (rows.empty()) return;
  context.show("rates.tsv", "The listed features beside the others");
  context.show(main_table, "The tests");
  report_on(rows, context);
}

}  // namespace oncoloom::cohort

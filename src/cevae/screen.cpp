#include "cevae/screen.hpp"

namespace oncoloom::cevae {
namespace {

constexpr std::array<double Estimate::*, 7> stored_fields{
    &Estimate::difference, &Estimate::effect,        &Estimate::se, &Estimate::ci_low, &Estimate::ci_high,
    &Estimate::p,          &Estimate::mann_whitney_p};

}  // namespace

Effects refit(const Cohort& cohort, Index gene, const Outcomes& outcomes, const run::Scheduler& scheduler) {
  return doubly_robust(cohort.treatment(gene), cohort.adjustment(gene), outcomes,
                       scheduler.random("folds").derive(cohort.gene_name(gene)));
}

Archive screen(const Cohort& cohort, Index gene, const run::Scheduler& scheduler) {
  const auto [balance, by_outcome] = refit(cohort, gene, cohort.prepared_outcomes(), scheduler);
  const Indices treatment = cohort.treatment(gene);
  const Indices carriers = indices_where(treatment.size(), [&](Index i) { return treatment[i] != 0; });
  Matrix<double> estimates(by_outcome.size(), stored_fields.size());
  for (std::size_t k = 0; k < by_outcome.size(); ++k) {
    const Estimate one{by_outcome[k], nullptr, stats::mann_whitney(cohort.ranks(k), carriers).p};
    for (std::size_t f = 0; f < stored_fields.size(); ++f) estimates(k, f) = one.*stored_fields[f];
  }
  Archive result;
  result.arrays["estimates"] = std::move(estimates);
  result.arrays["balance"] = as_row<double>(
      {balance.clipped, balance.overlap, balance.effective[0], balance.effective[1], balance.freedom});
  result.set_number("carriers", static_cast<double>(balance.carriers));
  result.set_number("support", static_cast<double>(balance.support));
  return result;
}

Contrast contrast_in(const Archive& screened, std::string gene) {
  const auto numbers = screened.array<double>("balance", 1, 5).flat();
  const Index support = screened.count("support");
  if (support > static_cast<Index>(Support::poor_overlap)) screened.reject("support");
  return {{.carriers = screened.count("carriers"),
           .support = static_cast<Support>(support),
           .clipped = numbers[0],
           .overlap = numbers[1],
           .effective = {numbers[2], numbers[3]},
           .freedom = numbers[4]},
          std::move(gene)};
}

Estimate estimate_in(const Archive& screened, const Cohort& cohort, std::size_t outcome) {
  const auto row =
      screened.array<double>("estimates", cohort.outcome_names().size(), stored_fields.size()).row(outcome);
  Estimate one;
  for (std::size_t f = 0; f < stored_fields.size(); ++f) one.*stored_fields[f] = row[f];
  return one;
}

}  // namespace oncoloom::cevae

#include "oncoloom/loa/score.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "loa/halves.hpp"
#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/stats/inference.hpp"

namespace oncoloom::loa {
namespace {

Indices distinct_members(const Model& model, std::span<const Model::Saved> modules) {
  Indices all;
  for (const auto& module : modules) std::ranges::copy(module.in(model.members), std::back_inserter(all));
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

/// Where a variant of the model is in the cohort.
struct Match {
  Index variant = absent;
  bool swapped = false;  ///< The counted allele is its REF there.
};

Match match_alleles(const io::Variant& wanted, const io::Variants& variants, const Indices& candidates) {
  Match match;
  for (const Index v : candidates) {
    const io::Variant other = variants[v];
    if (wanted.alt.empty() || other.alt.empty()) {
      // Only the same name says that the same allele is meant.
      if (wanted.id == other.id || (wanted.alt.empty() && candidates.size() == 1))
        return {v, wanted.ref == "-"};
    } else if (wanted.ref == other.ref && wanted.alt == other.alt) {
      return {v, false};
    } else if (wanted.ref == other.alt && wanted.alt == other.ref) {
      match = {v, true};
    }
  }
  return match;
}

std::vector<Match> match_variants(const Model& model, const Indices& used, const io::Variants& variants,
                                  Matching matching) {
  const bool by_id = matching == Matching::id || variants[0].chromosome.empty() ||
                     std::ranges::any_of(used, [&](Index v) { return model.variants[v].chromosome.empty(); });
  Names ids;
  for (const Index v : by_id ? used : Indices()) {
    const io::Variant variant = model.variants[v];
    ids.emplace_back(variant.alias.empty() ? variant.id : variant.alias.substr(0, variant.alias.find(';')));
  }
  const std::vector<Indices> named = variants.named(ids);
  std::vector<Match> matches(model.variants.size());
  for (std::size_t i = 0; i < used.size(); ++i) {
    const io::Variant wanted = model.variants[used[i]];
    matches[used[i]] = by_id
                           ? match_alleles(wanted, variants, named[i])
                           : match_alleles(wanted, variants, variants.at(wanted.chromosome, wanted.position));
  }
  return matches;
}

class Scorer {
 public:
  Scorer(const Model& model, const Cohort& cohort, bool keeps_active, std::vector<Match>& matches,
         Scores& scores)
      : model_(model),
        tests_(cohort.phenotypes != nullptr),
        matches_(matches),
        scores_(scores),
        all_(cells_of(scores.participants), layout_),
        reader_(cohort.genotypes, layout_) {
    if (!keeps_active) return;
    // Twice, as they are turned for writing.
    require_memory(
        static_cast<double>(model.modules.size()) * static_cast<double>(layout_.size()) / 4,
        fmt::format("the activation of {} modules in {} samples", model.modules.size(), all_.samples()),
        "score fewer with --max-q or --approaches, leave out --dir");
    active_ = BitMatrix(model.modules.size(), layout_.size());
  }

  /// Samples x modules, in the participants' order.
  [[nodiscard]] BitMatrix activations(std::size_t genotyped) {
    Indices places(genotyped, absent);
    for (Index place = 0; place < layout_.size(); ++place) {
      if (layout_[place] != absent) places[layout_[place]] = place;
    }
    const BitMatrix turned = compute::transposed(active_, all_indices(active_.rows()), active_.cols());
    active_ = {};
    return turned.select_rows(pick(places, scores_.participants.columns));
  }

  /// Scores modules that share no variant with any others, and unmatches the variants that prove unusable.
  void score_gene(std::size_t first, std::size_t count) {
    Indices used = distinct_members(model_, std::span(model_.modules).subspan(first, count));
    std::erase_if(used, [&](Index v) { return matches_[v].variant == absent; });
    Indices variants;
    std::vector<bool> swapped;
    for (const Index v : used) {
      variants.push_back(matches_[v].variant);
      swapped.push_back(matches_[v].swapped);
    }
    const Carriers read = reader_.read(variants, swapped);
    for (Index row = 0; row < used.size(); ++row) {
      if (read.poorly_called[row] || (swapped[row] && is_another_variant(used[row], read.bits.row(row)))) {
        matches_[used[row]] = {};
      }
    }
    for (std::size_t m = first; m < first + count; ++m) score_module(m, used, read.bits);
  }

 private:
  /// The alleles of an insertion are those of a deletion, swapped; so are A/T or C/G on the other strand.
  [[nodiscard]] bool is_another_variant(Index v, std::span<const Word> carriers) const {
    constexpr std::size_t min_samples = 30;
    const double here = compute::count_ones(carriers) / static_cast<double>(all_.samples());
    const double there = model_.carriers[v] / static_cast<double>(model_.training_samples);
    return all_.samples() >= min_samples && std::abs(here - there) > 0.5;
  }

  void score_module(std::size_t m, const Indices& used, const BitMatrix& carriers) {
    const Model::Saved& module = model_.modules[m];
    Indices rows;
    std::size_t second = 0;
    std::array<std::size_t, 2> load{};  // in training, for each block
    std::array<std::size_t, 2> found_load{};
    for (std::size_t i = 0; i < module.size; ++i) {
      const Index v = module.in(model_.members)[i];
      const std::size_t block = i < module.second ? 0 : 1;
      load[block] += model_.carriers[v];
      if (matches_[v].variant == absent) continue;
      found_load[block] += model_.carriers[v];
      second += 1 - block;
      rows.push_back(static_cast<Index>(std::ranges::lower_bound(used, v) - used.begin()));
    }
    Replication& result = scores_.modules[m];
    result.found = static_cast<Index>(rows.size());
    result.scored = 2 * found_load[0] >= load[0] && 2 * found_load[1] >= load[1];
    if (!result.scored) return;
    const Active active =
        all_.active(carriers, module.approach, rows, second, found_load[0] / model_.training_samples);
    if (active_.rows() > 0) std::ranges::copy(active, active_.row(m).begin());
    Tables tables;
    all_.tabulate(active, active, tables);
    result.test = count_active(tables);
    if (!tests_) return;
    result.test.p = stats::exact_upper_tail(tables);
    result.odds_ratio = stats::odds_ratio(tables);
  }

  const Model& model_;
  bool tests_;
  std::vector<Match>& matches_;
  Scores& scores_;
  Indices layout_;
  Half all_;
  CarrierReader reader_;
  BitMatrix active_;  ///< Modules x places, if they are kept.
};

void adjust(const Model& model, std::vector<Replication>& results) {
  for (std::size_t a = 0; a < approach_names.size(); ++a) {
    const Indices own = indices_where(
        results.size(), [&](Index m) { return model.modules[m].approach == static_cast<Approach>(a); });
    std::vector<double> p;
    for (const Index m : own) p.push_back(results[m].test.p);
    const std::vector<double> q = stats::benjamini_hochberg(p);
    for (std::size_t i = 0; i < own.size(); ++i) results[own[i]].q = q[i];
  }
}

}  // namespace

Scores score(const Model& model, const Cohort& cohort, const Trait& trait, Matching matching,
             bool keeps_active, run::Scheduler& scheduler) {
  Monitor& monitor = scheduler.monitor();
  const io::Genotypes& genotypes = cohort.genotypes;
  const Indices used = distinct_members(model, model.modules);
  std::vector<Match> matches = match_variants(model, used, genotypes.variants(), matching);
  if (!used.empty() && std::ranges::all_of(used, [&](Index v) { return matches[v].variant == absent; })) {
    throw InputError(fmt::format("{} has none of the modules' {} variants, such as {}", genotypes.source,
                                 used.size(), model.variants[used[0]].id),
                     "check the genome build and chromosome names; across builds, give --match id");
  }
  Scores scores{enrol(cohort, trait, scheduler), std::vector<Replication>(model.modules.size())};
  if (cohort.phenotypes != nullptr && digest_of(scores.participants, genotypes) == model.cohort) {
    throw InputError(
        genotypes.source +
            ": these are the samples that the modules were found in, so they cannot replicate them",
        "leave out --phenotypes to get their activations");
  }

  Scorer scorer(model, cohort, keeps_active, matches, scores);
  Indices starts = indices_where(model.modules.size(), [&](Index m) {
    return m == 0 || model.modules[m].gene != model.modules[m - 1].gene;
  });
  starts.push_back(static_cast<Index>(model.modules.size()));
  std::atomic<double> done = 0;
  parallel_for(starts.size() - 1, [&](std::size_t g) {
    scorer.score_gene(starts[g], starts[g + 1] - starts[g]);
    monitor.progress("scoring genes", (done += 1) / static_cast<double>(starts.size() - 1));
  });
  adjust(model, scores.modules);
  if (keeps_active) scores.active = scorer.activations(genotypes.samples.size());

  Names lacking;
  std::size_t swapped = 0;
  for (const Index v : used) {
    if (matches[v].variant == absent) lacking.emplace_back(model.variants[v].id);
    swapped += matches[v].swapped ? 1 : 0;
  }
  if (swapped > 0) monitor.note(fmt::format("the counted allele is REF for {} variants", swapped));
  monitor.dropped(fmt::format("variants that {} lacks, or calls poorly", genotypes.source),
                  distinct(lacking));
  return scores;
}

}  // namespace oncoloom::loa

#include "io/vcf_sites.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/loci.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::io {

void require_samples(const Names& samples, const std::string& source) {
  if (samples.empty()) throw InputError(source + ": the file has no samples");
  const NameIndex index(samples);
  for (Index i = 0; i < samples.size(); ++i) {
    if (samples[i].contains('\0')) {
      throw InputError(
          fmt::format("{}: column {}: expected text, found binary data", source, first_sample_column + i));
    }
    if (!samples[i].empty() && index.find(samples[i]) == i) continue;
    throw InputError(
        fmt::format("{}: column {}: expected a sample's name that no other column has, found \"{}\"", source,
                    first_sample_column + i, samples[i]));
  }
}

bool Site::is_within(const std::vector<Span>& spans) const {
  if (spans.empty()) return true;
  const std::string plain = plain_chromosome(chromosome);
  const auto next = std::ranges::lower_bound(spans, std::tie(plain, position), {}, [](const Span& span) {
    return std::tie(span.chromosome, span.last);
  });
  return next != spans.end() && next->chromosome == plain && next->first <= position;
}

void Sites::add(const Site& site, const std::function<std::span<const BedCode>(int)>& codes_of) {
  for (std::size_t allele = 1; allele < site.alleles.size(); ++allele) {
    const std::string_view ref = site.alleles[0];
    const std::string_view alt = site.alleles[allele];
    id_ = fmt::format(FMT_COMPILE("{}:{}:{}:{}"), site.chromosome, site.position, ref, alt);
    if (!site.passes || !site.called || !is_sequence(alt)) {
      dropped_[!site.passes ? failed : !site.called ? uncalled : symbolic].push_back(id_);
      continue;
    }
    variants_.add({site.chromosome, site.position, id_, ref, alt, site.id == "." ? "" : site.id});
    append_bed_row(codes_of(static_cast<int>(allele)), rows_);
  }
}

void Sites::move_to(BedWriter& bed) {
  bed.add(std::exchange(variants_, {}), rows_);
  rows_.clear();
}

void Sites::take_dropped(Sites& other) {
  for (std::size_t reason = 0; reason < dropped_.size(); ++reason) {
    std::ranges::move(std::exchange(other.dropped_[reason], {}), std::back_inserter(dropped_[reason]));
  }
}

void Sites::report_dropped(const std::string& source, Monitor& monitor) const {
  monitor.dropped(fmt::format("variants of {} that fail a FILTER", source), dropped_[failed]);
  monitor.dropped(fmt::format("symbolic alleles of {}", source), dropped_[symbolic]);
  monitor.dropped(fmt::format("variants of {} with none of GT, DS and GP", source), dropped_[uncalled]);
}

BedCode code_of_probabilities(std::span<const float> probabilities, std::size_t alleles, std::size_t allele) {
  probabilities = {probabilities.begin(),
                   std::ranges::find_if(probabilities, [](float p) { return std::isnan(p); })};
  double dosage = 0;
  if (probabilities.size() == alleles) {
    dosage = probabilities[allele];
  } else if (probabilities.size() == alleles * (alleles + 1) / 2) {
    for (std::size_t other = 0; other < alleles; ++other) {
      const auto [low, high] = std::minmax(allele, other);
      dosage += probabilities[high * (high + 1) / 2 + low] * (other == allele ? 2.0 : 1.0);
    }
  } else {
    return BedCode::missing;
  }
  double total = 0;
  for (const float p : probabilities) total += p;
  return std::abs(total - 1) < 0.05 ? code_of_dosage(dosage) : BedCode::missing;
}

}  // namespace oncoloom::io

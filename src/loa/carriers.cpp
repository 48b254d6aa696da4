#include "oncoloom/loa/carriers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::loa {
namespace {

/// Where the low bit of each place's code is, in a row of `file`.
Indices low_bits(const io::Genotypes& genotypes, const io::Genotypes::File& file, const Indices& layout) {
  Indices bits = layout;
  Names lacking;
  for (Index& bit : bits) {
    if (bit == absent) continue;
    if (file.columns[bit] == absent) lacking.push_back(genotypes.samples[bit]);
    bit = 2 * file.columns[bit];
  }
  if (!lacking.empty()) {
    throw InputError(fmt::format("{} lacks {} samples that other files have: {}", file.name, lacking.size(),
                                 preview(lacking)),
                     "list the samples of every file with --sample-list, or analyse this file apart");
  }
  return bits;
}

}  // namespace

CarrierReader::CarrierReader(const io::Genotypes& genotypes, const Indices& layout)
    : genotypes_(genotypes),
      places_(compute::padded_bits(layout.size())),
      samples_(layout.size() - std::ranges::count(layout, absent)) {
  const auto& files = genotypes.files();
  for (std::size_t f = 0; f < files.size(); ++f) {
    if (f == 0 || files[f].columns != files[f - 1].columns) {
      const Indices bits = low_bits(genotypes, files[f], layout);
      BitMatrix in_use(1, compute::padded_bits(2 * files[f].samples));
      Indices places(files[f].samples);
      for (Index place = 0; place < bits.size(); ++place) {
        if (bits[place] == absent) continue;
        in_use.set(0, bits[place]);
        places[bits[place] / 2] = place;
      }
      compute::ColumnPicker picker(in_use.cols(), bits);
      plans_.push_back({std::move(in_use), std::move(picker), std::move(places)});
    }
    plan_of_file_.push_back(static_cast<Index>(plans_.size() - 1));
  }
}

Carriers CarrierReader::read(std::span<const Index> variants, Allele allele) const {
  Carriers carriers{.of_ref = std::vector<bool>(variants.size())};
  fill(variants, allele, carriers);
  return carriers;
}

Carriers CarrierReader::read(std::span<const Index> variants, std::vector<bool> of_ref) const {
  Carriers carriers{.of_ref = std::move(of_ref)};
  fill(variants, Allele::alt, carriers);
  return carriers;
}

const CarrierReader::Plan& CarrierReader::plan_of(Index variant) const {
  return plans_[plan_of_file_[genotypes_.file_of(variant)]];
}

struct CarrierReader::Counts {
  std::size_t carriers = 0;
  std::size_t missing = 0;
  bool of_ref = false;
};

CarrierReader::Counts CarrierReader::read_row(Index variant, Allele allele, bool of_ref,
                                              std::span<Word> codes) const {
  const std::span<const Word> in_use = plan_of(variant).in_use.row(0);
  thread_local std::vector<Word> high;
  high.resize(in_use.size());
  genotypes_.read(variant, codes);
  // A code's low bit is clear for a carrier of ALT, and its high bit is set for a carrier of REF.
  std::ranges::transform(codes, in_use, high.begin(), [](Word code, Word used) { return code >> 1 & used; });
  std::ranges::transform(codes, in_use, codes.begin(), [](Word code, Word used) { return ~code & used; });
  const std::size_t with_alt = compute::count_ones(codes);
  const std::size_t with_ref = compute::count_ones(high);
  const std::size_t missing = samples_ + compute::count_shared(codes, high) - with_alt - with_ref;
  if (allele == Allele::minor) of_ref = with_alt > with_ref;
  if (of_ref) std::ranges::copy(high, codes.begin());
  return {of_ref ? with_ref : with_alt, missing, of_ref};
}

void CarrierReader::fill(std::span<const Index> variants, Allele allele, Carriers& carriers) const {
  carriers.bits = BitMatrix(variants.size(), places_);
  std::vector<Counts> counts(variants.size());
  const std::size_t together = word_bits * std::max<std::size_t>(1, (1 << 16) / places_);
  parallel_blocks(variants.size(), together, [&](std::size_t start, std::size_t count) {
    thread_local BitMatrix codes;
    thread_local std::vector<Word> scratch;
    for (std::size_t first = start, v = start; first < start + count; first = v) {
      const Plan& plan = plan_of(variants[first]);
      if (codes.cols() != plan.in_use.cols()) codes = BitMatrix(word_bits, plan.in_use.cols());
      std::size_t ones = 0;
      for (; v < std::min(start + count, first + word_bits) && &plan_of(variants[v]) == &plan; ++v) {
        counts[v] = read_row(variants[v], allele, carriers.of_ref[v], codes.row(v - first));
        ones += counts[v].carriers;
      }
      // Picking costs the same for one row as for 64, so a few carriers are quicker moved one by one.
      if (ones > places_ / 4) {
        plan.picker.pick(codes, v - first, carriers.bits, first, scratch);
        continue;
      }
      for (std::size_t row = first; row < v; ++row) {
        for_each_one(codes.row(row - first),
                     [&](Index bit) { carriers.bits.set(row, plan.places[bit / 2]); });
      }
    }
  });
  for (std::size_t v = 0; v < variants.size(); ++v) {
    carriers.of_ref[v] = counts[v].of_ref;
    carriers.poorly_called.push_back(10 * counts[v].missing > samples_);
  }
}

}  // namespace oncoloom::loa

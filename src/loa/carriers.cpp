#include "oncoloom/loa/carriers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/error.hpp"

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
                     "list the samples of every file with --keep, or analyse this file apart");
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
      for (const Index bit : bits) {
        if (bit != absent) in_use.set(0, bit);
      }
      compute::ColumnPicker picker(in_use.cols(), bits);
      plans_.push_back({std::move(in_use), std::move(picker)});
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

void CarrierReader::fill(std::span<const Index> variants, Allele allele, Carriers& carriers) const {
  carriers.bits = BitMatrix(variants.size(), places_);
  const auto plan_of = [&](std::size_t v) {
    return &plans_[plan_of_file_[genotypes_.variants().file(variants[v])]];
  };
  BitMatrix codes;
  std::vector<Word> scratch;
  std::vector<Word> high;
  for (std::size_t first = 0, v = 0; first < variants.size(); first = v) {
    const Plan* plan = plan_of(first);
    const std::span<const Word> in_use = plan->in_use.row(0);
    if (codes.cols() != plan->in_use.cols()) codes = BitMatrix(word_bits, plan->in_use.cols());
    high.resize(in_use.size());
    for (; v < std::min(variants.size(), first + word_bits) && plan_of(v) == plan; ++v) {
      // A code's low bit is clear for a carrier of ALT, and its high bit is set for a carrier of REF.
      const std::span<Word> row = codes.row(v - first);
      genotypes_.read(variants[v], row);
      for (std::size_t w = 0; w < row.size(); ++w) {
        high[w] = row[w] >> 1 & in_use[w];
        row[w] = ~row[w] & in_use[w];
      }
      const std::size_t with_alt = compute::count_ones(row);
      const std::size_t with_ref = compute::count_ones(high);
      const std::size_t missing = samples_ + compute::count_shared(row, high) - with_alt - with_ref;
      carriers.poorly_called.push_back(10 * missing > samples_);
      if (allele == Allele::minor) carriers.of_ref[v] = with_alt > with_ref;
      if (carriers.of_ref[v]) std::ranges::copy(high, row.begin());
    }
    plan->picker.pick(codes, v - first, carriers.bits, first, scratch);
  }
}

}  // namespace oncoloom::loa

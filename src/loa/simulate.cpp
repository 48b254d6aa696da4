#include "oncoloom/loa/simulate.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "oncoloom/core/error.hpp"

namespace oncoloom::loa {
namespace {

constexpr std::size_t block_size = 10;
constexpr std::size_t markers = 600;
constexpr std::size_t max_bytes = 8000000000;
constexpr std::int64_t spacing = 100;

/// Who carries a haplotype whose frequency is about `typical`. Odd samples are of the second ancestry.
std::vector<bool> draw_haplotype(std::size_t samples, double typical, Random& random) {
  const double shift = 0.6 * random.normal();
  const double logit = std::log(typical / (1 - typical));
  std::vector<bool> carried(samples);
  for (std::size_t i = 0; i < samples; ++i) {
    carried[i] = random.chance_logit(i % 2 == 0 ? logit + shift : logit - shift);
  }
  return carried;
}

/// A variant that most carriers of a haplotype have, and a few others.
void add_variant(Simulation& made, const char* chromosome, const std::vector<bool>& haplotype,
                 Random& random) {
  std::vector<io::BedCode> codes;
  codes.reserve(haplotype.size());
  for (const bool carried : haplotype) {
    codes.push_back(random.chance(carried ? 0.93 : 0.002) ? io::BedCode::one_copy : io::BedCode::no_copy);
  }
  io::append_bed_row(codes, made.bed);
  const std::int64_t position = spacing * static_cast<std::int64_t>(made.variants.size() + 1);
  made.variants.add({chromosome, position, fmt::format("{}:{}:A:C", chromosome, position), "A", "C"});
}

}  // namespace

Simulation simulate(const SimulationOptions& options, Random random) {
  if (options.planted > options.genes) throw UsageError("--planted cannot exceed --genes");
  const std::size_t bytes = (options.genes * options.variants + markers) * ((options.samples + 3) / 4);
  if (bytes > max_bytes) {
    throw UsageError(fmt::format("the bed would take {} GB of memory, and the limit is {}",
                                 bytes / 1000000000 + 1, max_bytes / 1000000000));
  }
  Simulation made{.samples = numbered_names("person", options.samples), .bed = std::string(io::bed_magic)};
  made.bed.reserve(made.bed.size() + bytes);
  std::vector<double> risk(options.samples, -1.5);
  for (const auto& name : numbered_names("gene", options.genes)) {
    const std::size_t first = made.variants.size();
    const bool is_planted = made.genes.size() < options.planted;
    if (is_planted) made.truth.push_back({name});
    std::vector<bool> haplotype;
    for (std::size_t v = 0; v < options.variants; ++v) {
      const bool is_causal = is_planted && v < block_size;
      if (v % block_size == 0) {
        haplotype =
            draw_haplotype(options.samples, is_causal ? 0.15 : 0.3 * std::exp(-4 * random.uniform()), random);
      }
      add_variant(made, "1", haplotype, random);
      if (is_causal) made.truth.back().variants.emplace_back(made.variants[first + v].id);
      for (std::size_t i = 0; is_causal && v == 0 && i < options.samples; ++i) {
        risk[i] += haplotype[i] ? std::log(options.odds_ratio) : 0;
      }
    }
    made.genes.push_back(
        {name, {{"1", made.variants[first].position, made.variants[first + options.variants - 1].position}}});
  }
  for (std::size_t v = 0; v < markers; ++v) {
    add_variant(made, "2", draw_haplotype(options.samples, 0.3, random), random);
  }
  for (std::size_t i = 0; i < options.samples; ++i) {
    made.ancestry.emplace_back(i % 2 == 0 ? "north" : "south");
    made.planted_trait.push_back(random.chance_logit(risk[i]));
    made.confounded_trait.push_back(random.chance(i % 2 == 0 ? 0.5 : 0.15));
  }
  return made;
}

}  // namespace oncoloom::loa

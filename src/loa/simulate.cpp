#include "oncoloom/loa/simulate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/resources.hpp"

namespace oncoloom::loa {
namespace {

constexpr std::size_t block_size = 10;
constexpr std::size_t markers = 600;
constexpr std::size_t max_variants = 100000000;
constexpr std::int64_t spacing = 100;

/// A haplotype, and variants that most of its carriers have, and a few others.
struct Block {
  std::size_t first = 0;
  std::size_t size = 0;
  std::array<double, 2> frequencies{};  ///< Odd samples are of the second ancestry.
  Random random;                        ///< Where its draws start: one a sample, and then one a genotype.

  [[nodiscard]] std::vector<unsigned char> draw_haplotype(std::size_t samples) {
    std::vector<unsigned char> carried(samples);
    for (std::size_t i = 0; i < samples; ++i) carried[i] = random.chance(frequencies[i % 2]) ? 1 : 0;
    return carried;
  }

  void draw_rows(std::size_t samples, std::string& bed) {
    constexpr std::array chances{0.002, 0.93};
    const std::vector<unsigned char> haplotype = draw_haplotype(samples);
    std::vector<io::BedCode> codes(samples);
    std::string rows;
    Random stream = random;
    for (std::size_t v = 0; v < size; ++v) {
      std::ranges::transform(haplotype, codes.begin(), [&](unsigned char carried) {
        return stream.chance(chances[carried]) ? io::BedCode::one_copy : io::BedCode::no_copy;
      });
      io::append_bed_row(codes, rows);
    }
    std::ranges::copy(rows, &bed[io::bed_magic.size() + first * ((samples + 3) / 4)]);
  }
};

/// Names a block's variants and sets its draws aside, so that any thread can make them. Its frequency is
/// about `typical`.
Block plan_block(Simulation& made, const char* chromosome, std::size_t size, double typical, Random& random) {
  const double shift = 0.6 * random.normal();
  const double logit = std::log(typical / (1 - typical));
  const Block block{made.variants.size(),
                    size,
                    {1 / (1 + std::exp(-(logit + shift))), 1 / (1 + std::exp(-(logit - shift)))},
                    random};
  for (std::size_t draws = (size + 1) * made.samples.size(); draws > 0; --draws) random.next();
  for (std::size_t v = 0; v < size; ++v) {
    const std::int64_t position = spacing * static_cast<std::int64_t>(made.variants.size() + 1);
    made.variants.add({chromosome, position, fmt::format("{}:{}:A:C", chromosome, position), "A", "C"});
  }
  return block;
}

}  // namespace

Simulation simulate(const SimulationOptions& options, Random random) {
  if (options.planted > options.genes) throw UsageError("--planted cannot exceed --genes");
  if (options.genes * options.variants > max_variants) {
    throw UsageError(fmt::format("--genes x --variants cannot exceed {}", max_variants));
  }
  constexpr std::size_t bytes_of_a_name = 100;
  const std::size_t variants = options.genes * options.variants + markers;
  const std::size_t bytes = variants * ((options.samples + 3) / 4);
  require_memory(static_cast<double>(bytes + bytes_of_a_name * (variants + options.samples)),
                 fmt::format("a cohort of {} samples x {} variants", options.samples, variants));
  Simulation made{.samples = numbered_names("person", options.samples), .bed = std::string(io::bed_magic)};
  made.bed.resize(made.bed.size() + bytes);
  std::vector<Block> blocks;
  std::vector<double> risk(options.samples, -1.5);
  for (const auto& name : numbered_names("gene", options.genes)) {
    const std::size_t first = made.variants.size();
    for (std::size_t v = 0; v < options.variants; v += block_size) {
      const bool is_causal = v == 0 && made.genes.size() < options.planted;
      const double typical = is_causal ? 0.15 : 0.3 * std::exp(-4 * random.uniform());
      blocks.push_back(plan_block(made, "1", std::min(block_size, options.variants - v), typical, random));
      if (!is_causal) continue;
      Names& planted = made.truth.emplace_back(Simulation::Planted{name}).variants;
      for (std::size_t i = first; i < made.variants.size(); ++i) planted.emplace_back(made.variants[i].id);
      const std::vector<unsigned char> haplotype = Block(blocks.back()).draw_haplotype(options.samples);
      for (std::size_t i = 0; i < options.samples; ++i)
        risk[i] += haplotype[i] * std::log(options.odds_ratio);
    }
    made.genes.push_back(
        {name, {{"1", made.variants[first].position, made.variants[first + options.variants - 1].position}}});
  }
  for (std::size_t v = 0; v < markers; ++v) blocks.push_back(plan_block(made, "2", 1, 0.3, random));
  parallel_for(blocks.size(), [&](std::size_t b) { Block(blocks[b]).draw_rows(options.samples, made.bed); });
  for (std::size_t i = 0; i < options.samples; ++i) {
    made.ancestry.emplace_back(i % 2 == 0 ? "north" : "south");
    made.planted_trait.push_back(random.chance_logit(risk[i]));
    made.confounded_trait.push_back(random.chance(i % 2 == 0 ? 0.5 : 0.15));
  }
  return made;
}

}  // namespace oncoloom::loa

#include "oncoloom/io/genotypes.hpp"

#include <fmt/format.h>

#include "io/bed.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::io {
namespace {

/// Throws InputError, with the command that converts it, for a genotype format that is not read.
void refuse_other_formats(const std::string& name, std::string_view start) {
  const std::string prefix = name.substr(0, name.rfind('.'));
  const auto refuse = [&](std::string_view format, const std::string& reading) {
    throw InputError(fmt::format("{}: this is {}, which must be converted first", name, format),
                     fmt::format("run {} --make-bed --out converted, and give converted.bed", reading));
  };
  if (start.starts_with(std::string_view("\x6c\x1b\x00", 3)))
    refuse("a sample-major bed", "plink2 --bfile " + prefix);
  if (start.starts_with("\x6c\x1b")) refuse("a PLINK 2 pgen", "plink2 --pfile " + prefix);
  if (name.ends_with(".bgen") || (start.size() >= 20 && start[3] == 0 && start.substr(16, 4) == "bgen")) {
    refuse("a BGEN file", fmt::format("plink2 --bgen {} ref-first --sample {}.sample", name, prefix));
  }
  if (name.ends_with(".ped")) refuse("a PLINK ped", "plink2 --pedmap " + prefix);
  if (name.ends_with(".bim") || name.ends_with(".fam")) {
    throw InputError(name + ": this is not the part of a PLINK set that holds the genotypes",
                     "give " + prefix + ".bed");
  }
}

Bed open_any(const Source& source, const GenotypeOptions& options, Monitor& monitor) {
  std::string start(24, '\0');
  start.resize(ByteReader(source).read(start));
  if (start.starts_with(bed_magic)) return open_bed(source, monitor);
  if (start.find("##fileformat=VCF") != std::string::npos || start.starts_with("BCF\2")) {
    return convert_vcf(source, options.spans, monitor);
  }
  refuse_other_formats(source.name(), start);
  if (source.name().ends_with(".bed")) {
    throw InputError(source.name() + ": expected a PLINK bed, which starts with the bytes 6c 1b 01",
                     "a BED file of regions belongs to --genes");
  }
  return convert_matrix(source, options.hints, monitor);
}

}  // namespace

Genotypes::Genotypes(const std::vector<Source>& sources, const GenotypeOptions& options, Monitor& monitor)
    : Labels{sources.front().name()} {
  if (sources.size() > 1) source += fmt::format(" and {} more", sources.size() - 1);
  // As many files are open at once as there are threads, so that only those lists of samples are in memory.
  const auto together = static_cast<std::size_t>(thread_count());
  for (std::size_t first = 0; first < sources.size(); first += together) {
    std::vector<Bed> beds(std::min(together, sources.size() - first));
    parallel_for(beds.size(),
                 [&](std::size_t i) { beds[i] = open_any(sources[first + i], options, monitor); });
    for (Bed& bed : beds) {
      variants_.append(bed.variants, static_cast<Index>(files_.size()));
      files_.push_back({sources[files_.size()].name(), bed.samples.size(), {}, std::move(bed.file)});
      add_samples(files_.back(), std::move(bed.samples));
    }
  }
  for (File& file : files_) file.columns.resize(samples.size(), absent);
  if (variants_.size() == 0) {
    throw options.spans.empty()
        ? InputError(source + ": there is no usable variant")
        : InputError(source + ": there is no usable variant in the places asked for",
                     "check that all files use the same genome build and chromosome names");
  }
  variants_.sort(options.file_order);
  require_distinct_variants();
  monitor.note(fmt::format("{}: {} samples x {} variants", source, samples.size(), variants_.size()));
}

void Genotypes::add_samples(File& file, Names ids) {
  if (samples.empty() || samples == ids) {
    samples = std::move(ids);
    file.columns = all_indices(samples.size());
    return;
  }
  for (std::string& id : missing_from(ids, samples)) samples.push_back(std::move(id));
  file.columns = NameIndex(ids).find(samples);
}

void Genotypes::require_distinct_variants() const {
  if (files_.size() == 1) return;
  for (std::size_t v = 1; v < variants_.size(); ++v) {
    const Variant later = variants_[v];
    for (std::size_t u = v; u-- > 0;) {
      const Variant earlier = variants_[u];
      if (earlier.position != later.position) break;
      if (variants_.file(u) != variants_.file(v) && earlier.chromosome == later.chromosome &&
          (later.ref.empty() ? earlier.id == later.id
                             : earlier.ref == later.ref && earlier.alt == later.alt)) {
        throw InputError(fmt::format("{} is in both {} and {}", later.id, files_[variants_.file(u)].name,
                                     files_[variants_.file(v)].name),
                         "several files must hold different variants of the same samples");
      }
      if (later.chromosome.empty()) break;  // these are in order of id
    }
  }
}

void Genotypes::read(Index variant, std::span<Word> codes) const {
  const File& file = files_[variants_.file(variant)];
  const std::size_t bytes = bed_row_bytes(file.samples);
  read_exactly(*file.bed, bed_magic.size() + variants_.row(variant) * bytes, codes.data(), bytes, file.name);
}

}  // namespace oncoloom::io

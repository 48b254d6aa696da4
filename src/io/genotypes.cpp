#include "oncoloom/io/genotypes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/bed.hpp"
#include "io/htslib.hpp"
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
  if (start.starts_with("BCF\2")) return convert_bcf(source, merged(options.spans), monitor);
  if (start.contains("##fileformat=VCF")) return convert_vcf(source, merged(options.spans), monitor);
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
      files_.push_back({sources[files_.size()].name(),
                        bed.samples.size(),
                        {},
                        std::move(bed.file),
                        static_cast<Index>(variants_.size())});
      variants_.append(std::move(bed.variants));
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
  check_repeats(monitor);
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

void Genotypes::check_repeats(Monitor& monitor) const {
  const auto identity = [&](Index v) {
    const Variant variant = variants_[v];
    return std::tuple(variant.ref, variant.alt, variant.ref.empty() ? variant.id : "");
  };
  Names repeated;
  Indices here;
  for (Index first = 0; first < variants_.size(); first += static_cast<Index>(here.size())) {
    here = {first};
    while (here.back() + 1 < variants_.size() && variants_.place(here.back() + 1) == variants_.place(first)) {
      here.push_back(here.back() + 1);
    }
    if (here.size() > 1) std::ranges::stable_sort(here, {}, identity);
    for (std::size_t i = 1; i < here.size(); ++i) {
      if (identity(here[i - 1]) != identity(here[i])) continue;
      const std::string_view id = variants_[here[i]].id;
      if (file_of(here[i - 1]) != file_of(here[i])) {
        throw InputError(fmt::format("{} is in both {} and {}", id, files_[file_of(here[i - 1])].name,
                                     files_[file_of(here[i])].name),
                         "several files must hold different variants of the same samples");
      }
      if (id == variants_[here[i - 1]].id) repeated.emplace_back(id);
    }
  }
  if (repeated.empty()) return;
  monitor.warn(fmt::format("{}: {} variants come again, and each row counts as one of its own: {}", source,
                           repeated.size(), preview(repeated)));
}

Index Genotypes::file_of(Index variant) const {
  const auto after = std::ranges::upper_bound(files_, variants_.row(variant), {}, &File::first_row);
  return static_cast<Index>(after - files_.begin() - 1);
}

void Genotypes::read(Index variant, std::span<Word> codes) const {
  const File& file = files_[file_of(variant)];
  const std::size_t bytes = bed_row_bytes(file.samples);
  read_exactly(*file.bed, bed_magic.size() + (variants_.row(variant) - file.first_row) * bytes, codes.data(),
               bytes, file.name);
}

}  // namespace oncoloom::io

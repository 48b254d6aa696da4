#include "oncoloom/io/genotypes.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "io/records.hpp"
#include "io/vcf.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::io {
namespace {

std::size_t bed_row_bytes(std::size_t samples) { return (samples + 3) / 4; }

/// IIDs, or "FID IID" where those alone repeat.
Names read_fam(const Source& source, Monitor& monitor) {
  Records records(source, Records::Layout::spaced, monitor);
  Names ids;
  UniqueIds with_family;
  while (records.next()) {
    records.require_fields(2, "a family id and a sample id");
    ids.push_back(records.name(1));
    with_family.add(records.name(0) + " " + ids.back(), records);
  }
  return distinct(ids).size() == ids.size() ? ids : with_family.take();
}

std::vector<Variant> read_bim(const Source& source, Monitor& monitor) {
  Records records(source, Records::Layout::spaced, monitor);
  std::vector<Variant> variants;
  while (records.next()) {
    records.require_fields(6, "chromosome, id, distance, position and two alleles");
    const auto fields = records.fields();
    Variant& variant = variants.emplace_back(
        Variant{plain_chromosome(records.name(0)), records.whole_number(3), records.name(1)});
    if (variant.id == ".") {
      variant.id = fmt::format("{}:{}:{}:{}", fields[0], variant.position, fields[5], fields[4]);
    }
  }
  return variants;
}

std::unique_ptr<Descriptor> open_for_reading(const std::string& path) {
  auto file = std::make_unique<Descriptor>(open(path.c_str(), O_RDONLY));
  if (file->number() < 0) throw InputError(fmt::format("{}: cannot read: {}", path, system_message()));
  return file;
}

/// Bits 0, 2, 4, ... of a word, side by side.
Word even_bits(Word word) {
  word &= 0x5555555555555555;
  word = (word | word >> 1) & 0x3333333333333333;
  word = (word | word >> 2) & 0x0f0f0f0f0f0f0f0f;
  word = (word | word >> 4) & 0x00ff00ff00ff00ff;
  word = (word | word >> 8) & 0x0000ffff0000ffff;
  return (word | word >> 16) & 0xffffffff;
}

}  // namespace

std::string plain_chromosome(std::string_view name) {
  const std::string lower = lower_case(name);
  const std::string_view bare = std::string_view(lower).substr(lower.starts_with("chr") ? 3 : 0);
  if (bare == "23" || bare == "x") return "X";
  if (bare == "24" || bare == "y") return "Y";
  if (bare == "26" || bare == "m" || bare == "mt") return "MT";
  return std::string(name.substr(name.size() - bare.size()));
}

void append_bed_row(std::span<const BedCode> codes, std::string& bytes) {
  for (std::size_t first = 0; first < codes.size(); first += 4) {
    unsigned byte = 0;
    for (std::size_t i = first; i < std::min(codes.size(), first + 4); ++i) {
      byte |= static_cast<unsigned>(codes[i]) << (2 * (i - first));
    }
    bytes += static_cast<char>(byte);
  }
}

Genotypes::Genotypes(const Source& file, const Opener& open_beside, Monitor& monitor) : Labels{file.name()} {
  std::string start(24, '\0');
  start.resize(ByteReader(file).read(start));
  if (start.starts_with(bed_magic)) {
    open_bed(file, open_beside, monitor);
  } else if (start.starts_with("##fileformat=VCF") || start.starts_with("BCF")) {
    const ScratchFile bed;
    VcfContents contents = convert_vcf(file, bed, monitor);
    samples = std::move(contents.samples);
    variants_ = std::move(contents.variants);
    bed_ = open_for_reading(bed.path());
  } else {
    throw InputError(source + ": expected a PLINK bed, a VCF or a BCF, found none of them",
                     "convert pgen, BGEN or ped files with plink2 --make-bed, and give the .bed");
  }
  if (variants_.empty()) throw InputError(source + ": the file has no usable variant");
  monitor.note(fmt::format("{}: {} samples x {} variants", source, samples.size(), variants_.size()));
}

void Genotypes::open_bed(const Source& file, const Opener& open_beside, Monitor& monitor) {
  const std::size_t suffix = source.rfind(".bed");
  if (suffix == std::string::npos) {
    throw InputError(
        source + ": a PLINK bed needs its .bim and .fam, which are found by name",
        "give the path of PREFIX.bed or PREFIX.bed.gz, with PREFIX.bim and PREFIX.fam beside it");
  }
  const std::string prefix = source.substr(0, suffix);
  samples = read_fam(open_beside(prefix + ".fam"), monitor);
  variants_ = read_bim(open_beside(prefix + ".bim"), monitor);
  if (ByteReader bytes(file); bytes.compressed()) {
    const ScratchFile plain;
    bytes.for_each_chunk([&](std::string_view chunk) { plain.append(chunk); });
    bed_ = open_for_reading(plain.path());
  } else {
    bed_ = open_for_reading(file.path());
  }
  const auto size = static_cast<std::size_t>(lseek(bed_->number(), 0, SEEK_END));
  if (const std::size_t expected = bed_magic.size() + variants_.size() * bed_row_bytes(samples.size());
      size != expected) {
    throw InputError(fmt::format("{}: expected {} bytes for {} variants and {} samples, found {}", source,
                                 expected, variants_.size(), samples.size(), size),
                     "the bed is truncated, or the .bim and .fam belong to another");
  }
}

Carriers Genotypes::read(std::span<const Index> variants) const {
  const std::size_t count = samples.size();
  const std::size_t row_bytes = bed_row_bytes(count);
  const Word last_mask = ~Word{0} >> (words_for(count) * word_bits - count);
  Carriers carriers{BitMatrix(variants.size(), count), Indices(variants.size())};
  std::vector<Word> codes(2 * words_for(count));
  for (std::size_t v = 0; v < variants.size(); ++v) {
    const auto offset = static_cast<off_t>(bed_magic.size() + variants[v] * row_bytes);
    if (pread(bed_->number(), codes.data(), row_bytes, offset) != static_cast<ssize_t>(row_bytes)) {
      throw InputError(source + ": cannot read: the file changed or its disk failed");
    }
    const std::span<Word> row = carriers.bits.row(v);
    for (std::size_t w = 0; w < row.size(); ++w) {
      // A carrier's low bit is clear; a missing call has only its low bit set.
      const Word first = codes[2 * w];
      const Word second = codes[2 * w + 1];
      const Word valid = w + 1 == row.size() ? last_mask : ~Word{0};
      row[w] = (even_bits(~first) | even_bits(~second) << 32) & valid;
      if (const Word missing =
              (even_bits(first & ~(first >> 1)) | even_bits(second & ~(second >> 1)) << 32) & valid) {
        carriers.missing[v] += std::popcount(missing);
      }
    }
  }
  return carriers;
}

}  // namespace oncoloom::io

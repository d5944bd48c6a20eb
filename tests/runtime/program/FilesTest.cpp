// Every kind of file survives a round trip, and refuses damage.
#include "runtime/format/Verify.h"
#include "runtime/hosts/common/Disk.h"
#include "tests/runtime/program/Builder.h"

namespace lutsmith::test {
namespace {

using File = std::vector<uint8_t>;
using format::ClientProgram;
using format::FileKind;

struct Sample {
  FileKind kind;
  File file;
  void (*load)(format::Bytes);
};

template <class T> Sample sampleOf(const T &object) {
  return {object.contents().kind, object.contents().write(),
          [](format::Bytes file) { T::deserialize(file); }};
}

Builder doubler() {
  Builder b(linearParameters());
  b.result(b.combine({b.argument(1, -3, 3, 5)}, {2}), 5, -16);
  return b;
}

std::vector<Sample> samples() {
  Program program = doubler().program();
  const KeySet &keys = keysFor(linearParameters());
  Value fresh = keys.secret.encrypt(program.client(), 0, 0, integersOf({3}));
  std::vector<Argument> arguments{&fresh};
  return {{FileKind::Program, doubler().file(),
           [](format::Bytes file) { Program({file.begin(), file.end()}); }},
          sampleOf(program.client()),
          sampleOf(keys.secret),
          sampleOf(keys.evaluation),
          sampleOf(fresh),
          sampleOf(run(program, 0, arguments, keys.evaluation)[0])};
}

void expectRefused(const Sample &sample, const File &file, const char *cause) {
  EXPECT_THAT([&] { sample.load(file); }, refusedWith<FormatError>(cause));
}

/// With a sound header and checksum again after `change`.
template <class Change> File resealed(const Sample &sample, Change change) {
  format::OpenFile opened = format::open(sample.file, {sample.kind});
  format::Contents contents{
      sample.kind,
      opened.identity,
      {opened.flatbuffer.begin(), opened.flatbuffer.end()},
      {opened.bulk}};
  change(contents);
  return contents.write();
}

template <class T> T roundTrip(const T &object) {
  return T::deserialize(object.contents().write());
}

TEST(Files, CarryAWholeSessionAtTheSizesThatWereAnnounced) {
  Builder b;
  b.result(b.lookUp(b.argument(2, 0, 3, 3), 3, {3, 1, 0, 2}), 3);
  Program program = b.program();
  ClientProgram client = roundTrip(program.client());
  const KeySet &keys = keysFor(client.parameters);
  SecretKey secret = roundTrip(keys.secret);
  Value fresh = roundTrip(secret.encrypt(client, 0, 0, integersOf({0, 3})));
  std::vector<Argument> arguments{&fresh};
  Value result =
      roundTrip(run(program, 0, arguments, roundTrip(keys.evaluation))[0]);
  EXPECT_EQ(secret.decrypt(result), integersOf({3, 2}));

  EXPECT_EQ(client.identity, program.client().identity);
  EXPECT_EQ(fresh.contents().write().size(), inputBytes(client, 0));
  EXPECT_LT(inputBytes(client, 0), 400);
  EXPECT_EQ(result.contents().write().size(), outputBytes(client, 0));
  EXPECT_EQ(keys.evaluation.contents().write().size(),
            EvaluationKeys::fileSize(client.parameters));
}

TEST(Files, TheClientHalfHasNoOperationsOrReport) {
  Builder b = doubler();
  b.stored.report = "{}";
  File half = ClientProgram::deserialize(b.file()).contents().write();
  const auto &stored = format::verifiedRoot<schema::Program>(
      format::open(half, {FileKind::ClientProgram}).flatbuffer);
  EXPECT_EQ(stored.functions()->Get(0)->operations()->size(), 0);
  EXPECT_EQ(stored.report(), nullptr);
  EXPECT_EQ(b.program().report(), "{}");
}

TEST(Files, NameTheirDamage) {
  for (const Sample &sample : samples()) {
    auto with = [&](size_t index, uint8_t byte) {
      File file = sample.file;
      file.resize(std::max(file.size(), index + 1));
      file[index] = byte;
      return file;
    };
    size_t size = sample.file.size();
    expectRefused(sample, {}, "is empty");
    expectRefused(sample, with(0, '{'), "not a Lutsmith file");
    expectRefused(sample, with(8, 3), "format version 3");
    expectRefused(sample, with(size, '\n'), "1 bytes after its end");
    expectRefused(sample, with(47, 0xff), "truncated");
    for (size_t index : {size_t{12}, size_t{20}, size_t{90}, size - 1})
      expectRefused(sample, with(index, ~sample.file[index]), "checksum");
    for (size_t kept : {size_t{3}, size_t{79}, size_t{80}, size - 1})
      expectRefused(sample, File(&sample.file[0], &sample.file[kept]),
                    "truncated");
    auto addData = [&](format::Contents &c) {
      c.sections.push_back(c.identity);
    };
    if (sample.kind != FileKind::Program &&
        sample.kind != FileKind::ClientProgram)
      expectRefused(sample, resealed(sample, addData), "description calls for");
    auto cut = [](format::Contents &c) { c.flatbuffer.resize(8); };
    expectRefused(sample, resealed(sample, cut), "does not follow the schema");
  }
}

TEST(Files, CarryAProgramsClientDataIntoItsHalf) {
  Program plain = doubler().program();
  Program program = plain.withClientData(format::bytesOf(std::string("rows")));
  EXPECT_THAT(roundTrip(program.client()).clientData,
              testing::ElementsAre('r', 'o', 'w', 's'));
  EXPECT_EQ(program.client().identity, plain.client().identity);
}

TEST(Files, FollowOneAnotherOnARedirectedStandardOutput) {
  testing::internal::CaptureStdout();
  for (std::string_view text : {"first", "second"})
    format::writeFile("/dev/stdout", format::bytesOf(text));
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "firstsecond");
}

TEST(Files, NameTheirKind) {
  std::vector<Sample> all = samples();
  expectRefused(all[0], all[1].file,
                "expected a program, but the file holds the client half");
  expectRefused(all[3], all[2].file,
                "expected evaluation keys, but the file holds a secret key");
}

TEST(Files, WithAnyByteOfTheirDescriptionChangedLoadOrAreRefused) {
  for (const Sample &sample : samples()) {
    size_t refused = 0;
    size_t size = format::open(sample.file, {sample.kind}).flatbuffer.size();
    for (size_t index = 0; index < size; ++index)
      for (uint8_t flip : {0x01, 0x10, 0xff})
        try {
          sample.load(resealed(sample, [&](format::Contents &contents) {
            contents.flatbuffer[index] ^= flip;
          }));
        } catch (const FormatError &) {
          ++refused;
        }
    EXPECT_GT(refused, size);
  }
}

} // namespace
} // namespace lutsmith::test

// Input files are put together byte by byte, or by libpng itself, never by the code under test.

#include <csignal>

#include <png.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include "folder.hpp"
#include "io/output_file.hpp"
#include "support.hpp"

namespace tests {
namespace {

using namespace std::string_literals;

std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                const std::string& fortran = "False") {
  const std::string header =
      "{'descr': " + type + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

struct PngForm {
  int colour_type;
  int depth;
  int interlace = PNG_INTERLACE_NONE;
  png_uint_32 width = 2;
};

/// Two equal rows. A palette has black and orange.
std::string png(const PngForm& form, std::vector<png_byte> row) {
  std::string bytes;
  png_structp writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(writer);
  const auto append = [](png_structp self, png_bytep data, std::size_t size) {
    static_cast<std::string*>(png_get_io_ptr(self))->append(data, data + size);
  };
  png_set_write_fn(writer, &bytes, append, [](png_structp) {});
  png_set_IHDR(writer, info, form.width, 2, form.depth, form.colour_type, form.interlace, 0, 0);
  const std::array<png_color, 2> palette{{{0, 0, 0}, {255, 102, 0}}};
  if (form.colour_type == PNG_COLOR_TYPE_PALETTE) png_set_PLTE(writer, info, palette.data(), 2);
  std::array rows{row.data(), row.data()};
  png_set_rows(writer, info, rows.data());
  png_write_png(writer, info, PNG_TRANSFORM_IDENTITY, nullptr);
  png_destroy_write_struct(&writer, &info);
  return bytes;
}

TYPED_SUITE(Npy, AllTypes);
TYPED_SUITE(Png, RealTypes);

TYPED_TEST(Npy, RoundTripsAnyShape) {
  USING_TYPES;
  const Folder folder;
  for (const ts::Shape& shape : {ts::Shape{}, ts::Shape(0, 2), ts::Shape(5), ts::Shape(301, 300)}) {
    const auto x = this->random(shape).transpose();
    ts::save_npy(folder / "x.npy", x);
    const auto loaded = ts::load_npy<T, Exec>(folder / "x.npy");
    EXPECT_EQ(loaded.shape(), x.shape());
    EXPECT_TRUE(equals(loaded, values_of(x)));
  }
}

TYPED_TEST(Npy, ConvertsFromTheStoredType) {
  USING_TYPES;
  const Folder folder;
  const auto load = [&](const std::string& bytes) {
    return ts::load_npy<T, Exec>(folder.with(bytes));
  };
  EXPECT_TRUE(equals(load(npy("'|u1'", "(2,)", "\x01\xff")), {1, 255}));
  EXPECT_TRUE(equals(load(npy("'|b1'", "(2,)", "\x01\0"s)), {1, 0}));
  EXPECT_TRUE(equals(load(npy("'<i2'", "()", "\xfe\xff")), {-2}));
  EXPECT_TRUE(equals(load(npy("'>i4'", "(1L,)", "\0\0\x01\x02"s)), {258}));
  EXPECT_TRUE(equals(load(npy("'<f2'", "(3,)", "\0\xc1\x01\0\0\x7c"s)), {-2.5, 0x1p-24, infinity}));
  EXPECT_TRUE(equals(load(npy("'>f8'", "(1,)", "\x3f\xf8\0\0\0\0\0\0"s)), {1.5}));
  EXPECT_TRUE(equals(load(npy("'|i1'", "(2, 3)", "\1\2\3\4\5\6", "True")), {1, 3, 5, 2, 4, 6}));
  EXPECT_TRUE(
      equals(load(npy("'|i1'", "(1,)", "\7").replace(6, 1, "\3").insert(10, 2, '\0')), {7}));
  const std::string complex = npy("'>c8'", "(1,)", "\x3f\x80\0\0\xc0\0\0\0"s);
  if (ts::is_complex<T>) {
    EXPECT_TRUE(equals(load(complex), {{1, -2}}));
  } else {
    EXPECT_ERROR(load(complex), IoError, "complex");
  }
}

TEST(NpyFiles, HaveNumPysLayout) {
  const Folder folder;
  ts::save_npy(folder / "x.npy", ts::tensor<float>({2}, {1, -2}));
  std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }";
  header.resize(117, ' ');
  EXPECT_EQ(contents(folder / "x.npy"),
            "\x93NUMPY\1\0\x76\0"s + header + "\n\0\0\x80\x3f\0\0\0\xc0"s);
}

TEST(NpyFiles, ThatAreBadNameTheCause) {
  const Folder folder;
  const auto load = [&](const std::string& bytes) {
    return ts::load_npy<float>(folder.with(bytes));
  };
  EXPECT_ERROR(ts::load_npy<float>(folder / "absent.npy"), IoError, "absent.npy", "No such file");
  EXPECT_ERROR(ts::load_npy<float>(folder / ""), IoError, "folder");
  EXPECT_ERROR(load(""), IoError, "empty");
  EXPECT_ERROR(load("1,2,3\n"), IoError, "not a .npy file");
  EXPECT_ERROR(load("PK\3\4 and so on"), IoError, ".npz");
  EXPECT_ERROR(load(npy("'>f8'", "(1,)", "\x7e\x37\xe4\x3c\x88\0\x75\x9c"s)), IoError, "1e+300",
               "does not fit");
  EXPECT_ERROR(load(npy("'<U3'", "(1,)", "")), IoError, "<U3");
  EXPECT_ERROR(load(npy("[('a', '<f4')]", "(1,)", "")), IoError, "named fields");
  EXPECT_ERROR(load(npy("'<f4'", "(x,)", "")), IoError, "damaged");
  EXPECT_ERROR(load(npy("'<f4'", "(-1,)", "")), IoError, "negative");
  EXPECT_ERROR(load(npy("'<f4'", "(1000000000000,)", "")), IoError, "cut short");
  EXPECT_ERROR(load(npy("'<f4'", "(1000000000000, 1000000000000)", "")), IoError, "2^63");
  EXPECT_ERROR(load("\x93NUMPY\2\0\xff\xff\xff\xff"s), IoError, "4294967295 bytes", "limit");
  const std::string good = npy("'|u1'", "(2,)", "ab");
  for (std::size_t size = 1; size < good.size(); ++size)
    EXPECT_ERROR(load(good.substr(0, size)), IoError, "cut short");
}

TYPED_TEST(Png, ReadsEveryKind) {
  USING_TYPES;
  const Folder folder;
  const auto expect_row = [&](const PngForm& form, const std::vector<png_byte>& row,
                              const Exacts& expected) {
    EXPECT_TRUE(this->near(ts::load_png<T, Exec>(folder.with(png(form, row)))(1), expected, 1))
        << "type " << form.colour_type << ", depth " << form.depth;
  };
  expect_row({PNG_COLOR_TYPE_GRAY, 8}, {51, 255}, {0.2L, 1});
  expect_row({PNG_COLOR_TYPE_GRAY, 8, PNG_INTERLACE_ADAM7}, {51, 255}, {0.2L, 1});
  expect_row({PNG_COLOR_TYPE_GRAY, 1}, {0x40}, {0, 1});
  expect_row({PNG_COLOR_TYPE_GRAY, 4}, {0x3f}, {0.2L, 1});
  expect_row({PNG_COLOR_TYPE_GRAY, 16}, {1, 0, 255, 255}, {256 / 65535.0L, 1});
  expect_row({PNG_COLOR_TYPE_GRAY_ALPHA, 8}, {0, 51, 255, 0}, {0, 0.2L, 1, 0});
  expect_row({PNG_COLOR_TYPE_RGB, 8}, {0, 51, 255, 255, 0, 0}, {0, 0.2L, 1, 1, 0, 0});
  expect_row({PNG_COLOR_TYPE_PALETTE, 1}, {0x40}, {0, 0, 0, 1, 0.4L, 0});
}

TYPED_TEST(Png, RoundTripsToTheNearestLevel) {
  USING_TYPES;
  const Folder folder;
  for (const ts::Shape& shape :
       {ts::Shape(3, 5), ts::Shape(3, 5, 2), ts::Shape(1, 1, 3), ts::Shape(3, 5, 4)}) {
    const auto x = ts::linspace<T, Exec>(0, 1, shape.size()).reshape(shape);
    for (const int depth : {8, 16}) {
      EXPECT_EQ(ts::save_png(folder / "x.png", x, {.bit_depth = depth}), 0);
      const auto loaded = ts::load_png<T, Exec>(folder / "x.png");
      EXPECT_EQ(loaded.shape(), shape);
      EXPECT_TRUE(
          all_close(values_of(loaded), values_of(x), 0.5 / ((1 << depth) - 1) + this->epsilon));
    }
  }
  EXPECT_EQ(ts::save_png(folder / "x.png", this->tensor({1, 3}, {-1, 1, 7})), 2);
  EXPECT_TRUE(equals(ts::load_png<T, Exec>(folder / "x.png"), {0, 1, 1}));
}

TEST(PngFiles, ThatAreBadNameTheCause) {
  const Folder folder;
  const auto load = [&](const std::string& bytes) {
    return ts::load_png<float>(folder.with(bytes));
  };
  const std::string good = png({PNG_COLOR_TYPE_GRAY, 8}, {1, 2});
  for (std::size_t size = 1; size < good.size(); ++size)
    EXPECT_ERROR(load(good.substr(0, size)), IoError, "cut short");
  EXPECT_ERROR(load(std::string(good).replace(good.size() - 16, 1, "?")), IoError, "damaged PNG");
  EXPECT_ERROR(load("\xff\xd8\xff\xe0 JFIF"), IoError, "not a PNG");
  const std::string wide =
      png({PNG_COLOR_TYPE_GRAY, 8, PNG_INTERLACE_NONE, 900000}, std::vector<png_byte>(900000));
  EXPECT_ERROR(load(wide.substr(0, 100)), IoError, "cannot hold 900000 x 2");
}

TEST(Images, SplitIntoColourPlanesWithoutAlpha) {
  const Folder folder;
  const auto image = ts::load_image<float>(
      folder.with(png({PNG_COLOR_TYPE_RGB_ALPHA, 8}, {0, 0, 0, 51, 0, 0, 0, 255})));
  ASSERT_EQ(image.planes().size(), 3U);
  for (const auto& plane : image.planes()) plane.assign(1);
  ts::save_image(folder / "x.PNG", image);
  const auto saved = ts::load_image<double>(folder / "x.PNG");
  EXPECT_EQ(saved.bit_depth, 8);
  EXPECT_TRUE(equals(saved.values(0), {1, 1, 1, 0.2, 1, 1, 1, 1}));

  const auto volume = ts::load_image<float>(folder.with(npy("'|u1'", "(2, 2, 3)", "abcdefghijkl")));
  EXPECT_EQ(volume.planes().size(), 1U);
  EXPECT_ERROR(ts::check_can_save(folder / "x.png", volume), IoError, "volume");
  EXPECT_ERROR(ts::check_can_save(folder / "x.jpg", volume), IoError, ".png or .npy");
  EXPECT_ERROR(ts::check_can_save(folder / "absent/x.npy", volume), IoError, "No such file");
  EXPECT_ERROR(ts::load_image<float>(folder.with(npy("'|u1'", "()", "a"))), ShapeError,
               "1 to 3 axes");
}

TEST(Images, OfAnyStoredShapeAndTypeGoToAPng) {
  const Folder folder;
  for (const char* const shape : {"(1, 2)", "(1, 2, 1)", "(1, 1, 2, 1)"}) {
    for (const auto& [type, data] :
         {std::pair("'|u1'", "\x33\xff"), {"'<u2'", "\x33\x33\xff\xff"}}) {
      const fs::path path = folder.with(npy(type, shape, data));
      const auto image = ts::load_image<double>(path);
      EXPECT_EQ(ts::save_image(folder / "x.png", image), 0);
      EXPECT_TRUE(equals(ts::load_png<double>(folder / "x.png"), {0.2, 1}));
      ts::save_image(folder / "x.npy", image);
      EXPECT_EQ(ts::npy_shape(folder / "x.npy"), ts::npy_shape(path));
    }
  }
  const auto counts = ts::load_image<double>(folder.with(npy("'|i1'", "(3,)", "ab\0"s)));
  EXPECT_ERROR(ts::check_can_save(folder / "x.png", counts), IoError, "most values lie above 1");
  EXPECT_ERROR(ts::load_image<double>(folder / "input", {.has_channels = true}), ShapeError,
               "channels");
}

std::string png_chunk(const std::string& name, const std::string& data) {
  const auto big_endian = [](uLong number) {
    std::array<png_byte, 4> bytes{};
    png_save_uint_32(bytes.data(), number);
    return std::string(bytes.begin(), bytes.end());
  };
  const std::string body = name + data;
  return big_endian(data.size()) + body +
         big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

TEST(Images, KeepHowAPngIsShown) {
  const Folder folder;
  constexpr std::size_t after_header = 33;
  constexpr std::size_t end_chunk = 12;
  const std::string plain = png({PNG_COLOR_TYPE_GRAY, 8}, {1, 2});
  const std::string early = png_chunk("gAMA", "\0\0\xb1\x8f"s) +
                            png_chunk("iCCP", "mine\0\0bytes"s) +
                            png_chunk("pHYs", "\0\0\x2e\x23\0\0\x2e\x23\1"s);
  const std::string late = png_chunk("eXIf", "MM\0*\0\0\0\x08"s);
  const auto image = ts::load_image<float>(folder.with(
      std::string(plain).insert(plain.size() - end_chunk, late).insert(after_header, early)));
  ts::save_image(folder / "x.png", image);
  EXPECT_EQ(contents(folder / "x.png").find(early + late), after_header);

  const auto animation =
      std::string(plain).insert(after_header, png_chunk("acTL", "\0\0\0\3\0\0\0\0"s));
  EXPECT_ERROR(ts::load_png<float>(folder.with(animation)), IoError, "animation of 3 frames");
}

TEST(Saving, ThatFailsLeavesTheOldFile) {
  const Folder folder;
  const fs::path path = folder.with("precious");
  EXPECT_ERROR(ts::save_png(path, ts::full<double>({2, 2}, not_a_number)), ValueError, "NaN");
  EXPECT_ERROR(ts::save_png(path, ts::ones<double>({2, 2, 5})), ShapeError, "(2, 2, 5)");

  const auto large = ts::ones<double>(100000);
  rlimit limit{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &limit), 0);
  const rlimit like_a_full_disk{1000, limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &like_a_full_disk), 0);
  const auto failed = throws<ts::IoError>([&] { ts::save_npy(path, large); }, {"cannot write"});
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
  static_cast<void>(std::signal(SIGXFSZ, handler));
  EXPECT_TRUE(failed);
  EXPECT_EQ(contents(path), "precious");
  EXPECT_EQ(folder.file_count(), 1);
}

TEST(Saving, ThatIsKilledLeavesTheOldFile) {
  const Folder folder;
  const fs::path path = folder.with("precious");
  // The child of a process with threads may do little, so it takes only the writer's own steps.
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    ts::detail::OutputFile file(path);
    const std::string bytes(1 << 20, 'x');
    file.write(bytes.data(), bytes.size());
    static_cast<void>(std::raise(SIGKILL));
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(WTERMSIG(status), SIGKILL);
  EXPECT_EQ(contents(path), "precious");
  ts::save_npy(path, ts::ones<float>(1));
  EXPECT_EQ(folder.file_count(), 1);
}

TEST(Saving, TwiceAtOnceLeavesTheLaterFileWhole) {
  const Folder folder;
  {
    ts::detail::OutputFile first(folder / "x");
    ts::detail::OutputFile second(folder / "x");
    first.write("first", 5);
    second.write("second", 6);
    second.commit();
    first.commit();
  }
  EXPECT_EQ(contents(folder / "x"), "first");
  EXPECT_EQ(folder.file_count(), 1);
}

struct DecimalComma : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3"; }
};

TEST(Files, AreTheSameInADecimalCommaLocale) {
  const Folder folder;
  const auto x = ts::full<double>({1000, 1}, 1234.5);
  const auto written = [&] {
    ts::save_npy(folder / "x.npy", x);
    ts::save_matrix_market(folder / "x.mtx", ts::csr_from_dense(x));
    EXPECT_TRUE(equals(ts::load_npy<double>(folder / "x.npy"), values_of(x)));
    EXPECT_TRUE(equals(ts::load_matrix_market<double>(folder / "x.mtx").to_dense(), values_of(x)));
    return contents(folder / "x.npy") + contents(folder / "x.mtx");
  };
  const std::string plain = written();
  const std::locale before = std::locale::global({std::locale::classic(), new DecimalComma});
  EXPECT_EQ(written(), plain);
  std::locale::global(before);
}

TEST(Saving, KeepsLinksAndPermissions) {
  const Folder folder;
  const fs::path target = folder.with("old");
  fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(target, folder / "link.npy");
  ts::save_npy(folder / "link.npy", ts::ones<float>(1));
  EXPECT_TRUE(equals(ts::load_npy<float>(target), {1}));
  EXPECT_EQ(fs::status(target).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(Saving, FollowsLinksToAFileThatIsNotThereYet) {
  const Folder folder;
  fs::create_symlink("target.npy", folder / "near.npy");
  fs::create_symlink("near.npy", folder / "far.npy");
  ts::save_npy(folder / "far.npy", ts::ones<float>(1));
  EXPECT_TRUE(fs::is_symlink(folder / "far.npy") && fs::is_symlink(folder / "near.npy"));
  EXPECT_TRUE(equals(ts::load_npy<float>(folder / "target.npy"), {1}));
  fs::create_symlink("loop.npy", folder / "loop.npy");
  EXPECT_ERROR(ts::save_npy(folder / "loop.npy", ts::ones<float>(1)), IoError, "loop.npy");
}

TEST(Saving, KeepsTheOwnerAndTheGroup) {
  const Folder folder;
  const fs::path path = folder.with("old");
  if (chown(path.c_str(), 1234, 5678) != 0) GTEST_SKIP() << "needs the right to give a file away";
  ts::save_npy(path, ts::ones<float>(1));
  struct stat status{};
  ASSERT_EQ(stat(path.c_str(), &status), 0);
  EXPECT_EQ(std::pair(status.st_uid, status.st_gid), std::pair(1234U, 5678U));
}

}  // namespace
}  // namespace tests

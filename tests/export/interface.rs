//! What a C++ program sees of a header.

use crate::constructs;
use cyclecast::{Model, estimators, export::CppHeader, load::Library};
use cyclecast_tests::cpp::{compile, succeed};
use std::{fs, process::Command};
use tempfile::TempDir;

fn header(models: &[&Model]) -> String {
    CppHeader::of(models.iter().copied()).text().unwrap()
}

/// The header of some models in a file's text.
fn loaded(text: &str, names: &[&str]) -> CppHeader {
    let text = format!("use cyclecast::*;\n{text}");
    let library = Library::parse("kernel.rs", &text).unwrap_or_else(|error| panic!("{error}"));
    CppHeader::of(names.iter().map(|name| library.model(name).unwrap()))
}

/// A folder with `0.hpp`, `1.hpp` and so on, and a `main.cpp` that includes them ahead of some code.
fn project(headers: &[String], code: &str) -> TempDir {
    let (folder, mut main) = (TempDir::new().unwrap(), String::new());
    for (number, header) in headers.iter().enumerate() {
        fs::write(folder.path().join(format!("{number}.hpp")), header).unwrap();
        main += &format!("#include \"{number}.hpp\"\n");
    }
    fs::write(folder.path().join("main.cpp"), main + code).unwrap();
    folder
}

/// What the program prints, which is the same from both compilers.
#[track_caller]
fn printed(folder: &TempDir, flags: &str) -> String {
    let [first, second] = ["g++", "clang++"].map(|compiler| {
        compile(folder.path(), format!("{compiler} {flags}").trim());
        succeed(&mut Command::new(folder.path().join("main")))
    });
    assert_eq!(first, second);
    first
}

#[test]
fn a_loaded_model_has_the_header_of_the_compiled_one() {
    let library = Library::parse("constructs.rs", include_str!("constructs.rs")).unwrap();
    for &model in constructs::ALL {
        let loaded = CppHeader::of([library.model(&model.name).unwrap()]);
        assert_eq!(
            loaded.first_difference(&header(&[model])),
            Ok(None),
            "{model:?}"
        );
    }
}

#[test]
fn every_estimator_exports_without_its_rust_examples() {
    let header = header(estimators::ALL);
    for model in estimators::ALL {
        assert!(
            header.contains(&format!("> {}_checked(", model.name)),
            "{}",
            model.name
        );
    }
    assert!(!header.contains("```") && !header.contains("assert_eq!"));
}

#[test]
#[ignore = "needs g++ and clang++"]
fn models_are_constants_and_need_no_exceptions() {
    let code = "#include <vector>
using namespace cyclecast;
static_assert(block_transpose(MK2, DataType::Half, 16, 40, 64) == 16308);
static_assert(!block_transpose_checked(MK2, DataType::Int, 16, 40, 64));
static_assert(folds({9, 4, 7}, 5) == 287);
static_assert(state(64, {8, 8}, 0) == 94 + 38 + 0 + 300 + 16);
static_assert(structs(SMALL, 2, true) == 40);
static_assert(views({1}, {}, {1, 2, 3}, 6, \"name\") > 0);
static_assert(float_operators(2, 7.5, 2.0, 0) == 2.0 && float_operators(8, 2.5, 0.0, 0) == 3.5);
static_assert(curves(4, 1000, 0.0) > 1e9 && tiles(1 << 30, 1 << 20, 16, 1) > 0);
static_assert(Chip_doubled(SMALL, 3).bank._0 == 24 && pair(3, 4)._0 == 18);
int main(int count, char**) {
  const std::vector<std::uint64_t> vector{9, 4, 7};
  const std::array<std::uint64_t, 3> array{9, 4, 7};
  const std::uint64_t plain[] = {9, 4, 7};
  const bool agree = folds(vector, 5) == 287 && folds(array, 5) == 287 && folds(plain, 5) == 287;
  std::printf(\"%d %d\\n\", agree, folds_checked({}, 5).has_value());
  if (count > 1) folds({}, 5);
}";
    let models = [constructs::ALL, &[estimators::block_transpose::MODEL]].concat();
    let folder = project(&[header(&models)], code);
    assert_eq!(printed(&folder, "-fno-exceptions"), "1 0\n");
    let aborted = Command::new(folder.path().join("main"))
        .arg("fail")
        .output()
        .unwrap();
    assert!(!aborted.status.success());
    assert!(
        String::from_utf8(aborted.stderr)
            .unwrap()
            .ends_with("has no items\n")
    );
}

#[test]
#[ignore = "needs g++ and clang++"]
fn headers_share_a_file_and_a_program() {
    let source = |setup: u32, name: &str| {
        let text = format!(
            "#[derive(Param)] pub struct Chip {{ pub cores: u32 }}
            pub const SMALL: Chip = Chip {{ cores: 4 }};
            const SETUP: u32 = {setup};
            #[helper] const fn twice(n: u32) -> u32 {{ 2 * n }}
            #[helper] const fn start() -> u32 {{ SETUP }}
            #[model] pub const fn {name}(chip: &Chip, sizes: &[u32]) -> u64 {{
                cost!(start() + twice(chip.cores) + sizes[0]);
            }}"
        );
        loaded(&text, &[name])
    };
    let headers = [
        source(10, "first").text().unwrap(),
        source(20, "second").text().unwrap(),
        source(30, "first").namespace("other::chip").text().unwrap(),
        header(&[estimators::cast::MODEL, estimators::gather::MODEL]),
        header(&[estimators::cast::MODEL, estimators::reduce::MODEL]),
    ];
    let code = "#include \"0.hpp\"
using namespace cyclecast;
std::uint64_t elsewhere();
static_assert(twice(4) == 8 && cast(MK2, 8, 4, 4) == 162);
int main() {
  std::printf(\"%d %d %d %d\", int(first(SMALL, {1})), int(second(SMALL, {1})),
              int(other::chip::first(other::chip::SMALL, {1})), int(elsewhere()));
}";
    let folder = project(&headers, code);
    let elsewhere = "std::uint64_t elsewhere() { return cyclecast::first(cyclecast::SMALL, {1}); }";
    let text = source(40, "first").text().unwrap() + elsewhere;
    fs::write(folder.path().join("elsewhere.cpp"), text).unwrap();
    assert_eq!(printed(&folder, "elsewhere.cpp"), "19 29 39 49");
}

#[test]
#[ignore = "needs g++ and clang++"]
fn keywords_and_users_text_are_harmless() {
    let text = r#"
/// Ends a comment */ and a line \
#[derive(Clone, Copy, Param)]
pub enum Mode { #[doc = "a trigraph ??/"] NULL, EOF, r#auto }
#[doc = "one\rint broken = \u{202e};\0"]
#[derive(Param)]
pub struct Result { pub int: u32, pub int_: u32, pub Mode: Mode, pub errno: u8, pub größe: u8 }
const BUFSIZ: u32 = 3;
#[helper] const fn div_ceil(std: u32, detail: u32) -> u32 { std + detail }
/// C:\kernels\
#[model]
pub const fn delete(new: Result, r#static: u32, u64: u32, __LINE__: u32, min_of: u32) -> u64 {
    require!(r#static > 0, "say \"no\"\\ ??! %s\n// */ é1\u{1}2");
    let (double, this) = (new.int * 2, new.int_.min(min_of));
    let delete = div_ceil(double, this).div_ceil(BUFSIZ);
    cost!(delete + u64 + __LINE__ + new.errno + new.größe + (new.Mode == Mode::EOF) as u32);
}
#[model] pub const fn operator() -> u64 { cost!(8); }
"#;
    let header = loaded(text, &["delete", "operator"]).command("cyclecast\nint x = \\");
    let code = "int main() {
  const cyclecast::Result_2 given{4, 1, cyclecast::Mode::EOF_, 10, 20};
  std::printf(\"%d %d \", int(cyclecast::delete_(given, 1, 100, 200, 5)),
              int(*cyclecast::operator_checked()));
  try { cyclecast::delete_(given, 0, 0, 0, 0); } catch (const std::domain_error& error) {
    std::fputs(error.what(), stdout);
  }
}";
    let printed = printed(&project(&[header.text().unwrap()], code), "");
    assert_eq!(printed, "334 8 delete: say \"no\"\\ ??! %s\n// */ é1\u{1}2");
}

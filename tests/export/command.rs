//! The `export` command.

use cyclecast_tests::{cpp::succeed, cyclecast, root};
use std::{fs, path::Path, process::Command};
use tempfile::TempDir;

const KERNEL: &str = include_str!("../../samples/cpp/kernel.rs");

/// A folder with the sample's models in it.
fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("kernel.rs"), KERNEL).unwrap();
    folder
}

/// Runs `cyclecast export` there, and gives all that it printed.
#[track_caller]
fn export(folder: &TempDir, arguments: &str, status: i32) -> String {
    let mut command = cyclecast!("export");
    command.current_dir(folder).args(arguments.split(' '));
    let output = command.assert().code(status).get_output().clone();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_header_has_the_names_the_docs_and_its_origin() {
    let header = export(&folder(), "scale -f kernel.rs --cpp -", 0);
    for wanted in [
        "// Source: kernel.rs\n// Command: cyclecast export scale -f kernel.rs --cpp -\n",
        "  /// How many cores it has.\n  std::uint32_t cores;\n",
        "inline constexpr Chip SMALL = {4, 8};",
        "inline constexpr std::uint32_t TILE_SETUP = 40;",
        "/// Scales a buffer, one tile at a time on each core.\n",
        "constexpr std::uint32_t vectors(const Chip& chip, std::uint32_t elements) {",
        "const u64 tile_share = share_of(tile_trips, workers);",
    ] {
        assert!(header.contains(wanted), "{wanted}\n{header}");
    }
    for unwanted in ["sum_over", "++trip", "while (", "double", "List", "<array>"] {
        assert!(!header.contains(unwanted), "{unwanted}\n{header}");
    }
}

#[test]
fn the_manual_shows_what_is_written() {
    let header = export(&folder(), "scale -f kernel.rs --namespace chip --cpp -", 0);
    let page = include_str!("../../docs/cpp.md");
    let sample = [
        header,
        include_str!("../../samples/cpp/main.cpp").to_owned(),
    ]
    .concat();
    for (fence, source) in [
        ("```cpp\n", &*sample),
        (
            "```cmake\n",
            include_str!("../../samples/cpp/CMakeLists.txt"),
        ),
    ] {
        let blocks = Vec::from_iter(page.split(fence).skip(1));
        assert!(!blocks.is_empty());
        for line in blocks
            .iter()
            .flat_map(|it| it.split("```").next().unwrap().lines())
        {
            assert!(source.contains(line), "{line}");
        }
    }
}

#[test]
fn a_check_finds_a_header_that_is_missing_edited_or_stale() {
    let (folder, command) = (folder(), "scale -f kernel.rs --cpp costs.hpp");
    let (check, path) = (
        format!("{command} --check"),
        folder.path().join("costs.hpp"),
    );
    assert!(export(&folder, &check, 1).contains("does not exist"));
    assert!(!path.exists());

    export(&folder, command, 0);
    let header = fs::read_to_string(&path).unwrap();
    assert!(export(&folder, &check, 0).contains("up to date"));
    export(&folder, &format!("{check} --namespace other"), 1);
    for edited in [
        header.replace("= 40;", "= 41;"),
        header.clone() + "\n",
        header[..900].to_owned(),
    ] {
        fs::write(&path, &edited).unwrap();
        export(&folder, &check, 1);
        assert_eq!(fs::read_to_string(&path).unwrap(), edited);
    }

    fs::write(&path, header).unwrap();
    fs::write(
        folder.path().join("kernel.rs"),
        KERNEL.replace("= 40", "= 44"),
    )
    .unwrap();
    assert!(export(&folder, &check, 1).contains("out of date from line"));
    export(&folder, command, 0);
    export(&folder, &check, 0);
}

#[test]
fn a_check_passes_over_paths_order_and_line_endings() {
    let folder = folder();
    let header = export(&folder, "scale cast -f kernel.rs --cpp -", 0);
    let saved = format!("\u{feff}{}", header.replace('\n', "\r\n"));
    fs::write(folder.path().join("costs.hpp"), saved).unwrap();
    fs::write(folder.path().join("moved.rs"), format!("\n\n{KERNEL}")).unwrap();
    export(
        &folder,
        "--check cast scale cast -f moved.rs --cpp ./costs.hpp",
        0,
    );
}

#[test]
fn bad_input_is_refused_and_nothing_is_written() {
    let folder = folder();
    let opaque = "use cyclecast::{model, opaque};
        #[opaque] fn bits(n: u64) -> u64 { n.leading_zeros().into() }
        #[model] fn count(n: u64) -> u64 { cost!(bits(n)); }";
    fs::write(folder.path().join("opaque.rs"), opaque).unwrap();
    for (arguments, wanted) in [
        ("cast transpos", "transpose"),
        ("sparse_fc", "is `#[opaque]`, so it is plain Rust"),
        ("sparse_fc", "make it a `#[helper]`"),
        ("count -f opaque.rs", "#[helper]"),
        (
            "cast --namespace my-chip",
            "`my-chip` cannot be a C++ namespace",
        ),
        ("cast --namespace chip::new", "cannot be a C++ namespace"),
        ("cast --namespace std", "cannot be a C++ namespace"),
    ] {
        for check in ["", " --check"] {
            let error = export(&folder, &format!("{arguments} --cpp out.hpp{check}"), 2);
            assert!(error.contains(wanted), "{error}");
        }
    }
    assert!(!folder.path().join("out.hpp").exists());
}

#[test]
fn only_an_exported_header_is_replaced() {
    let folder = folder();
    fs::write(folder.path().join("own.hpp"), "int answer();\n").unwrap();
    for name in ["own.hpp", "kernel.rs"] {
        let before = fs::read(folder.path().join(name)).unwrap();
        export(&folder, &format!("scale -f kernel.rs --cpp {name}"), 2);
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), before);
    }
}

#[test]
#[ignore = "needs CMake and a C++ compiler"]
fn the_cmake_sample_builds_and_runs() {
    let build = TempDir::new().unwrap();
    let command = Path::new(env!("CARGO_BIN_EXE_cyclecast-under-test"));
    let mut configure = Command::new("cmake");
    configure
        .arg("-S")
        .arg(root().join("samples/cpp"))
        .arg("-B")
        .arg(build.path());
    succeed(configure.arg(format!("-DCYCLECAST={}", command.display())));
    succeed(Command::new("cmake").arg("--build").arg(build.path()));
    let printed = succeed(&mut Command::new(build.path().join("tiling")));
    assert_eq!(printed, "tiles of 512 take 1260 cycles\n");
}

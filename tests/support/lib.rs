//! What the tests share.

pub mod cases;
pub mod ciss;
pub mod convolution;
pub mod cpp;
pub mod instances;
#[cfg(doctest)]
mod manual;
pub mod problems;
pub mod timing;

use std::path::{Path, PathBuf};

/// The root of the checkout.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The `cyclecast` command, to be run at the root of the checkout.
#[macro_export]
macro_rules! cyclecast {
    ($($argument:expr),* $(,)?) => {{
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_cyclecast-under-test"));
        command.current_dir($crate::root())$(.arg($argument))*;
        command
    }};
}

//! A constant has the value that rustc gives it, or none.

#[path = "cases/constants.rs"]
mod compiled;

use crate::{assert_refused, text, value};
use cyclecast::{Param, interpret::Arguments};

#[test]
fn constants_have_rustcs_values() {
    let library =
        text(include_str!("cases/constants.rs")).unwrap_or_else(|error| panic!("{error}"));
    macro_rules! same {
        ($($name:ident)*) => {$(
            let loaded = library.constant(stringify!($name)).unwrap_or_else(|error| panic!("{error}"));
            assert_eq!(loaded.value, compiled::$name.to_value(), "{}", loaded.path);
        )*};
    }
    same!(FOUR LATER EARLIER SHIFTS LIMITS FLOATS SINGLE SIZES ROW SLICE SQUARES PAIR CHIP LEVELS PART CYCLES CHOSEN BLOCK NAME);
    assert_eq!(library.constant("CHIP").unwrap().ty, *compiled::Chip::TYPE);
}

#[test]
fn where_rusts_arithmetic_differs_there_is_no_value() {
    for (constant, words) in [
        ("const X: u32 = (0xFFFF_FFFF << 4) >> 4;", "may lose bits"),
        (
            "const A: u8 = 200; const X: u64 = (A << 1) as u64;",
            "may lose bits",
        ),
        ("const X: u64 = (3 << 30) as u64;", "may lose bits"),
        ("const X: u64 = (3_u8 << 7) as u64;", "does not fit `u8`"),
        (
            "const fn g(mut n: u8) -> u64 { n <<= 4; n as u64 } const X: u64 = g(255);",
            "may lose bits",
        ),
        (
            "const X: u64 = { let n: u8 = 255; (n << 4) as u64 };",
            "may lose bits",
        ),
        (
            "const A: u32 = u32::MAX; const X: u64 = A.saturating_add(1) as u64;",
            "may lose bits",
        ),
        (
            "const X: u64 = u8::saturating_mul(200, 2) as u64;",
            "does not fit `u8`",
        ),
        (
            "const X: u32 = 0_u32.trailing_zeros();",
            "trailing zeros of 0",
        ),
        ("const X: u8 = 300_u32 as u8;", "does not fit `u8`"),
        ("const X: u32 = -1.5 as u32;", "negative"),
        ("const X: u32 = !0;", "expected a condition"),
        (
            "const X: u64 = { let x: f32 = 0.1; (x as f64 * 1e12) as u64 };",
            "`f32`",
        ),
        ("const A: i32 = -3; const X: u32 = (A + 5) as u32;", "`i32`"),
        (
            "const fn g() -> [u8; 2] { let mut x = [1; 2]; x[0] = 300; x } const X: u8 = g()[0];",
            "does not fit",
        ),
        ("const X: u8 = 200 + 100;", "does not fit `u8`"),
        ("const X: u32 = 1 / 0;", "cannot evaluate"),
    ] {
        assert!(text(constant).unwrap().constant("X").is_err(), "{constant}");
        assert_refused(
            &format!("{constant} #[model] fn f() -> u64 {{ cost!(X); }}"),
            words,
        );
    }
}

#[test]
fn what_no_model_needs_is_ignored() {
    let library = text(
        r#"
        use serde::Serialize;
        use std::{collections::HashMap, time::Duration};
        const WAIT: Duration = Duration::from_secs(1);
        const NAME: &str = env!("NAME");
        const OFFSET: i32 = -4;
        static mut COUNT: u32 = 0;
        enum Message { Text(String) }
        struct Cache<'a, T>(HashMap<&'a str, T>);
        impl<T> Iterator for Cache<'_, T> { type Item = T; fn next(&mut self) -> Option<T> { loop {} } }
        macro_rules! nothing { () => {} }
        fn main() { println!("{}", f()); }
        #[cfg(test)] mod tests;
        #[cfg(test)] #[model] fn f() -> u64 { cost!(nothing); }
        #[cfg_attr(not(test), cyclecast::model)] fn f() -> u64 { cost!(5); #[cfg(test)] cost!(1); }
        "#,
    );
    assert_eq!(value(&library.unwrap(), "f"), 5);
}

#[test]
fn each_constant_of_a_struct_is_a_preset() {
    let library = text(
        "use cyclecast::*;
        #[derive(Param)] pub struct Chip { cores: u32 }
        const SMALL: Chip = Chip { cores: 1 };
        const PART: Target = Target { tiles: 64, ..Target::MK2 };
        impl Chip { const LARGE: Self = Self { cores: 2 }; }
        mod old { pub const SMALL: super::Chip = super::Chip { cores: 3 }; }
        #[model] fn f(chip: &Chip, target: Target) -> u64 { cost!(chip.cores * target.tiles); }",
    )
    .unwrap();
    for (chip, target, cycles) in [
        ("SMALL", "PART", 64),
        ("large", "mk1", 2432),
        ("old::SMALL", "part", 192),
    ] {
        let mut arguments = Arguments::new(library.model("f").unwrap());
        arguments
            .parse("chip", chip)
            .unwrap()
            .parse("target", target)
            .unwrap();
        assert_eq!(arguments.evaluate(), Ok(cycles));
    }
}

#[test]
fn a_number_is_traced_to_where_it_is_written() {
    let library = text(
        "struct Costs { load: u32, store: [u32; 2] }
const STORE: u32 = 7;
const BASE: Costs = Costs { load: 2 * STORE, store: [1, STORE] };
const OWN: Costs = Costs { load: 3, ..BASE };",
    )
    .unwrap();
    let place = |name, part: &[usize]| {
        let (mut constant, mut part) = (library.constant(name).unwrap(), part);
        let mut written = constant.place(part).unwrap();
        while let Some(named) = library.named(written) {
            (constant, part) = (named, &part[written.part.len()..]);
            written = constant.place(part).unwrap();
        }
        (&*constant.path, written.site.start, written.site.literal)
    };
    assert_eq!(place("OWN", &[0]), ("OWN", (4, 33), Some(3)));
    assert_eq!(place("OWN", &[1, 1]), ("STORE", (2, 19), Some(7)));
    assert_eq!(place("BASE", &[0]), ("BASE", (3, 34), None));
    let users = &library.constant("STORE").unwrap().users;
    assert!(
        users
            .iter()
            .map(|user| (&*user.path, user.line))
            .eq([("BASE", 3)])
    );
}

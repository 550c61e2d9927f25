//! Random numbers and conditions.

use crate::{Generator, Twin};

impl Twin {
    pub fn same(text: impl ToString) -> Self {
        Self {
            model: text.to_string(),
            plain: text.to_string(),
            signed: None,
        }
    }

    /// Fills `{0}`, `{1}` and so on in a template for each language.
    pub fn fill(model: &str, plain: &str, parts: &[Twin]) -> Self {
        let fill = |template: &str, pick: fn(&Twin) -> &str| {
            let parts = parts.iter().enumerate();
            parts.fold(template.to_owned(), |text, (at, part)| {
                text.replace(&format!("{{{at}}}"), pick(part))
            })
        };
        Self {
            model: fill(model, |part| &part.model),
            plain: fill(plain, |part| &part.plain),
            signed: None,
        }
    }

    fn signed(&self) -> String {
        self.signed
            .clone()
            .unwrap_or_else(|| format!("i128::from({})", self.plain))
    }

    /// The value as an operand of `max`, where a negative one is 0.
    fn at_least_zero(self) -> Self {
        Self {
            plain: format!("u64::try_from({}.max(0)).ok()?", self.signed()),
            ..self
        }
    }

    pub fn both(template: &str, parts: &[Twin]) -> Self {
        Self::fill(template, template, parts)
    }
}

pub fn operator(sign: &str, left: Twin, right: Twin) -> Twin {
    let name = match sign {
        "+" | "-" => {
            let signed = format!("({} {sign} {})", left.signed(), right.signed());
            let (model, plain) = (
                format!("({} {sign} {})", left.model, right.model),
                format!("u64::try_from({signed}).ok()?"),
            );
            return Twin {
                model,
                plain,
                signed: Some(signed),
            };
        }
        "*" => "mul",
        "/" => "div",
        _ => "rem",
    };
    Twin::fill(
        &format!("({{0}} {sign} {{1}})"),
        &format!("{{0}}.checked_{name}({{1}})?"),
        &[left, right],
    )
}

impl Generator {
    pub fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    pub fn literal(&mut self, least: u64) -> Twin {
        Twin::same(format!("{}_u64", self.random.u64(least..6)))
    }

    /// A number that no index enters.
    pub fn fixed(&mut self, depth: u32) -> Twin {
        let inner = depth.saturating_sub(1);
        match self.random.u32(..if depth == 0 { 3 } else { 13 }) {
            0 => self.literal(0),
            1 | 2 => Twin::same(self.random.choice(&self.fixed).unwrap()),
            3..=5 => {
                let sign = self.pick(&["+", "+", "+", "*", "*", "-", "/", "%"]);
                operator(sign, self.fixed(inner), self.fixed(inner))
            }
            6 => Twin::both("{0}.div_ceil({1})", &[self.fixed(inner), self.literal(1)]),
            7 => {
                let parts = [self.fixed(inner), self.fixed(inner), self.fixed(inner)];
                Twin::both(
                    "(match kind { Kind::Red => {0}, Kind::Green if a > 2 => {1}, _ => {2} })",
                    &parts,
                )
            }
            8 => {
                let parts = [self.fixed(inner), self.fixed(inner)];
                match self.random.u32(..5) {
                    0 => Twin::fill("parts({0}, {1}).0", "plain_parts({0}, {1})?.0", &parts),
                    1 => Twin::fill("parts({0}, {1}).1", "plain_parts({0}, {1})?.1", &parts),
                    2 => Twin::fill("{0}.gcd({1})", "plain_gcd({0}, {1})", &parts),
                    3 => Twin::fill("kind.weight()", "[2_u64, 1, 4][kind as usize]", &[]),
                    _ => Twin::fill(
                        "(CHIP.lanes - CHIP.banks + CHIP.lanes * CHIP.banks / CHIP.lanes)",
                        "4_u64",
                        &[],
                    ),
                }
            }
            9 => {
                let rounding = self.pick(&["ceil", "floor", "round"]);
                let rate = self.pick(&[
                    "CHIP.rate",
                    "(CHIP.rate * CHIP.share)",
                    "(CHIP.share - CHIP.rate + 4.0)",
                    "0.25",
                ]);
                Twin::both(
                    &format!("(({{0}} as f64 / {rate}).{rounding}() as u64)"),
                    &[self.fixed(inner)],
                )
            }
            10 => {
                let (sum, subtracted) = (self.fixed(inner), self.fixed(inner));
                operator("+", operator("-", sum, subtracted), self.fixed(inner))
            }
            11 => self.fold(),
            _ if self.random.bool() => Twin::both("bits({0})", &[self.fixed(inner)]),
            _ => Twin::fill(
                "called({0}, {1})",
                "plain_called({0}, {1})?",
                &[self.fixed(inner), self.fixed(inner)],
            ),
        }
    }

    /// A fold that no outer index enters.
    fn fold(&mut self) -> Twin {
        let (item, outer) = (self.name(), std::mem::take(&mut self.moving));
        let source = match self.wild && self.random.bool() {
            true => Twin::fill(
                "list.iter().copied()",
                "list.iter().map(|&n| u64::from(n))",
                &[],
            ),
            false => Twin::both("({0}..{1})", &[self.literal(0), self.fixed(0)]),
        };
        self.moving.push(item.clone());
        let parts = [
            source,
            Twin::same(item),
            self.condition(0),
            self.near_index(),
        ];
        self.moving = outer;
        let (end, plain) = match self.random.u32(..if self.wild { 7 } else { 4 }) {
            0 => ("sum::<u64>()", "try_fold(0_u64, u64::checked_add)?"),
            1 => ("count()", "count() as u64"),
            2 => ("max().unwrap_or(7)", "max().unwrap_or(7)"),
            3 => ("min().unwrap_or(7)", "min().unwrap_or(7)"),
            4 => ("product::<u64>()", "try_fold(1_u64, u64::checked_mul)?"),
            5 => ("min().unwrap()", "min()?"),
            _ => {
                let (name, found) = *self
                    .random
                    .choice(&[("any", "true"), ("all", "false")])
                    .unwrap();
                let plain = format!(
                    "('search: {{ for {{1}} in {{0}} {{ if {{2}} == {found} {{ break 'search {found}; }} }} !{found} }} as u64)"
                );
                return Twin::fill(
                    &format!("({{0}}.{name}(|{{1}}| {{2}}) as u64)"),
                    &plain,
                    &parts,
                );
            }
        };
        // A count never looks at its items.
        let (map, item) = if end == "count()" {
            ("", "0_u64")
        } else {
            (".map(|{1}| {3})", "{3}")
        };
        Twin::fill(
            &format!("{{0}}.filter(|&{{1}}| {{2}}){map}.{end}"),
            &format!(
                "({{ let mut kept = Vec::new(); for {{1}} in {{0}} {{ if {{2}} {{ kept.push({item}); }} }} kept.into_iter().{plain} }})"
            ),
            &parts,
        )
    }

    /// A number in which each index has a slope of at most 1, as a bound of an inner loop needs.
    pub fn near_index(&mut self) -> Twin {
        let Some(index) = self.random.choice(&self.moving).map(Twin::same) else {
            return self.fixed(1);
        };
        match self.random.u32(..8) {
            0 => operator("+", index, self.fixed(0)),
            1 => Twin::both("{0}.saturating_sub({1})", &[self.fixed(0), index]),
            2 => self.fixed(1),
            _ => index,
        }
    }

    /// A number that is linear in the indices, piece by piece, unless the model is wild.
    pub fn number(&mut self, depth: u32) -> Twin {
        let inner = depth.saturating_sub(1);
        match self.random.u32(..if depth == 0 { 2 } else { 9 }) {
            0 => self.fixed(1),
            1 => self.near_index(),
            2 | 3 => operator("+", self.number(inner), self.number(inner)),
            4 => operator("*", self.number(inner), self.fixed(0)),
            5 => {
                let method = self.pick(&["{0}.min({1})", "{0}.max({1})", "{0}.abs_diff({1})"]);
                let (moving, fixed) = (self.near_index(), self.fixed(1));
                match method.contains("max") {
                    true => Twin::both(method, &[moving.at_least_zero(), fixed.at_least_zero()]),
                    false => Twin::both(method, &[moving, fixed]),
                }
            }
            6 => Twin::both(
                "(if {0} { {1} } else { {2} })",
                &[self.condition(0), self.number(inner), self.number(inner)],
            ),
            7 if self.wild => {
                let sign = self.pick(&["*", "/", "%"]);
                operator(sign, self.number(inner), self.number(inner))
            }
            7 => operator("-", Twin::same("14_u64"), self.near_index()),
            _ => operator("*", self.near_index(), self.near_index()),
        }
    }

    pub fn condition(&mut self, depth: u32) -> Twin {
        let relation = format!(
            "({{0}} {} {{1}})",
            self.pick(&["==", "==", "!=", "<", "<", "<=", ">", ">="])
        );
        match self.random.u32(..if depth == 0 { 6 } else { 8 }) {
            0 => Twin::same(self.pick(&[
                "(kind == Kind::Green)",
                "(a as f64 <= CHIP.rate)",
                "(CHIP.share < CHIP.rate)",
            ])),
            1 if self.wild => Twin::both(&relation, &[self.number(1), self.number(1)]),
            2 if self.moving.len() == 1 => {
                let scaled = operator("*", self.near_index(), self.fixed(0));
                Twin::both(&relation, &[scaled, self.fixed(1)])
            }
            3 => Twin::both(&relation, &[self.near_index(), self.literal(0)]),
            4 if self.wild => Twin::both(&relation, &[self.near_index(), self.near_index()]),
            1..6 => Twin::both(&relation, &[self.near_index(), self.fixed(1)]),
            _ => {
                let logic = self.pick(&["({0} && {1})", "({0} || {1})", "(!{0} && {1})"]);
                Twin::both(logic, &[self.condition(0), self.condition(0)])
            }
        }
    }
}

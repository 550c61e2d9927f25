//! Random statements. The plain twin of a statement is an expression for its cost.

use crate::{Generator, Twin};

impl Generator {
    pub fn name(&mut self) -> String {
        self.names += 1;
        format!("_v{}", self.names)
    }

    pub fn block(&mut self, depth: u32) -> Twin {
        let (fixed, moving) = (self.fixed.len(), self.moving.len());
        let binding = if self.random.u32(..3) == 0 {
            self.binding()
        } else {
            Twin::default()
        };
        let parts = [binding, self.site(), self.statement(depth)];
        self.fixed.truncate(fixed);
        self.moving.truncate(moving);
        Twin::fill("{0}{1}{2}", "({ {0} u64::checked_add({1}, {2})? })", &parts)
    }

    fn binding(&mut self) -> Twin {
        let name = self.name();
        let is_fixed = self.random.bool();
        let value = if is_fixed {
            self.fixed(2)
        } else {
            self.near_index()
        };
        if is_fixed {
            &mut self.fixed
        } else {
            &mut self.moving
        }
        .push(name.clone());
        Twin::both(&format!("let {name} = {{0}};\n"), &[value])
    }

    fn site(&mut self) -> Twin {
        let amount = if self.random.bool() {
            self.literal(1)
        } else {
            self.number(1)
        };
        self.cost(amount)
    }

    pub fn cost(&mut self, amount: Twin) -> Twin {
        let (model, plain) = match (self.is_fractional, self.random.u32(..6)) {
            (false, 0) if self.wild || self.moving.is_empty() => (
                "{ let _named = cost!({0}); require!(_named != 13, \"{_named}\"); }\n",
                "Some({0}).filter(|&it| it != 13)?",
            ),
            (false, _) => ("cost!({0});\n", "{0}"),
            (true, 0 | 1) => ("cost!({0});\n", "{0}.checked_mul(4)?"),
            (true, 2) => ("cost!({0} as f64 * CHIP.share);\n", "{0}.checked_mul(2)?"),
            (true, _) => ("cost!({0} as f64 / 4.0);\n", "{0}"),
        };
        Twin::fill(model, plain, &[amount])
    }

    fn statement(&mut self, depth: u32) -> Twin {
        let Some(inner) = depth.checked_sub(1) else {
            return self.leaf();
        };
        match self.random.u32(..17) {
            0 | 1 => Twin::fill(
                "if {0} {\n{1}} else {\n{2}}\n",
                "(if {0} { {1} } else { {2} })",
                &[self.condition(1), self.block(inner), self.site()],
            ),
            2 => Twin::fill(
                "match {0} {\n0 => { {1} }\n1..=2 | 4 => { {2} }\n_ => {\n{3}}\n}\n",
                "(match {0} { 0 => {1}, 1..=2 | 4 => {2}, _ => {3} })",
                &[
                    self.near_index(),
                    self.site(),
                    self.site(),
                    self.block(inner),
                ],
            ),
            3 if !self.in_barrel => {
                let factor = self.fixed(0);
                self.in_barrel = true;
                let parts = [factor, self.block(depth)];
                self.in_barrel = false;
                Twin::fill(
                    "#[barrel({0})]\n{\n{1}}\n",
                    "({ {0}.checked_sub(1)?; {0}.checked_mul({1})? })",
                    &parts,
                )
            }
            4 if self.wild || self.moving.is_empty() => Twin::fill(
                "#[parallel]\n{\n{0}{1}}\n",
                "u64::max({0}, {1})",
                &[self.site(), self.statement(depth)],
            ),
            5 if self.wild => self.list_loop(inner),
            6 | 7 if self.wild => self.stateful_loop(inner),
            8..=10 if self.wild || self.moving.is_empty() => self.tiled_loop(inner),
            _ => self.range_loop(inner),
        }
    }

    fn leaf(&mut self) -> Twin {
        match self.random.u32(..8) {
            0 => Twin::fill(
                "require!({0} || a > 3);\n",
                "({0} || a > 3).then_some(0_u64)?",
                &[self.condition(0)],
            ),
            1 => {
                let count = if self.wild {
                    self.near_index()
                } else {
                    self.fixed(0)
                };
                Twin::fill(
                    "called({0}, {1});\n",
                    if self.is_fractional {
                        "(plain_called({0}, {1})? * 4)"
                    } else {
                        "plain_called({0}, {1})?"
                    },
                    &[count, self.fixed(0)],
                )
            }
            _ => self.site(),
        }
    }
}

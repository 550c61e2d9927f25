//! Random loops.

use crate::{Generator, Twin};

impl Generator {
    fn body(&mut self, index: &str, depth: u32) -> Twin {
        self.moving.push(index.to_owned());
        let body = self.block(depth);
        self.moving.pop();
        body
    }

    fn combined(&mut self, is_parallel: bool) -> Twin {
        match is_parallel {
            true => Twin::fill("#[parallel]\n", "total.max(trip)", &[]),
            false => Twin::fill("", "total.checked_add(trip)?", &[]),
        }
    }

    pub fn range_loop(&mut self, depth: u32) -> Twin {
        let (index, is_free) = (self.name(), self.wild || self.moving.is_empty());
        let start = if self.random.u32(..3) == 0 {
            self.near_index()
        } else {
            Twin::same("0_u64")
        };
        let end = self.near_index();
        let is_parallel = (self.wild || (depth == 0 && is_free)) && self.random.u32(..4) == 0;
        // The dearest trip of a curve has no closed form.
        let body = match is_parallel && !self.wild {
            true => {
                self.moving.push(index.clone());
                let parts = [self.condition(1), self.near_index(), self.near_index()];
                self.moving.pop();
                self.cost(Twin::both("(if {0} { {1} } else { {2} })", &parts))
            }
            false => self.body(&index, depth),
        };
        let source = Twin::both("{0}..{1}", &[start, end]);
        self.shared(is_free, is_parallel, [Twin::same(index), source, body])
    }

    /// A loop of an index, its source and a body, which may be split.
    fn shared(
        &mut self,
        may_split: bool,
        is_parallel: bool,
        [index, source, body]: [Twin; 3],
    ) -> Twin {
        let mut splits = Twin::default();
        for _ in 0..[0, 0, 0, 1, 1, 1, 1, 2][self.random.usize(..8)] * usize::from(may_split) {
            let workers = if self.random.bool() {
                self.literal(1)
            } else {
                self.fixed(0)
            };
            splits = match self.random.u32(..3) {
                0 => Twin::fill(
                    "{0}#[split({1}, round_robin)]\n",
                    "{0}Err({1}),",
                    &[splits, workers],
                ),
                _ => Twin::fill("{0}#[split({1})]\n", "{0}Ok({1}),", &[splits, workers]),
            };
        }
        let total = match is_parallel {
            true => Twin::fill(
                "#[parallel]\n",
                "dearest(&[], splits)?; trips.into_iter().max().unwrap_or(0)",
                &[],
            ),
            false => Twin::fill("", "dearest(&trips, splits)?", &[]),
        };
        Twin::fill(
            "{4}{3}for {0} in {1} {\n{2}}\n",
            "({ let (splits, mut trips): (&[Result<u64, u64>], Vec<u64>) = (&[{3}], Vec::new()); for {0} in {1} { trips.push({2}); } {4} })",
            &[index, source, body, splits, total],
        )
    }

    /// A loop over tiles, whose body does anything with the size of a tile.
    pub fn tiled_loop(&mut self, depth: u32) -> Twin {
        let [length, tile, index, size] = [(); 4].map(|()| self.name());
        let (source, edge) = *self
            .random
            .choice(&[
                ("(0..{0}).step_by({1} as usize)", "{1}.min({0} - {2})"),
                (
                    "(0..{0}).step_by({1} as usize)",
                    "({2} + {1}).min({0}) - {2}",
                ),
                (
                    "(2..{0}).step_by({1} as usize)",
                    "if {2} + {1} <= {0} { {1} } else { {0} - {2} }",
                ),
                ("0..{0}.div_ceil({1})", "({0} - {2} * {1}).min({1})"),
                ("0..({0} + {1} - 1) / {1}", "{1}.min({0} - {1} * {2})"),
            ])
            .unwrap();
        let values = [self.fixed(1), self.fixed(0)];
        let names = [&length, &tile, &index].map(Twin::same);
        self.fixed.push(size.clone());
        let body = if self.wild {
            self.body(&index, depth)
        } else {
            self.block(depth)
        };
        self.fixed.pop();
        let body = Twin::fill(
            "let {0} = {1};\n{2}",
            "{ let {0} = {1}; {2} }",
            &[Twin::same(size), Twin::both(edge, &names), body],
        );
        let is_parallel = self.random.u32(..6) == 0;
        let tiles = self.shared(
            true,
            is_parallel,
            [Twin::same(index), Twin::both(source, &names), body],
        );
        let ([length, tile, _], [whole, part]) = (names, values);
        Twin::fill(
            "{\nlet ({0}, {1}) = ({2}, {3} + 1);\n{4}}\n",
            "({ let ({0}, {1}) = ({2}, {3} + 1); {4} })",
            &[length, tile, whole, part, tiles],
        )
    }

    /// A loop that carries a number and an array from one trip to the next.
    pub fn stateful_loop(&mut self, depth: u32) -> Twin {
        let [left, slots] = [(); 2].map(|()| self.name());
        let first = self.near_index();
        let (head, step) = match self.random.bool() {
            true => (
                Twin::same(format!("while {left} > 1")),
                "{0} = {0}.div_ceil(3);",
            ),
            false => (
                Twin::both("for _ in 0..{0}", &[self.fixed(0)]),
                "if {0} % 2 == 0 { {0} /= 2; } else { {0} += 3; }",
            ),
        };
        let (left, slots) = (Twin::same(left), Twin::same(slots));
        let body = self.body(&left.model, depth);
        let last = self.cost(Twin::both("({1}[0] + {0})", &[left.clone(), slots.clone()]));
        let step = Twin::both(
            &format!("{{1}}[({{0}} % 2) as usize] += {{0}}; {step}"),
            &[left.clone(), slots.clone()],
        );
        Twin::fill(
            "{\nlet (mut {0}, mut {1}) = ({2}, [0_u64; 2]);\n{3} {\n{ {4} }\n{5}\n}\n{6}}\n",
            "({ let (mut {0}, mut {1}, mut total) = ({2}, [0_u64; 2], 0_u64); {3} { total = total.checked_add({4})?; {5} } total.checked_add({6})? })",
            &[left, slots, first, head, body, step, last],
        )
    }

    pub fn list_loop(&mut self, depth: u32) -> Twin {
        let item = self.name();
        let source = self.pick(&[
            "list.iter()",
            "list.iter().rev().skip(1)",
            "list.iter().step_by(2).take(2)",
            "list[1..].iter()",
        ]);
        let is_parallel = self.random.u32(..4) == 0;
        let parts = [
            self.combined(is_parallel),
            self.body(&item, depth),
            Twin::same(item),
        ];
        let plain = source.replace("list[1..]", "list.get(1..)?");
        Twin::fill(
            &format!("{{0}}for {{2}} in {source} {{\n{{1}}}}\n"),
            &format!(
                "({{ let mut total = 0_u64; for {{2}} in {plain}.map(|&n| u64::from(n)) {{ let trip = {{1}}; total = {{0}}; }} total }})"
            ),
            &parts,
        )
    }
}

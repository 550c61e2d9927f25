//! One dimension of a convolution, and how passes and transforms change it.
//!
//! The input, the kernel and the output each lie along an [`Axis`]. A *tap* is a multiply of stored
//! elements: an output at position `o` takes the weight at `k` times the input at `o + k`.

/// Where a tensor's elements lie along a dimension. They are truncated, then spread out, then
/// padded, then flipped. Each pair is the lower end and then the upper end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    /// The stored elements.
    pub size: u64,
    /// Those that take no part. Of an output, they are zeros.
    pub truncation: [u64; 2],
    /// The distance between neighbours. Of an output, it is the stride.
    pub dilation: u64,
    /// The positions that hold no element.
    pub padding: [u64; 2],
    /// Whether the positions run backwards.
    pub flip: bool,
}

impl Axis {
    pub(super) fn plain(size: u64) -> Self {
        Self {
            size,
            truncation: [0; 2],
            dilation: 1,
            padding: [0; 2],
            flip: false,
        }
    }

    /// The elements that truncation leaves.
    pub fn kept(&self) -> u64 {
        self.size - self.truncation[0] - self.truncation[1]
    }

    /// All positions, with the gaps and the padding.
    pub fn length(&self) -> u64 {
        self.padding[0] + (self.kept() - 1) * self.dilation + 1 + self.padding[1]
    }

    pub(super) fn is_plain(&self) -> bool {
        *self == Self::plain(self.size)
    }

    /// The padding at the start (0) or the end (1) of the positions, after any flip.
    fn padding_at(&mut self, end: usize) -> &mut u64 {
        &mut self.padding[end ^ usize::from(self.flip)]
    }

    fn padded_by(self, extra: u64) -> Self {
        let padding = self.padding.map(|padding| padding + extra);
        Self { padding, ..self }
    }

    fn flipped(self) -> Self {
        let flip = !self.flip;
        Self { flip, ..self }
    }

    /// Turns elements at the start and the end of the positions into padding.
    fn trim(&mut self, unused: [u64; 2]) {
        for (end, unused) in unused.into_iter().enumerate() {
            self.truncation[end ^ usize::from(self.flip)] += unused;
            *self.padding_at(end) += unused * self.dilation;
        }
    }

    /// A single element needs neither a dilation nor a flip.
    fn simplify(&mut self) {
        if self.kept() == 1 {
            self.dilation = 1;
            if std::mem::take(&mut self.flip) {
                self.padding.reverse();
            }
        }
    }

    fn positions(&self) -> Progression {
        Progression {
            first: self.padding[usize::from(self.flip)] as i64,
            step: self.dilation as i64,
            count: self.kept() as i64,
        }
    }
}

/// The numbers `first + index * step`, for each index below `count`.
#[derive(Clone, Copy)]
struct Progression {
    first: i64,
    step: i64,
    count: i64,
}

impl Progression {
    fn last(self) -> i64 {
        self.first + (self.count - 1) * self.step
    }

    fn negated(self) -> Self {
        let first = -self.last();
        Self { first, ..self }
    }
}

/// The greatest common divisor, and a factor that takes `a` to it modulo `b`.
fn bezout(a: i64, b: i64) -> (i64, i64) {
    let (mut last, mut next) = ((a, 1), (b, 0));
    while next.0 != 0 {
        let times = last.0 / next.0;
        (last, next) = (next, (last.0 - times * next.0, last.1 - times * next.1));
    }
    last
}

/// The ways to take a number from each of three progressions so that their sum is 0.
struct ZeroSums {
    count: u64,
    /// How many numbers at the start and the end of each progression are in no such sum.
    unused: [[u64; 2]; 3],
}

impl ZeroSums {
    /// Visits each number of the shortest progression, and solves for the other two.
    fn of(progressions: [Progression; 3]) -> Self {
        let mut order = [0, 1, 2];
        order.sort_by_key(|&which| progressions[which].count);
        let [a, b, c] = order.map(|which| progressions[which]);
        let (gcd, inverse) = bezout(b.step, c.step);
        let period = c.step / gcd;

        let (mut count, mut unused) = (0, [[u64::MAX; 2]; 3]);
        for i in 0..a.count {
            // Solves `j * b.step + k * c.step == rest`, whose solutions `j` are a period apart.
            let rest = -(a.first + i * a.step + b.first + c.first);
            if rest % gcd != 0 {
                continue;
            }
            let solution = (rest / gcd % period) * inverse;
            let least = -((c.count - 1) * c.step - rest).div_euclid(b.step).min(0);
            let most = rest.div_euclid(b.step).min(b.count - 1);
            let first = least + (solution - least).rem_euclid(period);
            let last = most - (most - solution).rem_euclid(period);
            if first > last {
                continue;
            }
            count += ((last - first) / period + 1) as u64;
            let k = |j| (rest - j * b.step) / c.step;
            for (which, [low, high]) in
                order
                    .into_iter()
                    .zip([[i, i], [first, last], [k(last), k(first)]])
            {
                let [below, above] = &mut unused[which];
                *below = (low as u64).min(*below);
                *above = ((progressions[which].count - 1 - high) as u64).min(*above);
            }
        }
        Self { count, unused }
    }
}

/// One dimension of a convolution. The input's length is the sum of the other two, less 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimension {
    /// The activations.
    pub input: Axis,
    /// The weights.
    pub kernel: Axis,
    /// The results.
    pub output: Axis,
}

impl Dimension {
    /// For a kernel that is no longer than the input.
    pub(super) fn new(input: Axis, kernel: Axis, stride: u64) -> Self {
        let spare = input.length() - kernel.length();
        let (steps, left_over) = (spare / stride, spare % stride);
        let output = Axis {
            dilation: stride,
            padding: [0, left_over],
            ..Axis::plain(steps + 1)
        };
        Self {
            input,
            kernel,
            output,
        }
    }

    /// One weight, and an input for each output.
    pub(super) fn pointwise(size: u64) -> Self {
        Self::new(Axis::plain(size), Axis::plain(1), 1)
    }

    fn zero_sums(&self) -> ZeroSums {
        let input = self.input.positions().negated();
        ZeroSums::of([input, self.kernel.positions(), self.output.positions()])
    }

    /// The multiplies of a stored weight by a stored input.
    pub fn taps(&self) -> u64 {
        self.zero_sums().count
    }

    /// The same taps, without the elements and the padding at each end that have none. There must be one.
    pub(super) fn canonical(mut self) -> Self {
        let [[input_end, input_start], kernel, output] = self.zero_sums().unused;
        self.input.trim([input_start, input_end]);
        self.output.trim(output);
        self.kernel
            .trim(self.weights_out_of_reach().unwrap_or(kernel));
        for axis in [&mut self.kernel, &mut self.output] {
            for end in 0..2 {
                let shared = (*self.input.padding_at(end)).min(*axis.padding_at(end));
                *self.input.padding_at(end) -= shared;
                *axis.padding_at(end) -= shared;
            }
            axis.simplify();
        }
        self.input.simplify();
        self
    }

    /// PopLibs does not look for weights that meet only the gaps of a dilation or a stride, if the
    /// input goes on past the kernel's end. They stay in its kernel, and so they cost time.
    fn weights_out_of_reach(&self) -> Option<[u64; 2]> {
        let [input, kernel, output] =
            [self.input, self.kernel, self.output].map(|it| it.positions());
        let has_gaps = |it: Progression| it.step > 1 && it.count > 1;
        let (start, end) = (
            (input.first - output.last()).max(0),
            self.kernel.length() as i64 - 1,
        );
        let before = (start - kernel.first).max(0);
        let has_weights_at_ends =
            start >= kernel.first && before % kernel.step == 0 && kernel.last() == end;
        let is_skipped = (has_gaps(input) || has_gaps(output))
            && input.last() - output.first > end
            && (has_weights_at_ends || end - start < 2);
        is_skipped.then(|| [(before as u64).div_ceil(self.kernel.dilation), 0])
    }

    /// The gradient of the input, from that of the output and the mirrored weights.
    pub(super) fn backward(self) -> Self {
        let mut kernel = self.kernel;
        kernel.truncation.reverse();
        kernel.padding.reverse();
        let input = self.output.padded_by(kernel.length() - 1);
        Self {
            input,
            kernel,
            output: self.input,
        }
        .canonical()
    }

    /// The gradient of the weights, from the input and the gradient of the output.
    pub(super) fn weight_update(self) -> Self {
        Self {
            kernel: self.output,
            output: self.kernel,
            ..self
        }
        .canonical()
    }

    /// The same outputs, with the input and the kernel in each other's place.
    pub(super) fn swapped(self) -> Self {
        let input = self.kernel.padded_by(self.output.length() - 1).flipped();
        Self {
            input,
            kernel: self.input.flipped(),
            ..self
        }
        .canonical()
    }

    /// With one weight, a dilated input gives a dilated output. The zeros can be put in afterwards.
    pub(super) fn with_dilation_deferred(mut self) -> Self {
        let Self {
            input,
            kernel,
            output,
        } = &mut self;
        let is_copy = kernel.length() == 1 && input.padding == [0; 2] && output.padding == [0; 2];
        if is_copy && output.dilation == 1 && input.dilation > 1 {
            input.dilation = 1;
            *output = Axis::plain(input.kept());
        }
        self
    }

    /// Whether it could as well be a part of the batch.
    pub(super) fn is_like_batch(&self) -> bool {
        self.kernel.length() == 1 && self.input.is_plain() && self.output.is_plain()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::iproduct;

    /// The stored input, weight and output of each tap, by trying every triple.
    fn taps(dimension: &Dimension) -> Vec<[u64; 3]> {
        let elements = |axis: Axis| {
            (0..axis.kept()).map(move |index| {
                let position = axis.padding[0] + index * axis.dilation;
                let position = if axis.flip {
                    axis.length() - 1 - position
                } else {
                    position
                };
                (axis.truncation[0] + index, position)
            })
        };
        let [input, kernel, output] =
            [dimension.input, dimension.kernel, dimension.output].map(elements);
        iproduct!(input, kernel, output)
            .filter(|(input, kernel, output)| input.1 == kernel.1 + output.1)
            .map(|(input, kernel, output)| [input.0, kernel.0, output.0])
            .collect()
    }

    #[test]
    fn passes_and_transforms_keep_the_taps_and_trim_the_inputs_and_outputs() {
        let mut rng = fastrand::Rng::with_seed(15);
        for _ in 0..3000 {
            let mut axis = |most, padding| Axis {
                dilation: rng.u64(1..=4),
                padding: [rng.u64(..=padding), rng.u64(..=padding)],
                ..Axis::plain(rng.u64(1..=most))
            };
            let (input, kernel) = (axis(9, 8), axis(5, 0));
            if input.length() < kernel.length() {
                continue;
            }
            let dimension = Dimension::new(input, kernel, rng.u64(1..=5));
            let expected = taps(&dimension);
            assert_eq!(dimension.taps(), expected.len() as u64, "{dimension:?}");
            if expected.is_empty() {
                continue;
            }
            let forward = dimension.canonical();
            let check = |changed: Dimension, back: &dyn Fn([u64; 3]) -> [u64; 3]| {
                let own = taps(&changed);
                for (which, axis) in [(0, changed.input), (2, changed.output)] {
                    for end in [axis.truncation[0], axis.size - 1 - axis.truncation[1]] {
                        assert!(own.iter().any(|tap| tap[which] == end), "{changed:?}");
                    }
                }
                let mut original: Vec<_> = own.into_iter().map(back).collect();
                original.sort_unstable();
                assert_eq!(original, expected, "{changed:?}");
            };
            check(forward, &|tap| tap);
            check(forward.swapped(), &|[k, i, o]| [i, k, o]);
            check(forward.weight_update(), &|[i, o, k]| [i, k, o]);
            check(forward.backward(), &|[o, k, i]| [i, kernel.size - 1 - k, o]);
        }
    }
}

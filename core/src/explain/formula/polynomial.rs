//! Polynomials with rational coefficients, in atoms that are known by number. An operation gives
//! nothing if a coefficient overflows or the result is too long for anyone to read.

use num_rational::Ratio;
use num_traits::{CheckedAdd, CheckedMul, One, Signed, Zero};
use std::collections::BTreeMap;

const MAX_MONOMIALS: usize = 256;

pub(super) type Coefficient = Ratio<i128>;
/// Atoms in order, each as often as its power.
pub(super) type Monomial = Vec<usize>;

/// No coefficient is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Polynomial(pub BTreeMap<Monomial, Coefficient>);

impl Polynomial {
    pub fn term(monomial: Monomial, coefficient: Coefficient) -> Self {
        Self(
            [(monomial, coefficient)]
                .into_iter()
                .filter(|(_, it)| !it.is_zero())
                .collect(),
        )
    }

    pub fn constant(number: impl Into<i128>) -> Self {
        Self::term(Vec::new(), number.into().into())
    }

    pub fn atom(atom: usize) -> Self {
        Self::term(vec![atom], One::one())
    }

    /// Its atom, if it is just that.
    pub fn as_atom(&self) -> Option<usize> {
        let atom = self.atoms().next()?;
        (*self == Self::atom(atom)).then_some(atom)
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    /// As atoms are never negative, neither is such a polynomial.
    pub fn has_no_minus(&self) -> bool {
        self.0.values().all(Signed::is_positive)
    }

    pub fn atoms(&self) -> impl Iterator<Item = usize> {
        self.0.keys().flatten().copied()
    }

    fn add_term(&mut self, monomial: Monomial, coefficient: Coefficient) -> Option<()> {
        let sum = self
            .0
            .remove(&monomial)
            .unwrap_or_default()
            .checked_add(&coefficient)?;
        if !sum.is_zero() {
            self.0.insert(monomial, sum);
        }
        (self.0.len() <= MAX_MONOMIALS).then_some(())
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        let mut sum = self.clone();
        for (monomial, &coefficient) in &other.0 {
            sum.add_term(monomial.clone(), coefficient)?;
        }
        Some(sum)
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(&other.times(&Self::constant(-1))?)
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut product = Self::default();
        for ((left, a), (right, b)) in itertools::iproduct!(&self.0, &other.0) {
            product.add_term(
                itertools::merge(left, right).copied().collect(),
                a.checked_mul(b)?,
            )?;
        }
        Some(product)
    }

    /// Drops the powers of atoms that are 0 or 1.
    pub fn without_powers(&self, is_flag: impl Fn(usize) -> bool) -> Option<Self> {
        let mut reduced = Self::default();
        for (monomial, &coefficient) in &self.0 {
            let mut monomial = monomial.clone();
            monomial.dedup_by(|a, b| a == b && is_flag(*a));
            reduced.add_term(monomial, coefficient)?;
        }
        Some(reduced)
    }

    /// The quotient, if the divisor divides every coefficient.
    pub fn divided(&self, divisor: u64) -> Option<Self> {
        let reciprocal = (divisor > 0).then(|| Ratio::new(1, divisor.into()))?;
        let quotient = self.times(&Self::term(Vec::new(), reciprocal))?;
        quotient
            .0
            .values()
            .all(Ratio::is_integer)
            .then_some(quotient)
    }

    /// The terms that two polynomials share, each with the lesser coefficient. It is nothing if
    /// taking them out could leave a negative value, which no atom may have.
    pub fn common(&self, other: &Self) -> Self {
        if !(self.has_no_minus() && other.has_no_minus()) {
            return Self::default();
        }
        let shared = self.0.iter().filter_map(|(monomial, &a)| {
            let lesser = a.min(*other.0.get(monomial)?);
            lesser.is_positive().then(|| (monomial.clone(), lesser))
        });
        Self(shared.collect())
    }

    /// The polynomial as a sum of monomials in the chosen atoms, each times a polynomial in the rest.
    pub fn grouped(&self, is_chosen: impl Fn(usize) -> bool) -> BTreeMap<Monomial, Self> {
        let mut groups = BTreeMap::<Monomial, Self>::new();
        for (monomial, &coefficient) in &self.0 {
            let (chosen, rest) = monomial.iter().partition(|&&atom| is_chosen(atom));
            groups
                .entry(chosen)
                .or_default()
                .0
                .insert(rest, coefficient);
        }
        groups
    }

    /// The sum of `i` to this power, for `i` in `0..self`. It follows from the telescoping sum of
    /// `(i + 1)^(k + 1) - i^(k + 1)`.
    pub fn power_sum(&self, power: usize) -> Option<Self> {
        let (mut sums, mut raised) = (Vec::<Self>::new(), self.clone());
        for k in 1..=power as i128 + 1 {
            let mut sum = raised.clone();
            for (j, lower) in (0..).zip(&sums) {
                sum = sum.minus(&lower.times(&Self::constant(num_integer::binomial(k, j)))?)?;
            }
            sums.push(sum.times(&Self::term(Vec::new(), Ratio::new(1, k)))?);
            if k <= power as i128 {
                raised = raised.times(self)?;
            }
        }
        sums.pop()
    }
}

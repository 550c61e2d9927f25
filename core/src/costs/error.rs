//! What can be wrong with the inputs of a comparison.

/// Why planned and measured costs could not be compared.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CostsError {
    /// A JSON file is malformed. The message has the line and column.
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    /// PopVision's own database was given in place of its export.
    #[error("this is a PopVision database; convert it to JSON with export_profile.py")]
    NotExported,
    /// Two programs of a profile share an id.
    #[error("two programs have the id {0}")]
    DuplicateProgram(u64),
    /// A program has variables, but no type whose variables are counted.
    #[error("program {0} has `vars`, so its type must be OnTileExecute or DoExchange")]
    UnknownType(u64),
    /// A step or a program names a program that the profile lacks.
    #[error("{place} names program {id}, which is not in `programs`")]
    MissingProgram {
        /// The step or the parent program.
        place: String,
        /// The id that it names.
        id: u64,
    },
    /// A line of PopLibs' estimates is malformed or missing.
    #[error("line {line}: expected {expected}, found {found}")]
    EstimatesLine {
        /// Counted from 1.
        line: usize,
        /// What belongs there.
        expected: String,
        /// What is there.
        found: String,
    },
    /// A planner's output holds no plan.
    #[error("this JSON has no `breakdown`; expected a planner's result, with a plan that fits")]
    NoBreakdown,
    /// No step of the profile belongs to the pass.
    #[error("no step of the profile has `{0}` in its name; choose another pass")]
    NoSteps(String),
    /// The plan is not the one that ran, or the profile is cut.
    #[error("the plan has {planned} serial splits, but the profile ran {measured}")]
    SplitCount {
        /// Those of the plan.
        planned: u64,
        /// How often the profile ran its computing step.
        measured: u64,
    },
    /// A key of a profile is nearly one that it reads, and would otherwise be passed over.
    #[error("the key `{found}` is not known: did you mean `{known}`?")]
    Misspelt {
        /// The key in the file.
        found: String,
        /// The one that it is close to.
        known: &'static str,
    },
    /// A sum or product of costs does not fit.
    #[error("the costs add up to more than 64 bits hold")]
    Overflow,
}

/// Adds to a cost, exactly.
pub(super) fn add(total: &mut u64, more: u64) -> Result<(), CostsError> {
    *total = total.checked_add(more).ok_or(CostsError::Overflow)?;
    Ok(())
}

//! Real bugs, given by their names alone.

mod published;

use std::path::Path;

use repairkit_core::{Operand, OperandKind, Operator, Sample, Site, ValueType};
use serde::Deserialize;

use super::folder::hash;
use crate::Error;
use crate::plan::require_bugs;
use crate::run::files;

pub(super) struct RealBugs {
    samples: Vec<Sample>,
    /// Equal for files that differ only in how they were saved.
    pub hash: String,
}

#[derive(Deserialize)]
struct Line {
    bug: String,
    buggy: Names,
    fixed: Names,
}

#[derive(Clone, Deserialize)]
#[serde(
    untagged,
    expecting = "a site needs `callee` and `arguments`, or `left`, `operator` and `right`, and an \
                 operand needs `name`, `kind` and `type`"
)]
enum Names {
    Call {
        base: Option<String>,
        callee: String,
        arguments: Vec<Named>,
    },
    Binary {
        left: Named,
        operator: Operator,
        right: Named,
    },
}

#[derive(Clone, Deserialize)]
struct Named {
    name: String,
    kind: OperandKind,
    #[serde(rename = "type")]
    value_type: ValueType,
}

/// `known` names the bugs that a line may have, so that a misspelt one is not passed over.
pub(super) fn read(path: &Path, known: &[String]) -> Result<RealBugs, Error> {
    let (lines, text): (Vec<Line>, _) = match path.is_dir() {
        true => published::read(path)?,
        false => (files::read_lines(path)?, files::read(path)?),
    };
    let bugs: Vec<_> = lines.iter().map(|line| line.bug.clone()).collect();
    require_bugs(&bugs, known).map_err(|cause| Error::invalid(path, cause))?;
    if lines.is_empty() {
        return Err(Error::invalid(path, "holds no bug"));
    }
    let sample = |(number, line): (usize, Line)| {
        let (id, bug) = (format!("real-{number}"), line.bug.to_lowercase());
        Sample::new(id, bug, line.buggy.site(), line.fixed.site())
    };
    let rows = text.lines().map(str::trim).filter(|row| !row.is_empty());
    Ok(RealBugs {
        samples: (1..).zip(lines).map(sample).collect(),
        hash: hash(Vec::from_iter(rows).join(" ")),
    })
}

impl RealBugs {
    /// Those of one bug, as samples of this variant.
    pub fn of(&self, bug: &str, variant: Option<&str>) -> Vec<Sample> {
        let mut samples = self.samples.clone();
        samples.retain(|sample| sample.bug.eq_ignore_ascii_case(bug));
        for sample in &mut samples {
            (sample.bug, sample.variant) = (bug.into(), variant.map(Into::into));
        }
        samples
    }
}

impl Names {
    fn site(self) -> Site {
        let operand = |named: Named| Operand::new(named.name, named.kind, named.value_type);
        match self {
            Self::Call {
                base,
                callee,
                arguments,
            } => Site::call(
                base.map(Operand::identifier),
                Operand::identifier(callee),
                arguments.into_iter().map(operand).collect(),
            ),
            Self::Binary {
                left,
                operator,
                right,
            } => Site::binary(operand(left), operator, operand(right)),
        }
    }
}

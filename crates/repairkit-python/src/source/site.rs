//! Sites and their operands.

use pyo3::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use repairkit::codec::Error::NeedsSource;
use repairkit::core::{self, Edit, MutationContext, OperandKind, Protocol, SiteKind, UnknownName};

use super::sample::Sample;
use super::syntax::{File, Node, front_end_of, is_same_file};
use super::{BUILTIN, pickling};
use crate::errors::OrRaise;

/// A place where a bug can be: a call, a binary expression, or lines.
///
/// One that was built from names alone raises `NeedsSourceError` for whatever needs its file.
#[derive(Clone)]
#[pyclass(frozen, from_py_object, module = "repairkit")]
pub struct Site(pub core::Site);

/// An argument, a side of a binary expression, or a call's callee or base.
#[pyclass(frozen, module = "repairkit")]
pub struct Operand(pub core::Operand, core::Site);

pub const KINDS: [(&str, SiteKind); 3] = [
    ("call", SiteKind::Call),
    ("binary", SiteKind::Binary),
    ("line", SiteKind::Line),
];

#[pymethods]
impl Site {
    /// "call", "binary" or "line". A hunk is of the last kind.
    #[getter]
    fn kind(&self) -> Option<&'static str> {
        let (name, _) = KINDS.iter().find(|(_, kind)| *kind == self.0.kind())?;
        Some(name)
    }

    #[getter]
    fn operator(&self) -> Option<&'static str> {
        self.0.operator().map(core::Operator::symbol)
    }

    /// A call's arguments, or a binary expression's two sides.
    #[getter]
    pub fn operands(&self) -> Vec<Operand> {
        let operands = self.0.operands().iter();
        operands.map(|operand| self.operand(operand)).collect()
    }

    /// The `f` of `a.f(x)`.
    #[getter]
    fn callee(&self) -> Option<Operand> {
        Some(self.operand(&self.0.as_call()?.callee))
    }

    /// The `a` of `a.f(x)`.
    #[getter]
    fn base(&self) -> Option<Operand> {
        Some(self.operand(self.0.as_call()?.base.as_ref()?))
    }

    #[getter]
    fn file(&self) -> PyResult<File> {
        Ok(File(sourced(self.0.file())?.clone()))
    }

    #[getter]
    fn text(&self) -> PyResult<&str> {
        sourced(self.0.text())
    }

    #[getter]
    fn tokens(&self) -> PyResult<Vec<&str>> {
        Ok(sourced(self.0.tokens())?.map(|it| it.text).collect())
    }

    /// The line where it starts, counted from 1.
    #[getter]
    fn line(&self) -> PyResult<u32> {
        Ok(sourced(self.0.position())?.line)
    }

    /// The character where it starts, counted from 1.
    #[getter]
    fn column(&self) -> PyResult<u32> {
        Ok(sourced(self.0.position())?.column)
    }

    #[getter]
    fn node(&self) -> PyResult<Node> {
        sourced(self.0.node()).map(Into::into)
    }

    /// The innermost function that holds it.
    #[getter]
    fn function(&self) -> Option<Node> {
        self.0.function().map(Into::into)
    }

    /// The site with this text in its place, in an edited copy of its file.
    pub fn replace(&self, text: &str) -> PyResult<Self> {
        self.edited(&Edit::new(sourced(self.0.span())?, text))
    }

    /// The site with two operands exchanged, counted from 0.
    fn swap(&self, first: usize, second: usize) -> PyResult<Self> {
        self.edited(&self.0.swap(first, second).or_raise()?.edit)
    }

    /// The site with another operator, and any parentheses that this needs.
    fn with_operator(&self, operator: &str) -> PyResult<Self> {
        let mutation = self.0.with_operator(operator.parse().or_raise()?);
        self.edited(&mutation.or_raise()?.edit)
    }

    /// Plant a bug, such as "wrong-operator". Gives None if the strict protocol has none for this site.
    #[pyo3(signature = (bug, variant = None, *, seed = 0))]
    fn mutate(&self, bug: &str, variant: Option<&str>, seed: u64) -> PyResult<Option<Sample>> {
        let operators = BUILTIN.operators.select(bug).or_raise()?;
        let Some(operator) = operators
            .iter()
            .find(|operator| operator.applies_to(self.0.kind()))
        else {
            return Ok(None);
        };
        let known = operator.variants(Protocol::Strict);
        let variant = match variant {
            Some(name) => Some(UnknownName::find("variant", name, known).or_raise()?),
            None => known.first().copied(),
        };
        let mut rng = SplitMix64::seed_from_u64(seed);
        let mut draw = |bound| rng.random_range(0..bound);
        let mut context = MutationContext::new(Protocol::Strict, variant, &mut draw);
        let Ok(mutation) = operator.mutate(&self.0, &mut context) else {
            return Ok(None);
        };
        let Self(buggy) = self.edited(mutation.edit())?;
        let mut sample = core::Sample::new("", operator.name(), buggy, self.0.clone());
        sample.variant = variant.map(Into::into);
        Ok(Some(Sample(sample)))
    }

    fn _place(&self) -> PyResult<(&'static str, u32, u32)> {
        pickling::place(&self.0)
    }

    fn __repr__(&self) -> String {
        format!("<Site {:?}>", self.0.text().unwrap_or("without source"))
    }

    fn __eq__(&self, other: &Self) -> bool {
        is_same_site(&self.0, &other.0)
    }

    fn __hash__(&self) -> u32 {
        self.0.span().unwrap_or_default().start
    }
}

impl Site {
    fn operand(&self, operand: &core::Operand) -> Operand {
        Operand(operand.clone(), self.0.clone())
    }

    fn edited(&self, edit: &Edit) -> PyResult<Self> {
        let front_end = front_end_of(sourced(self.0.file())?)?;
        front_end.edited(&self.0, edit).map(Self).or_raise()
    }
}

#[pymethods]
impl Operand {
    /// An identifier, a literal's value, or a marker such as "<function>".
    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    #[getter]
    fn is_literal(&self) -> bool {
        self.0.kind == OperandKind::Literal
    }

    /// Such as "number", or "unknown" where the syntax does not show it.
    #[getter]
    fn r#type(&self) -> String {
        self.0.value_type.to_string()
    }

    #[getter]
    fn node(&self) -> PyResult<Node> {
        sourced(self.1.node_of(&self.0)).map(Into::into)
    }

    fn __repr__(&self) -> String {
        format!("<Operand {:?}>", self.0.name)
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.0 == other.0 && is_same_site(&self.1, &other.1)
    }

    fn __hash__(&self) -> u32 {
        self.0.span.unwrap_or_default().start
    }
}

fn is_same_site(first: &core::Site, second: &core::Site) -> bool {
    let files = first.file().zip(second.file());
    (first.shape(), first.span()) == (second.shape(), second.span())
        && files.is_none_or(|(a, b)| is_same_file(a, b))
}

pub fn sourced<T>(value: Option<T>) -> PyResult<T> {
    value.ok_or(NeedsSource).or_raise()
}

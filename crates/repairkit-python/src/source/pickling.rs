//! Files, sites and samples as plain values, from which they are parsed again.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use repairkit::core::{self, Commit, ParsedFile, Project, Shape, SiteKind, SourceFile, Span};

use super::site::sourced;
use super::{BUILTIN, File, Sample, Site, front_end_of};
use crate::errors::{OrRaise, exception};

/// A path, its text, and the encoding in which its imports are read, if it has a project.
pub type FileParts = (PathBuf, String, Option<String>);

/// A sample's id, bug, variant, project and commit, and whether it is correct.
type Facts = (
    String,
    Arc<str>,
    Option<Arc<str>>,
    Option<Arc<str>>,
    Option<Arc<Commit>>,
    bool,
);

pub fn file_parts(file: &ParsedFile) -> FileParts {
    let source = file.source();
    let encoding = (file.project().file()).map(|_| source.encoding().to_string());
    (source.path().into(), source.text().into(), encoding)
}

#[pyfunction]
pub fn restore_file(path: PathBuf, text: String, encoding: Option<&str>) -> PyResult<File> {
    let mut front_ends = BUILTIN.front_ends.clone();
    let mut source = SourceFile::new(&path, text).or_raise()?;
    if let Some(encoding) = encoding {
        front_ends = front_ends.with_encoding(encoding.parse().or_raise()?);
        source = source.with_project(&Project::on_disk(front_ends.for_path(&path).or_raise()?));
    }
    let parsed = front_ends.for_path(&path).or_raise()?.parse(source);
    parsed.map(File).or_raise()
}

/// A site's shape, and its lines or else its bytes.
pub fn place(site: &core::Site) -> PyResult<(&'static str, u32, u32)> {
    let span = sourced(site.span())?;
    Ok(match site.shape() {
        Shape::Line(line) => ("line", *line, *line + 1),
        Shape::Hunk(lines) => ("hunk", lines.start, lines.end),
        _ => ("expression", span.start, span.end),
    })
}

#[pyfunction]
pub fn restore_site(file: &File, shape: &str, start: u32, end: u32) -> PyResult<Site> {
    let File(file) = file;
    let site = match shape {
        "line" => core::Site::line(file, start).or_raise(),
        "hunk" => core::Site::hunk(file, start..end).or_raise(),
        _ => (front_end_of(file)?.site_at(file.covering(Span::new(start, end))))
            .ok_or_else(|| exception("SourceError", "the pickled site is not in its file".into())),
    };
    site.map(Site)
}

/// A sample's facts as JSON, and for a mutant the text that stands in the place of its fix.
pub fn sample_parts(sample: &core::Sample) -> PyResult<(String, Option<String>)> {
    let core::Sample {
        id,
        bug,
        variant,
        project,
        commit,
        is_correct,
        ..
    } = sample;
    let facts = serde_json::to_string(&(id, bug, variant, project, commit, is_correct));
    Ok((facts.or_raise()?, mutant_text(sample)))
}

fn mutant_text(sample: &core::Sample) -> Option<String> {
    let span = sample
        .fixed
        .span()
        .filter(|_| sample.fixed.kind() != SiteKind::Line)?;
    let (buggy, fixed) = (sample.buggy.file()?, sample.fixed.file()?);
    let end = (span.end + buggy.span().end).checked_sub(fixed.span().end)?;
    let before = Span::new(0, span.start);
    let is_alike = span.start <= end
        && buggy.slice(before) == fixed.slice(before)
        && buggy.slice(Span::new(end, buggy.span().end))
            == fixed.slice(Span::new(span.end, fixed.span().end));
    is_alike.then(|| buggy.slice(Span::new(span.start, end)).into_owned())
}

/// `buggy` is a site, or what [`sample_parts`] gave for a mutant.
#[pyfunction]
pub fn restore_sample(facts: &str, buggy: Bound<'_, PyAny>, fixed: Site) -> PyResult<Sample> {
    let (id, bug, variant, project, commit, is_correct): Facts =
        serde_json::from_str(facts).or_raise()?;
    let buggy = match buggy.extract::<&str>() {
        _ if is_correct => fixed.clone(),
        Ok(text) => fixed.replace(text)?,
        Err(_) => buggy.extract()?,
    };
    let mut sample = core::Sample::new(id, bug, buggy.0, fixed.0);
    (sample.variant, sample.project) = (variant, project);
    (sample.commit, sample.is_correct) = (commit, is_correct);
    Ok(Sample(sample))
}

//! One line of a split: a source file and its samples, or a pair of token lists.

use std::borrow::Cow;
use std::sync::Arc;

use repairkit_core::{Commit, Edit, FrontEnd, ParsedFile, Sample, Site, Span};
use serde::{Deserialize, Serialize};

/// A sample of imported text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TextPair {
    /// Its line in the files it came from, after `validation-` or `test-` if those were given apart.
    pub id: String,
    /// The input.
    pub source: Vec<String>,
    /// The target.
    pub target: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FileRecord {
    pub path: String,
    pub project: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<Arc<Commit>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Arc<str>>,
    /// On disk, what may stand in the place of `text`: the edits that make it from the previous record's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<Edit>>,
    pub samples: Vec<SampleRecord<'static>>,
}

/// A site, given by `span`, `line` or `lines`, and either an `edit` that breaks it or a `fix` that mends it.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SampleRecord<'a> {
    pub id: Cow<'a, str>,
    pub bug: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<Cow<'a, str>>,
    /// The bytes of a call or binary expression.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// A hunk's first line, and the line after its last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<[u32; 2]>,
    /// The file is correct, and this plants the bug.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<Edit>,
    /// The file holds the bug, and this removes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<Edit>,
    /// The id of a second sample: the correct site, with itself as the target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correct_id: Option<Cow<'a, str>>,
    /// What tells a duplicate, in a data set that is yet to be merged with others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<u128>,
}

impl SampleRecord<'_> {
    /// The buggy sample, and the correct one if there is one.
    pub(super) fn into_samples(
        self,
        file: &ParsedFile,
        front_end: &dyn FrontEnd,
    ) -> Result<(Sample, Option<Sample>), String> {
        let (buggy, fixed) = self
            .sites(file, front_end)
            .map_err(|cause| format!("sample {}: {cause}", self.id))?;
        let mut sample = Sample::new(self.id, self.bug, buggy, fixed);
        sample.variant = self.variant.map(Into::into);
        let correct = self.correct_id.map(|id| {
            let mut correct = Sample::correct(id, sample.bug.clone(), sample.fixed.clone());
            correct.variant = sample.variant.clone();
            correct
        });
        Ok((sample, correct))
    }

    fn sites(
        &self,
        file: &ParsedFile,
        front_end: &dyn FrontEnd,
    ) -> Result<(Site, Site), Box<dyn std::error::Error>> {
        let site = match (self.lines, self.line, self.span) {
            (Some([start, end]), ..) => Site::hunk(file, start..end)?,
            (_, Some(line), _) => Site::line(file, line)?,
            (.., Some(span)) => (front_end.site_at(file.covering(span)))
                .filter(|site| site.span() == Some(span))
                .ok_or("no site has its span")?,
            _ => return Err("it has neither a span nor a line".into()),
        };
        match (&self.edit, &self.fix) {
            (Some(edit), None) => Ok((front_end.edited(&site, edit)?, site)),
            (None, Some(fix)) => Ok((site.clone(), front_end.edited(&site, fix)?)),
            _ => Err("it needs either an edit or a fix".into()),
        }
    }
}

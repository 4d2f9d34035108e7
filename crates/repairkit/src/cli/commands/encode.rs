use std::path::PathBuf;

use clap::Args;
use repairkit_codec::Input;
use repairkit_core::{Protocol, Sample, Site, SiteKind};
use repairkit_corpus::{Dataset, join_tokens};
use repairkit_repair::{Samples, Task};
use serde::Serialize;
use serde_json::json;

use crate::cli::output::{Format, note};
use crate::cli::{Result, Toolkit};
use crate::workflow::at;

/// Show a file's sites as a model would read them
#[derive(Args)]
#[command(after_help = "Example:\n  repairkit encode app.js --repr TF1 --line 12")]
pub struct Encode {
    /// A source file
    file: PathBuf,
    /// The representation
    #[arg(long, value_name = "NAME")]
    repr: String,
    /// Only the sites that start on this line
    #[arg(long, value_name = "N")]
    line: Option<u32>,
    /// Fit the representation on this data set's training split, and not on the file itself
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

#[derive(Serialize)]
struct Encoded {
    line: u32,
    column: u32,
    kind: SiteKind,
    tokens: Vec<String>,
}

impl Encode {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let info = toolkit.representations.get(&self.repr)?.info();
        let pair = toolkit.representations.pair(&self.repr, &self.repr)?;
        let (file, front_end) = toolkit.parse(&self.file)?;
        if let Some(line) = self.line {
            Site::line(&file, line).map_err(at(&self.file))?;
        }
        let mut sites = front_end.sites(&file);
        if info.applies_to(SiteKind::Line) {
            let lines = 1..=file.source().line_count();
            sites.extend(lines.filter_map(|line| Site::line(&file, line).ok()));
        }
        sites.retain(|site| info.applies_to(site.kind()));

        let codecs = match &self.data {
            Some(folder) => {
                let data = Dataset::open(folder)?;
                let training = Samples::training(&data, &toolkit.front_ends)?;
                Task::for_encoding(&pair, &training)?.codecs().clone()
            }
            None => {
                let as_sample = |site: &Site| Sample::correct("", "", site.clone());
                pair.fit(Protocol::Strict, sites.iter().map(as_sample))
            }
        };
        let mut encoded = Vec::new();
        for site in &sites {
            let is_wanted = |line| self.line.is_none_or(|wanted| wanted == line);
            if let Some(position) = site.position().filter(|position| is_wanted(position.line)) {
                encoded.push(Encoded {
                    line: position.line,
                    column: position.column,
                    kind: site.kind(),
                    tokens: codecs.encode_source(Input::new(site))?,
                });
            }
        }
        if encoded.is_empty() {
            note(format!("there is no site that {} applies to", info.name));
        }
        let json = json!({ "representation": info.name, "sites": encoded });
        format.print(&json, |out| {
            encoded.iter().try_for_each(|site| {
                let tokens = join_tokens(&site.tokens);
                writeln!(out, "{}:{}\t{tokens}", site.line, site.column)
            })
        })
    }
}

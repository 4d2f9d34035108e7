//! A report as a folder of files.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Experiment, Report, Section, latex, overview, plot, slug};
use crate::Error;
use crate::run::files;

const TABLES: &str = "tables";
const PLOTS: &str = "plots";

impl Report<'_> {
    /// Writes every format into a folder, and gives the paths.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>, Error> {
        let json = serde_json::to_string_pretty(self).map_err(|e| Error::Render(e.to_string()))?;
        let mut contents = vec![
            ("report.html".to_owned(), self.html()?),
            ("report.json".to_owned(), json + "\n"),
            ("report.tex".to_owned(), self.latex()),
        ];
        if let Some(run) = self.run {
            contents.push(("overview.svg".to_owned(), overview(&[run])?));
        }
        contents.extend(self.parts()?);
        for &section in Section::ALL {
            contents.push((format!("{section}.csv"), self.csv(section)?));
        }
        // What an earlier report had may be gone from this one.
        if folder.as_ref().join("report.json").is_file() {
            for parts in [TABLES, PLOTS] {
                let stale = fs::read_dir(folder.as_ref().join(parts))
                    .into_iter()
                    .flatten()
                    .flatten();
                stale
                    .filter(|it| is_part(&it.file_name().to_string_lossy()))
                    .for_each(|it| _ = fs::remove_file(it.path()));
            }
        }
        let write = |(name, text): (String, String)| {
            let path = folder.as_ref().join(name);
            files::write(&path, &text).map(|()| path)
        };
        contents.into_iter().map(write).collect()
    }

    /// Each table and each plot as a file of its own.
    fn parts(&self) -> Result<Vec<(String, String)>, Error> {
        let mut parts = Vec::new();
        for table in &self.tables {
            parts.push((
                format!("{TABLES}/{}.tex", table.slug()),
                latex::float(table),
            ));
            let plot = plot::of_table(table)?;
            parts.extend(plot.map(|it| (format!("{PLOTS}/{}.svg", table.slug()), it)));
        }
        for Experiment {
            bug,
            protocol,
            systems,
        } in self.experiments()
        {
            for (number, system) in (1..).zip(&systems) {
                let Some(curve) = plot::Curve::of(system) else {
                    continue;
                };
                // Rows may differ only in what a slug leaves out.
                let name = slug([
                    "curve",
                    &protocol.to_string(),
                    bug,
                    &number.to_string(),
                    system.name,
                ]);
                let figure = curve.figure(&format!("{}, {bug}", system.name))?;
                parts.push((format!("{PLOTS}/{name}.svg"), figure));
            }
        }
        Ok(parts)
    }
}

/// Whether a report may have written a file of this name. A user's own, such as a plot turned into a PDF, stay.
fn is_part(name: &str) -> bool {
    let mut kinds = Section::ALL
        .iter()
        .map(Section::to_string)
        .chain(["curve".into()]);
    (name.ends_with(".tex") || name.ends_with(".svg"))
        && kinds.any(|it| name.starts_with(&(it + "-")))
}

//! A report as a folder of files.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::{Report, Section, latex, overview, plot, slug};
use crate::Error;
use crate::run::files;

const TABLES: &str = "tables";
const PLOTS: &str = "plots";
const OVERVIEW: &str = "overview.svg";
/// Names the files of the last report, so that the next can remove them.
const LIST: &str = ".files";

impl Report<'_> {
    /// Writes every format into a folder, and gives the paths.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>, Error> {
        let json = serde_json::to_string_pretty(self).map_err(|e| Error::Render(e.to_string()))?;
        let mut contents = vec![
            ("report.html".to_owned(), self.html()?),
            ("report.json".to_owned(), json + "\n"),
            ("report.tex".to_owned(), self.latex()),
        ];
        if let Some(run) = self.run.as_deref() {
            contents.push((OVERVIEW.to_owned(), overview(&[run])?));
        }
        contents.extend(self.parts()?);
        let is_wanted =
            |section: &&Section| self.run.is_some() || !self.tables(**section).is_empty();
        for &section in Section::ALL.iter().filter(is_wanted) {
            contents.push((format!("{section}.csv"), self.csv(section)?));
        }
        let list = folder.as_ref().join(LIST);
        // Only what an earlier report wrote is removed, and never a path that leads out of the folder.
        for name in fs::read_to_string(&list).unwrap_or_default().lines() {
            let mut parts = Path::new(name).components();
            if parts.all(|part| matches!(part, Component::Normal(_))) {
                _ = fs::remove_file(folder.as_ref().join(name));
            }
        }
        let names = contents.iter().map(|(name, _)| format!("{name}\n"));
        files::write(&list, &String::from_iter(names))?;
        let write = |(name, text): (String, String)| {
            let path = folder.as_ref().join(name);
            files::write(&path, &text).map(|()| path)
        };
        contents.into_iter().map(write).collect()
    }

    /// Whether an [evaluation's report](Self::of_evaluation) would replace nothing there but an earlier one.
    pub fn has_room_for_evaluation(folder: &Path) -> bool {
        let entries = folder.read_dir();
        let is_empty = entries.map_or(!folder.exists(), |mut entries| entries.next().is_none());
        is_empty || folder.join(LIST).is_file() && !folder.join(OVERVIEW).exists()
    }

    /// Each table and each plot as a file of its own.
    fn parts(&self) -> Result<Vec<(String, String)>, Error> {
        let mut parts = Vec::new();
        for table in &self.tables {
            let name = table.slug();
            parts.push((format!("{TABLES}/{name}.tex"), latex::float(table)));
            let plot = plot::of_table(table)?;
            parts.extend(plot.map(|svg| (format!("{PLOTS}/{name}.svg"), svg)));
        }
        for experiment in self.experiments() {
            let (bug, protocol) = (experiment.bug, experiment.protocol);
            for (number, system) in (1..).zip(&experiment.systems) {
                let Some(curve) = plot::Curve::of(system) else {
                    continue;
                };
                // Rows may differ only in what a slug leaves out.
                let name = slug([format!("curve {protocol} {bug} {number} {}", system.name)]);
                let figure = curve.figure(&format!("{}, {bug}", system.name))?;
                parts.push((format!("{PLOTS}/{name}.svg"), figure));
            }
        }
        Ok(parts)
    }
}

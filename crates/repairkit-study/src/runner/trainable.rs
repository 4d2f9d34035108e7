//! Rows whose model is not one of ours.

use std::fs;
use std::path::Path;

use repairkit_repair::TokenModel;
use repairkit_seq2seq::{Pairs, Progress};

use super::{Event, Report, Runner};
use crate::run::files;
use crate::{Error, Fitting, Row};

impl Runner {
    /// The model that the trainable of this name makes of training and validation pairs, and its last report.
    pub(super) fn fit(
        &self,
        name: &str,
        row: &Row,
        folder: &Path,
        [training, validation]: &[Pairs; 2],
        report: Report,
    ) -> Result<(Box<dyn TokenModel>, Progress), Error> {
        if training.is_empty() {
            return Err(repairkit_seq2seq::Error::NoPairs { too_long: 0 }.into());
        }
        let folder = &folder.join(files::MODEL);
        _ = fs::remove_dir_all(folder);
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        let fitting = Fitting {
            training,
            validation,
            settings: &row.settings,
            folder,
        };
        let mut last = Progress::default();
        let model = self.trainables[name].fit(fitting, &mut |progress| {
            report(Event::Step(row, progress));
            last.clone_from(progress);
        })?;
        Ok((model, last))
    }
}

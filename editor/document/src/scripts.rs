//! Particle scripts that are being edited. What is typed stays a draft until it is saved.

use std::collections::BTreeMap;

use transom_formats::{AssetPath, FileError, text};

use crate::renaming::NameChange;
use crate::{Document, Refusal};

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Draft {
    /// What the file held when the typing began.
    base: String,
    text: String,
}

pub type Drafts = BTreeMap<AssetPath, Draft>;

impl Document {
    fn stored_text(&self, path: &AssetPath) -> Result<String, FileError> {
        Ok(text::decode(&self.assets.read(path)?).into_owned())
    }

    /// Its draft, or else its file.
    pub fn script_text(&self, path: &AssetPath) -> Result<String, FileError> {
        self.drafts.get(path).map_or_else(|| self.stored_text(path), |draft| Ok(draft.text.clone()))
    }

    pub fn drafts(&self) -> &Drafts {
        &self.drafts
    }

    pub fn restore_drafts(&mut self, drafts: Drafts) {
        self.drafts = drafts;
    }

    /// Whether its file has changed under its draft.
    pub fn has_conflict(&self, path: &AssetPath) -> bool {
        self.drafts
            .get(path)
            .is_some_and(|draft| self.stored_text(path).is_ok_and(|now| now != draft.base && now != draft.text))
    }

    pub fn set_draft(&mut self, path: &AssetPath, text: String) {
        let base = self.drafts.remove(path).map_or_else(|| self.stored_text(path).unwrap_or_default(), |old| old.base);
        self.drafts.extend((text != base).then(|| (path.clone(), Draft { base, text })));
        self.revision += 1;
    }

    pub fn drop_draft(&mut self, path: &AssetPath) {
        self.drafts.remove(path);
        self.revision += 1;
    }

    /// For `text` that was made from `shown`. If the file no longer holds that, the two are in conflict.
    pub fn edit_draft(&mut self, path: &AssetPath, shown: &str, text: String) {
        self.drafts.entry(path.clone()).or_insert_with(|| Draft { base: shown.into(), text: String::new() });
        self.set_draft(path, text);
    }

    /// Changes the file, within the open transaction, if it has no draft and still holds what was shown.
    pub fn change_script(&mut self, path: &AssetPath, shown: &str, text: String) -> Result<(), Refusal> {
        if !self.drafts.contains_key(path) && self.stored_text(path).is_ok_and(|stored| stored == shown) {
            return self.write_script(path, &text);
        }
        self.edit_draft(path, shown, text);
        Ok(())
    }

    /// The drafts as they must be after a renaming, given what that makes of a script's text.
    pub(crate) fn renamed_drafts(
        &self,
        change: &NameChange,
        relinked: impl Fn(&AssetPath, &str) -> Option<String>,
    ) -> Drafts {
        let renamed = |(path, draft): (&AssetPath, &Draft)| {
            let [base, text] = [&draft.base, &draft.text].map(|text| relinked(path, text).unwrap_or(text.clone()));
            match change {
                NameChange::File { from, to } if from.matches(path) => (to.clone(), Draft { base, text }),
                _ => (path.clone(), Draft { base, text }),
            }
        };
        self.drafts.iter().map(renamed).collect()
    }

    fn write_script(&mut self, path: &AssetPath, text: &str) -> Result<(), Refusal> {
        self.rewrite_asset(path, text::encode_like(&self.assets.read(path).unwrap_or_default(), text))
    }

    /// Over whatever the file holds now, as one step that can be undone.
    pub fn save_draft(&mut self, path: &AssetPath) -> Result<(), Refusal> {
        if let Some(draft) = self.drafts.get(path).cloned() {
            self.edit(&format!("Edit {}", path.file_name()), |document| document.write_script(path, &draft.text))?;
            self.drop_draft(path);
        }
        Ok(())
    }

    /// Refuses at the first whose file has changed.
    pub fn save_drafts(&mut self) -> Result<(), Refusal> {
        self.drafts.clone().keys().try_for_each(|path| match self.has_conflict(path) {
            true => {
                Err(Refusal(format!("{path} was changed outside Transom; choose a version in the Particles panel")))
            }
            false => self.save_draft(path),
        })
    }
}

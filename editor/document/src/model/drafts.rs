//! Scripts that are being edited. What is typed stays a draft until it is saved.

use std::collections::BTreeMap;

use transom_core::AssetPath;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Draft {
    /// What the file held when the typing began.
    pub(crate) base: String,
    pub(crate) text: String,
}

pub type Drafts = BTreeMap<AssetPath, Draft>;

//! The models that a level uses, each baked once however many copies there are.

mod build;
mod pieces;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use build::build;
pub(crate) use build::simplified;
use transom_assets::Assets;
use transom_core::model::BakedModel;
use transom_core::{AssetPath, Model};
use transom_jobs::Job;

use crate::cache;

const CACHE_EXTENSION: &str = "model";

pub(crate) type Baked = Vec<(AssetPath, Option<Arc<BakedModel>>)>;

/// How slow work is done.
#[derive(Clone, Debug, Default)]
pub enum BakeMode {
    /// At once and from nothing, as exports need.
    #[default]
    Wait,
    /// As a job, with a stand-in meanwhile. Results are kept in the folder, which may be emptied at any time.
    Background { cache: Option<PathBuf> },
}

#[derive(Default)]
pub(crate) struct Models {
    mode: BakeMode,
    users: BTreeMap<AssetPath, usize>,
    stale: BTreeSet<AssetPath>,
    /// Newer requests replace older ones.
    waiting: BTreeMap<AssetPath, Arc<Model>>,
    /// Its result counts only if that model is still the one that waits.
    running: Option<(AssetPath, Arc<Model>, Job<Option<BakedModel>>)>,
}

impl Models {
    pub fn new(mode: BakeMode) -> Self {
        Self { mode, ..Self::default() }
    }

    pub fn count(&mut self, path: &AssetPath, change: isize) {
        let users = self.users.entry(path.clone()).or_default();
        let was_used = *users > 0;
        *users = users.saturating_add_signed(change);
        if was_used != (*users > 0) {
            self.stale.insert(path.clone());
        }
    }

    pub fn copies_of(&self, path: &AssetPath) -> usize {
        self.users.get(path).copied().unwrap_or_default()
    }

    pub fn reloaded(&mut self, path: &AssetPath) {
        self.stale.extend(self.users.contains_key(path).then(|| path.clone()));
    }

    pub fn is_busy(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// What has changed since this was last called.
    pub fn take_baked(&mut self, assets: &Assets) -> Baked {
        let mut baked: Baked = std::mem::take(&mut self.stale)
            .into_iter()
            .map(|path| (path.clone(), self.bake(path, assets).map(Arc::new)))
            .collect();
        if let Some((path, model, job)) = self.running.take_if(|(.., job)| job.is_finished())
            && self.waiting.get(&path).is_some_and(|wanted| Arc::ptr_eq(wanted, &model))
        {
            self.waiting.remove(&path);
            // If it failed, the stand-in stays.
            baked.extend(job.wait().ok().map(|result| (path, result.map(Arc::new))));
        }
        if let (None, Some((path, model)), BakeMode::Background { cache }) =
            (&self.running, self.waiting.first_key_value(), &self.mode)
        {
            let (own, cache) = (model.clone(), cache.clone());
            let job = Job::spawn("bake model", move |_| build_and_keep(&own, cache.as_deref()));
            self.running = Some((path.clone(), model.clone(), job));
        }
        baked
    }

    fn bake(&mut self, path: AssetPath, assets: &Assets) -> Option<BakedModel> {
        self.waiting.remove(&path);
        if self.users.get(&path) == Some(&0) {
            self.users.remove(&path);
            return None;
        }
        let model = assets.model(&path);
        let BakeMode::Background { cache } = &self.mode else { return build(&model, true) };
        if build::is_slow(&model) {
            let kept = cache.as_ref().and_then(|folder| cache::read(folder, build::key(&model), CACHE_EXTENSION));
            if let Some(kept) = kept.and_then(|bytes| BakedModel::read(&bytes).ok()) {
                return Some(kept);
            }
            self.waiting.insert(path, model.clone());
        }
        build(&model, false)
    }
}

fn build_and_keep(model: &Model, cache: Option<&Path>) -> Option<BakedModel> {
    let baked = build(model, true)?;
    if let Some(folder) = cache {
        cache::keep(folder, build::key(model), CACHE_EXTENSION, &baked.write());
    }
    Some(baked)
}

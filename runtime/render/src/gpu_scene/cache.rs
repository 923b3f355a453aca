use std::sync::{Arc, Weak};

use foldhash::HashMap;

/// What was made from shared values, each kept as long as its value lives.
///
/// It is keyed by address. The weak reference keeps that address from being used again, and makes `Arc::make_mut`
/// move the value, so a changed value has a new key.
pub(super) struct GpuCache<T, G> {
    entries: HashMap<usize, (Weak<T>, G)>,
    added: usize,
}

impl<T, G> Default for GpuCache<T, G> {
    fn default() -> Self {
        Self { entries: HashMap::default(), added: 0 }
    }
}

impl<T, G> GpuCache<T, G> {
    pub fn contains(&self, source: &Arc<T>) -> bool {
        self.entries.contains_key(&Arc::as_ptr(source).addr())
    }

    pub fn get(&self, source: &Arc<T>) -> Option<&G> {
        self.entries.get(&Arc::as_ptr(source).addr()).map(|(_, made)| made)
    }

    pub fn get_or_insert(&mut self, source: &Arc<T>, make: impl FnOnce() -> G) -> &mut G {
        let entry = self.entries.entry(Arc::as_ptr(source).addr()).or_insert_with(|| {
            self.added += 1;
            (Arc::downgrade(source), make())
        });
        &mut entry.1
    }

    pub fn values(&self) -> impl Iterator<Item = &G> {
        self.entries.values().map(|(_, made)| made)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut G> {
        self.entries.values_mut().map(|(_, made)| made)
    }

    /// Drops the entries whose values are gone. Gives how many were added since the last sweep.
    pub fn sweep(&mut self) -> usize {
        self.entries.retain(|_, (source, _)| source.strong_count() > 0);
        std::mem::take(&mut self.added)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_made_once_and_lives_as_long_as_its_source() {
        let (mut cache, source) = (GpuCache::default(), Arc::new(1));
        assert_eq!([2, 3].map(|made| *cache.get_or_insert(&source, || made)), [2, 2]);
        assert_eq!((cache.sweep(), cache.sweep(), cache.values().count()), (1, 0, 1));
        drop(source);
        cache.sweep();
        assert_eq!(cache.values().count(), 0);
    }
}

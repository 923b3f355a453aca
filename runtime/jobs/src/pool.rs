use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Runs long parallel work on threads of its own. In rayon's global pool it would keep an edit's short work waiting.
pub fn in_background_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<Option<ThreadPool>> =
        LazyLock::new(|| ThreadPoolBuilder::new().thread_name(|index| format!("background {index}")).build().ok());
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

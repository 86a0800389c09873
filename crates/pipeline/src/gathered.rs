//! A list that many threads add to.

use std::sync::{Mutex, MutexGuard};

const SHARDS: usize = 16;

/// Each thread has a shard of its own, because a lock that passes between cores costs more than a
/// cached step does. The items come out in no particular order.
pub struct Gathered<T>(Box<[Shard<T>; SHARDS]>);

/// It is aligned so that no two share a cache line.
#[repr(align(128))]
struct Shard<T>(Mutex<Vec<T>>);

impl<T> Gathered<T> {
    pub fn push(&self, item: T) {
        self.lock(rayon::current_thread_index().unwrap_or(0) % SHARDS).push(item);
    }

    pub fn take(&self) -> Vec<T> {
        let mut items = std::mem::take(&mut *self.lock(0));
        for shard in 1..SHARDS {
            items.extend(std::mem::take(&mut *self.lock(shard)));
        }
        items
    }

    fn lock(&self, shard: usize) -> MutexGuard<'_, Vec<T>> {
        self.0[shard].0.lock().expect("nothing panics with the lock")
    }
}

impl<T> Default for Gathered<T> {
    fn default() -> Self {
        Self(Box::new(std::array::from_fn(|_| Shard(Mutex::default()))))
    }
}

//! Times contestants in turn, so that the machine's drift hits all alike.

use std::time::{Duration, Instant};

use anyhow::Result;

pub type Contestant<'a> = Box<dyn FnMut() -> Result<()> + 'a>;

const FEWEST_ROUNDS: usize = 5;

/// Each contestant's median time in microseconds.
pub fn medians(mut contestants: Vec<Contestant<'_>>, time: Duration) -> Result<Vec<f64>> {
    let mut samples = vec![Vec::new(); contestants.len()];
    let mut order: Vec<usize> = (0..contestants.len()).collect();
    let mut random = 1u64;
    let start = Instant::now();
    while samples[0].len() < FEWEST_ROUNDS || start.elapsed() < time {
        // Shuffled, since a run is faster or slower for what ran just before it.
        for index in 1..order.len() {
            random = random
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            order.swap(index, (random >> 33) as usize % (index + 1));
        }
        for &index in &order {
            let before = Instant::now();
            contestants[index]()?;
            samples[index].push(before.elapsed());
        }
    }
    let median = |mut times: Vec<Duration>| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e6
    };
    Ok(samples.into_iter().map(median).collect())
}

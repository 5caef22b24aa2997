//! Times benchmarks in turn, so that a change in the machine's speed affects all alike.

use std::time::{Duration, Instant};

use anyhow::Result;

/// One operation to time.
pub type Benchmark<'a> = Box<dyn FnMut() -> Result<()> + 'a>;

/// How long each set of benchmarks runs.
pub const TIME_PER_SET: Duration = Duration::from_secs(8);
/// How long the benchmarks of a whole table run.
pub const TIME_PER_TABLE: Duration = Duration::from_secs(40);
const MIN_ROUNDS: usize = 5;

/// Each benchmark's median time in microseconds.
pub fn medians(benchmarks: Vec<Benchmark<'_>>, time: Duration) -> Result<Vec<f64>> {
    Ok(samples(benchmarks, time)?.into_iter().map(median).collect())
}

/// The first benchmark's median time, and for each other how much longer it took in the same round.
/// A difference of two medians would be far off where the machine changes its pace during a run.
pub fn medians_over_first(benchmarks: Vec<Benchmark<'_>>, time: Duration) -> Result<Vec<f64>> {
    let samples = samples(benchmarks, time)?;
    let over_first = |own: &Vec<f64>| own.iter().zip(&samples[0]).map(|(a, b)| a - b).collect();
    let others = samples[1..].iter().map(over_first);
    Ok([samples[0].clone()]
        .into_iter()
        .chain(others)
        .map(median)
        .collect())
}

/// The median of how many times longer one benchmark took than another in the same round.
pub fn median_ratio(times: &[f64], others: &[f64]) -> f64 {
    median(times.iter().zip(others).map(|(a, b)| a / b).collect())
}

/// The median of some times. There must be at least one.
pub fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// Each benchmark's time in each round, in microseconds.
pub fn samples(mut benchmarks: Vec<Benchmark<'_>>, time: Duration) -> Result<Vec<Vec<f64>>> {
    let mut samples = vec![Vec::new(); benchmarks.len()];
    let mut order: Vec<usize> = (0..benchmarks.len()).collect();
    let mut random = 1u64;
    let start = Instant::now();
    while samples[0].len() < MIN_ROUNDS || start.elapsed() < time {
        // Shuffled, since a run is faster or slower for what ran just before it.
        for index in 1..order.len() {
            random = random
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            order.swap(index, (random >> 33) as usize % (index + 1));
        }
        for &index in &order {
            let before = Instant::now();
            benchmarks[index]()?;
            samples[index].push(before.elapsed().as_secs_f64() * 1e6);
        }
    }
    Ok(samples)
}

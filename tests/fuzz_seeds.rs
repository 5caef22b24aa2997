//! Replays the fuzzers' seeds, among them every input that once found a bug.

use field_guard_testkit::{files, fuzz};

#[test]
fn every_seed_passes_its_fuzzers_assertions() {
    for (name, target) in fuzz::TARGETS {
        for seed in files::list(&format!("fuzz/seeds/{name}"), "seed") {
            println!("{}", seed.display());
            target(&std::fs::read(seed).unwrap());
        }
    }
}

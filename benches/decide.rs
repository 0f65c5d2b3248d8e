//! From two JSON texts to a verdict with witnesses, beside `serde_json` parsing the same texts.
//! `cargo bench --bench decide -- PAIRS.jsonl` prints one JSON line a pair; `benches/run.py` sums them up.

use std::hint::black_box;
use std::time::Instant;

use serde_json::{Value, json};

/// The same as the command's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const REPEATS: usize = 7;

fn median_seconds<T>(work: impl Fn() -> T) -> f64 {
    let once = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64()
    };
    let mut seconds: Vec<_> = (0..REPEATS).map(once).collect();
    seconds.sort_by(f64::total_cmp);
    seconds[REPEATS / 2]
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with("--"))
        .ok_or("pass a file of pairs")?;
    for line in std::fs::read_to_string(path)?.lines() {
        let pair: Value = serde_json::from_str(line)?;
        let (first, second) = (pair["a"].to_string(), pair["b"].to_string());
        let status = poldrift::compare(&first, &second)?.status().name();
        let decide = median_seconds(|| {
            poldrift::compare(&first, &second).map(|verdict| verdict.examples().count())
        });
        let parse =
            median_seconds(|| [&first, &second].map(|text| serde_json::from_str::<Value>(text)));
        println!(
            "{}",
            json!({ "id": pair["id"], "status": status, "decide": decide, "parse": parse })
        );
    }
    Ok(())
}

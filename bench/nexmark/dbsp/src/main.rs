//! nexmark-dbsp QUERY FOLDER WORKERS BATCH
//!
//! Runs a query over the folder's events, BATCH bids to a transaction. Prints the seconds from the first transaction to
//! the end of the last, and then each change of the result as CSV, with + or - in front.

mod input;
mod q4;
mod q5;
mod q9;
mod query;
mod text;

use std::error::Error;
use std::io::{BufWriter, Write, stdout};
use std::path::Path;
use std::time::Instant;

use dbsp::mimalloc::MiMalloc;
use dbsp::{IndexedZSetReader, Runtime};

use input::{batches, read};
use query::{Inputs, Query};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

const WATERMARK_DELAY_MS: i64 = 4000;

fn run<Q: Query>(folder: &Path, workers: usize, batch: usize) -> Result<(), Box<dyn Error>> {
    let bids = read(&folder.join("bid.csv"), Q::bid)?;
    let auctions = match Q::AUCTION {
        Some(parse) => read(&folder.join("auction.csv"), parse)?,
        None => Vec::new(),
    };
    let starts: Vec<i64> = bids.iter().step_by(batch).map(|bid| bid.time).collect();
    let mut auctions = batches(auctions, &starts);
    let mut bids = batches(bids, &starts);

    let (mut engine, (auctions_in, bids_in, watermark_in, output)) = Runtime::init_circuit(workers, |circuit| {
        let (auctions, auctions_in) = circuit.add_input_indexed_zset();
        let (bids, bids_in) = circuit.add_input_indexed_zset();
        let (given, watermark_in) = circuit.add_input_stream::<i64>();
        // A transaction has several steps, and only its first is given a value.
        let held = given.stream_fold(0, |held: isize, given| held.max(*given as isize));
        let watermark = held.apply(|held| *held as i64);
        let result = Q::plan(&Inputs {
            auctions,
            bids,
            watermark: watermark.typed_box(),
        });
        let output = result.accumulate_output();
        Ok((auctions_in, bids_in, watermark_in, output))
    })?;

    let mut changes = Vec::new();
    let began = Instant::now();
    for ((start, auctions), bids) in starts.iter().zip(&mut auctions).zip(&mut bids) {
        watermark_in.set_for_all(start - WATERMARK_DELAY_MS);
        auctions_in.append(auctions);
        bids_in.append(bids);
        engine.transaction()?;
        changes.push(output.concat());
    }
    let seconds = began.elapsed().as_secs_f64();

    let mut out = BufWriter::new(stdout().lock());
    writeln!(out, "{seconds}")?;
    for (key, value, weight) in changes.iter().flat_map(|batch| batch.iter()) {
        let sign = if weight < 0 { '-' } else { '+' };
        for _ in 0..weight.abs() {
            writeln!(out, "{sign}{key},{}", Q::show(key, &value))?;
        }
    }
    Ok(out.flush()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [query, folder, workers, batch] = &arguments[..] else {
        return Err("usage: nexmark-dbsp QUERY FOLDER WORKERS BATCH".into());
    };
    let run = match query.as_str() {
        "q4" => run::<q4::Q4>,
        "q5" => run::<q5::Q5>,
        "q9" => run::<q9::Q9>,
        _ => return Err(format!("there is no query {query}").into()),
    };
    run(Path::new(folder), workers.parse()?, batch.parse()?)
}

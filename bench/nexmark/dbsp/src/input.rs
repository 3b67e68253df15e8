//! Reads the generator's files, and cuts them into batches. None of this is timed.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use dbsp::ZWeight;
use dbsp::utils::Tup2;
use time::format_description::BorrowedFormatItem;
use time::macros::format_description;
use time::{OffsetDateTime, PrimitiveDateTime};

const TIME_FORMAT: &[BorrowedFormatItem] =
    format_description!("[year]-[month]-[day] [hour]:[minute]:[second].[subsecond digits:3]");
const NANOSECONDS_IN_MS: i128 = 1_000_000;

/// An auction or a bid. Times are milliseconds since 1970.
pub struct Event<V> {
    pub auction: i64,
    pub time: i64,
    pub columns: V,
}

impl<V> Event<V> {
    /// Both files start each line with the auction's id.
    pub fn new(fields: &[&str], time: i64, columns: V) -> Self {
        Self {
            auction: number(fields[0]),
            time,
            columns,
        }
    }
}

pub type Parser<V> = fn(&[&str]) -> Event<V>;
pub type Batch<V> = Vec<Tup2<i64, Tup2<V, ZWeight>>>;

pub fn number(field: &str) -> i64 {
    field.parse().expect("an integer")
}

pub fn timestamp(field: &str) -> i64 {
    let time = PrimitiveDateTime::parse(field, TIME_FORMAT).expect("a timestamp");
    (time.assume_utc().unix_timestamp_nanos() / NANOSECONDS_IN_MS) as i64
}

pub fn show_timestamp(time: i64) -> String {
    OffsetDateTime::from_unix_timestamp_nanos(i128::from(time) * NANOSECONDS_IN_MS)
        .expect("a time that was read")
        .format(TIME_FORMAT)
        .expect("a format that fits")
}

pub fn read<V>(path: &Path, parse: Parser<V>) -> io::Result<Vec<Event<V>>> {
    BufReader::new(File::open(path)?)
        .lines()
        .map(|line| Ok(parse(&line?.split(',').collect::<Vec<_>>())))
        .collect()
}

/// A batch for each start, with the events from then until the next. The first also has those before it.
pub fn batches<V>(events: Vec<Event<V>>, starts: &[i64]) -> Vec<Batch<V>> {
    let mut batches: Vec<Batch<V>> = starts.iter().map(|_| Vec::new()).collect();
    for event in events {
        let index = starts[1..].partition_point(|start| *start <= event.time);
        batches[index].push(Tup2(event.auction, Tup2(event.columns, 1)));
    }
    batches
}

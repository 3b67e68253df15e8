//! For each window of 10 seconds, every 2, the auctions with most bids.

use dbsp::utils::Tup2;

use crate::input::{Event, Parser, timestamp};
use crate::query::{Inputs, Query, Rows};

const SLIDE_MS: i64 = 2000;
const SLIDES_IN_WINDOW: i64 = 5;

pub struct Q5;

/// Every key here starts with the end of its window.
fn is_open(Tup2(end, _): &Tup2<i64, i64>, watermark: &i64) -> bool {
    end > watermark
}

impl Query for Q5 {
    type Auction = ();
    /// Its time.
    type Bid = i64;
    type Rest = i64;

    const AUCTION: Option<Parser<()>> = None;

    fn bid(fields: &[&str]) -> Event<i64> {
        let time = timestamp(fields[5]);
        Event::new(fields, time, time)
    }

    fn plan(inputs: &Inputs<(), i64>) -> Rows<i64, i64> {
        // An auction's bids in one slide become one weighted row, before they go to five windows.
        let counts = inputs
            .bids
            .map_index(|(auction, time)| (*auction, time / SLIDE_MS))
            .flat_map_index(|(&auction, &slide)| {
                (1..=SLIDES_IN_WINDOW).map(move |n| (Tup2((slide + n) * SLIDE_MS, auction), ()))
            })
            .aggregate_linear_postprocess_retain_keys(&inputs.watermark, is_open, |_| 1i64, |n| n);
        // Counts only grow, so one that is taken back is never the greatest.
        let most = counts
            .map_index(|(Tup2(end, _), count)| (*end, *count))
            .chain_aggregate(|count, _| *count, |most: i64, count, _| most.max(*count))
            .map_index(|(end, most)| (Tup2(*end, *most), ()));
        let by_count = counts.map_index(|(Tup2(end, auction), count)| (Tup2(*end, *count), *auction));
        most.accumulate_integrate_trace_retain_keys(&inputs.watermark, is_open);
        by_count.accumulate_integrate_trace_retain_keys(&inputs.watermark, is_open);
        by_count.join_index(&most, |Tup2(_, count), auction, _| Some((*auction, *count)))
    }

    fn show(_: i64, count: &i64) -> String {
        count.to_string()
    }
}

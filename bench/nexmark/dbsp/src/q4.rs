//! For each category, the average of its auctions' highest bids.

use dbsp::utils::Tup2;

use crate::input::{Event, Parser, number, timestamp};
use crate::query::{Inputs, Query, Rows, row};

row! { Auction { time: i64, expires: i64, category: i64 } }
row! { Bid { time: i64, price: i64 } }

pub struct Q4;

impl Query for Q4 {
    type Auction = Auction;
    type Bid = Bid;
    type Rest = i64;

    const AUCTION: Option<Parser<Auction>> = Some(|fields| {
        let auction = Auction {
            time: timestamp(fields[5]),
            expires: timestamp(fields[6]),
            category: number(fields[8]),
        };
        Event::new(fields, auction.time, auction)
    });

    fn bid(fields: &[&str]) -> Event<Bid> {
        let bid = Bid {
            time: timestamp(fields[5]),
            price: number(fields[2]),
        };
        Event::new(fields, bid.time, bid)
    }

    fn plan(inputs: &Inputs<Auction, Bid>) -> Rows<i64, i64> {
        inputs.expire_by(|auction| auction.expires, |bid| bid.time);
        inputs
            .auctions
            .join_index(&inputs.bids, |id, auction, bid| {
                (auction.time..=auction.expires)
                    .contains(&bid.time)
                    .then_some((Tup2(*id, auction.category), bid.price))
            })
            .chain_aggregate(|price, _| *price, |most: i64, price, _| most.max(*price))
            .map_index(|(Tup2(_, category), price)| (*category, *price))
            .aggregate_linear_postprocess(|price| Tup2(*price, 1i64), |Tup2(sum, n)| sum / n)
    }

    fn show(_: i64, average: &i64) -> String {
        average.to_string()
    }
}

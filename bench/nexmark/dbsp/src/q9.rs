//! Each auction with its winning bid.

use std::cmp::Reverse;

use dbsp::utils::Tup2;

use crate::input::{Event, Parser, number, show_timestamp, timestamp};
use crate::query::{Inputs, Query, Rows, row};
use crate::text::Text;

row! {
    Auction {
        time: i64,
        expires: i64,
        initial_bid: i64,
        reserve: i64,
        seller: i64,
        category: i64,
        item_name: Text,
        description: Text,
        extra: Text,
    }
}
row! { Bid { time: i64, price: i64, bidder: i64, extra: Text } }

impl Bid {
    /// The least wins.
    fn place(&self) -> (Reverse<i64>, i64, &Text) {
        (Reverse(self.price), self.time, &self.extra)
    }
}

pub struct Q9;

impl Query for Q9 {
    type Auction = Auction;
    type Bid = Bid;
    // The bid stands first, so that sorting these seldom compares text.
    type Rest = Tup2<Bid, Auction>;

    const AUCTION: Option<Parser<Auction>> = Some(|fields| {
        let auction = Auction {
            item_name: fields[1].into(),
            description: fields[2].into(),
            initial_bid: number(fields[3]),
            reserve: number(fields[4]),
            time: timestamp(fields[5]),
            expires: timestamp(fields[6]),
            seller: number(fields[7]),
            category: number(fields[8]),
            extra: fields[9].into(),
        };
        Event::new(fields, auction.time, auction)
    });

    fn bid(fields: &[&str]) -> Event<Bid> {
        let bid = Bid {
            bidder: number(fields[1]),
            price: number(fields[2]),
            time: timestamp(fields[5]),
            extra: fields[6].into(),
        };
        Event::new(fields, bid.time, bid)
    }

    fn plan(inputs: &Inputs<Auction, Bid>) -> Rows<i64, Self::Rest> {
        inputs.expire_by(|auction| auction.expires, |bid| bid.time);
        inputs
            .auctions
            .join_index(&inputs.bids, |id, auction, bid| {
                (auction.time..=auction.expires)
                    .contains(&bid.time)
                    .then(|| (*id, Tup2(bid.clone(), auction.clone())))
            })
            .chain_aggregate(
                |first, _| first.clone(),
                |best: Self::Rest, next, _| {
                    if next.0.place() < best.0.place() {
                        next.clone()
                    } else {
                        best
                    }
                },
            )
    }

    fn show(id: i64, Tup2(bid, auction): &Self::Rest) -> String {
        [
            auction.item_name.0.to_string(),
            auction.description.0.to_string(),
            auction.initial_bid.to_string(),
            auction.reserve.to_string(),
            show_timestamp(auction.time),
            show_timestamp(auction.expires),
            auction.seller.to_string(),
            auction.category.to_string(),
            auction.extra.0.to_string(),
            id.to_string(),
            bid.bidder.to_string(),
            bid.price.to_string(),
            show_timestamp(bid.time),
            bid.extra.0.to_string(),
        ]
        .join(",")
    }
}

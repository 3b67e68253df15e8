//! What the queries have in common. Each follows the plan of its SQL, with what a stream allows: a maximum keeps one
//! value, and state behind the watermark is freed.

use dbsp::dynamic::DynData;
use dbsp::{DBData, OrdIndexedZSet, RootCircuit, Stream, TypedBox};

use crate::input::{Event, Parser};

pub type Rows<K, V> = Stream<RootCircuit, OrdIndexedZSet<K, V>>;

/// Auctions and bids are both keyed by the auction's id.
pub struct Inputs<A: DBData, B: DBData> {
    pub auctions: Rows<i64, A>,
    pub bids: Rows<i64, B>,
    pub watermark: Stream<RootCircuit, TypedBox<i64, DynData>>,
}

impl<A: DBData, B: DBData> Inputs<A, B> {
    /// A join of the two forgets the rows whose time is behind the watermark.
    pub fn expire_by(&self, of_auction: fn(&A) -> i64, of_bid: fn(&B) -> i64) {
        self.auctions
            .accumulate_integrate_trace_retain_values(&self.watermark, move |row, at| of_auction(row) >= *at);
        self.bids
            .accumulate_integrate_trace_retain_values(&self.watermark, move |row, at| of_bid(row) >= *at);
    }
}

pub trait Query: 'static {
    /// Only the columns that the query reads.
    type Auction: DBData;
    type Bid: DBData;
    /// The result's columns after the first, which is its key.
    type Rest: DBData;

    /// None if the query reads no auctions.
    const AUCTION: Option<Parser<Self::Auction>>;

    fn bid(fields: &[&str]) -> Event<Self::Bid>;
    fn plan(inputs: &Inputs<Self::Auction, Self::Bid>) -> Rows<i64, Self::Rest>;
    fn show(key: i64, rest: &Self::Rest) -> String;
}

/// Declares a struct that dbsp can hold. Rows sort by their fields in order.
macro_rules! row {
    ($(#[$comment:meta])* $name:ident { $($field:ident: $kind:ty),+ $(,)? }) => {
        $(#[$comment])*
        #[derive(
            Clone, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd, feldera_macros::IsNone,
            rkyv::Archive, rkyv::Deserialize, rkyv::Serialize, size_of::SizeOf,
        )]
        #[archive_attr(derive(Eq, Ord, PartialEq, PartialOrd))]
        pub struct $name {
            $($field: $kind),+
        }
    };
}
pub(crate) use row;

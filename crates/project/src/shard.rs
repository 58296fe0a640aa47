//! Divides the tests among the machines of a CI matrix.

use std::str::FromStr;

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// One of several parts that together hold each test exactly once. Written `K/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shard {
    /// From 1 to `count`.
    number: u64,
    count: u64,
}

impl Shard {
    /// Only the test's own words decide, so it stays in its shard when files move or other tests come and go.
    pub(crate) fn holds(self, type_name: &str, method: &str, first_line: &str) -> bool {
        let hash =
            [type_name, method, first_line].iter().fold(0, |hash, part| xxh3_64_with_seed(part.as_bytes(), hash));
        hash % self.count == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        match text.split_once('/').map(|(number, count)| (number.parse(), count.parse())) {
            Some((Ok(number), Ok(count))) if (1..=count).contains(&number) => Ok(Shard { number, count }),
            _ => Err("write K/N with K from 1 to N, such as 2/4"),
        }
    }
}

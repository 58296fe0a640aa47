//! The inputs of the benchmarks of texts, which are the same in every run.

use std::fmt::Write;

use fastrand::Rng;
use serde_json::json;

pub const ASCII: &[&str] = &["ka", "lo", "mim", "a", "ten", "net", "ol", "u", "et", "ri", "sch", "po"];
pub const ACCENTS: &[&str] = &["ka", "lo", "mim", "a", "ten", "net", "ol", "u", "et", "ré", "sch", "po"];
pub const CYRILLIC: &[&str] = &["ка", "ло", "мим", "а", "тен", "нет", "ол", "у", "ет", "ри", "ш", "по"];

const NAMES: [&str; 8] = ["ann", "bob", "carla", "dmitri", "eve", "farid", "grace", "hiro"];

fn word(random: &mut Rng, syllables: &[&str]) -> String {
    (0..random.usize(1..=5)).map(|_| syllables[random.usize(..syllables.len())]).collect()
}

fn sentence(random: &mut Rng, syllables: &[&str], words: usize) -> String {
    (0..words).map(|_| word(random, syllables)).collect::<Vec<_>>().join(" ")
}

pub fn prose(syllables: &[&str], words: usize) -> String {
    sentence(&mut Rng::with_seed(1), syllables, words)
}

/// One line in a thousand has an accent.
pub fn log(bytes: usize) -> String {
    let (mut log, mut random) = (String::new(), Rng::with_seed(2));
    while log.len() < bytes {
        let [day, hour, minute, second] = [1..29, 0..24, 0..60, 0..60].map(|range| random.u8(range));
        let (level, status) = if random.u8(..20) == 0 { ("ERROR", 500) } else { ("INFO", 200) };
        let user = if random.u16(..1000) == 0 { "zoë" } else { NAMES[random.usize(..NAMES.len())] };
        let (page, duration) = (random.u16(..500), random.u16(1..2000));
        let message = sentence(&mut random, ASCII, 4);
        _ = write!(log, "2027-01-{day:02}T{hour:02}:{minute:02}:{second:02} {level} {user} ");
        _ = writeln!(log, "/api/items/{page} {status} {duration} {message}");
    }
    log
}

/// An array of orders, with strings, whole numbers, fractions, escapes and a few accents.
pub fn orders(bytes: usize) -> String {
    let (mut document, mut random) = (String::from("["), Rng::with_seed(3));
    while document.len() < bytes {
        let item = |random: &mut Rng| {
            let price = f64::from(random.u32(..100_000)) / 100.0 + 0.005;
            json!({"name": word(random, ASCII), "count": random.u8(1..10), "price": price})
        };
        let order = json!({
            "id": random.u32(..),
            "customer": {"name": sentence(&mut random, ACCENTS, 2), "account": NAMES[random.usize(..NAMES.len())]},
            "items": (0..random.u8(1..5)).map(|_| item(&mut random)).collect::<Vec<_>>(),
            "location": [random.f64() * 90.0 + 0.5, random.f64() * 180.0 + 0.5],
            "note": random.bool().then(|| format!("\"{}\"\n", sentence(&mut random, ASCII, 8))),
            "paid": random.bool(),
        });
        _ = write!(document, "{}{order}", if document.len() > 1 { "," } else { "" });
    }
    document + "]"
}

//! Texts, narrow and wide.

use fastrand::Rng;
use strict_runtime::Primitive::*;

use crate::harness::{CHARACTER, Harness, NUMBERS, character, number};

/// Few letters, so that parts are often found.
fn any_text(random: &mut Rng, longest: usize) -> String {
    let alphabets: [&[char]; 4] =
        [&['a', 'b'], &['a', 'a', 'a', 'a', 'a', 'é'], &['a', 'B', ' ', '\n', '\r'], &['a', 'ß', '🙂', '\u{a0}']];
    let alphabet = alphabets[random.usize(0..4)];
    (0..random.usize(0..=longest)).map(|_| alphabet[random.usize(0..alphabet.len())]).collect()
}

#[test]
fn searches_agree_with_the_standard_library() {
    let mut random = Rng::with_seed(4);
    for _ in 0..5000 {
        let mut harness = Harness::new();
        let (whole, new) = (any_text(&mut random, 60), any_text(&mut random, 2));
        let inner = whole.chars().skip(random.usize(0..40)).take(random.usize(1..16)).collect();
        let part = if random.bool() { inner } else { any_text(&mut random, 12) };
        let [text, wanted, replacement] = [&whole, &part, &new].map(|each| harness.text(each));
        let index = |byte: Option<usize>| byte.map_or(-1.0, |byte| whole[..byte].chars().count() as f64);
        let start = random.u8(0..20);
        let start_byte = whole.char_indices().map(|(byte, _)| byte).chain([whole.len()]).nth(start.into());
        let from_start = start_byte.and_then(|byte| Some(byte + whole[byte..].find(&part)?));
        assert_eq!(harness.number_from(TextIndexOf, &[text, wanted, number(start)]), index(from_start));
        assert_eq!(harness.number_from(TextLastIndexOf, &[text, wanted]), index(whole.rfind(&part)));
        assert_eq!(harness.holds(TextContains, &[text, wanted]), whole.contains(&part));
        assert_eq!(harness.holds(TextStartsWith, &[text, wanted, number(0)]), whole.starts_with(&part));
        assert_eq!(harness.holds(TextEndsWith, &[text, wanted]), whole.ends_with(&part));
        assert_eq!(harness.holds(TextLess, &[text, wanted]), whole < part);
        assert_eq!(harness.holds(TextEqual, &[text, wanted]), whole == part);
        if part.is_empty() {
            continue;
        }
        assert_eq!(harness.number_from(TextCount, &[text, wanted]), whole.matches(&part).count() as f64);
        assert_eq!(harness.text_from(TextReplace, &[text, wanted, replacement]), whole.replace(&part, &new));
        let pieces = harness.texts_from(TextSplit, &[text, wanted]);
        assert_eq!(pieces, whole.split(&part).collect::<Vec<_>>());
        let pieces = harness.texts(&pieces);
        assert_eq!(harness.text_from(TextCombine, &[pieces, wanted]), whole);
    }
}

#[test]
fn texts_are_equal_by_every_character_whatever_their_room() {
    let mut harness = Harness::new();
    let longer = harness.text(&"a".repeat(30));
    for length in 0..20 {
        let (exact, unshared) = (harness.text(&"a".repeat(length)), harness.text(&"a".repeat(30)));
        let roomy = harness.update(TextTake, &[unshared, number(length as u8)]);
        assert!(harness.holds(TextEqual, &[exact, roomy]) && !harness.holds(TextEqual, &[exact, longer]));
        assert_eq!(harness.number_from(ValueHash, &[exact]), harness.number_from(ValueHash, &[roomy]));
        for position in 0..length {
            let other = harness.text(&format!("{}b{}", "a".repeat(position), "a".repeat(length - position - 1)));
            assert!(!harness.holds(TextEqual, &[exact, other]), "character {position} of {length}");
        }
    }
}

#[test]
fn new_forms_agree_with_the_standard_library() {
    let mut random = Rng::with_seed(5);
    for _ in 0..3000 {
        let mut harness = Harness::new();
        let (whole, count) = (any_text(&mut random, 20), random.u8(0..12));
        let text = harness.text(&whole);
        assert_eq!(harness.text_from(TextTrim, &[text]), whole.trim());
        assert_eq!(harness.text_from(TextTrimStart, &[text]), whole.trim_start());
        assert_eq!(harness.text_from(TextTrimEnd, &[text]), whole.trim_end());
        assert_eq!(harness.text_from(TextUpper, &[text]), whole.to_uppercase());
        assert_eq!(harness.text_from(TextLower, &[text]), whole.to_lowercase());
        assert_eq!(harness.text_from(TextReverse, &[text]), whole.chars().rev().collect::<String>());
        assert_eq!(harness.text_from(TextRepeated, &[text, number(count)]), whole.repeat(count.into()));
        assert_eq!(harness.texts_from(TextLines, &[text]), whole.lines().collect::<Vec<_>>());
        let halves = [TextTake, TextSkip].map(|half| harness.text_from(half, &[text, number(count)]));
        assert_eq!(halves[0], whole.chars().take(count.into()).collect::<String>());
        assert_eq!(halves.concat(), whole);
        for (there, back) in [(TextBytes, TextFromUtf8), (TextCharacters, TextFromCharacters)] {
            let list = harness.call(there, &[text], NUMBERS);
            assert_eq!(harness.text_from(back, &[list]), whole);
        }
    }
}

#[test]
fn updates_in_place_agree_with_a_string() {
    let mut random = Rng::with_seed(6);
    for _ in 0..200 {
        let mut harness = Harness::new();
        let (mut text, mut model) = (harness.text(""), String::new());
        for _ in 0..40 {
            let piece = any_text(&mut random, 30);
            match (random.u8(0..6), piece.chars().next()) {
                (0, Some(first)) => {
                    model.push(first);
                    text = harness.update(TextAppendCharacter, &[text, character(first)]);
                }
                (1, _) if model.pop().is_some() => text = harness.update(TextRemoveLast, &[text]),
                (2, _) if model.len() < 2000 => {
                    model = model.repeat(2);
                    text = harness.update(TextJoin, &[text, text]);
                }
                (3, _) => {
                    model += "-2.5";
                    text = harness.update(TextAppendNumber, &[text, number(-2.5)]);
                }
                (4, _) => {
                    model = model.chars().take(piece.len()).collect();
                    text = harness.update(TextTake, &[text, number(piece.len() as u32)]);
                }
                _ => {
                    model += &piece;
                    let piece = harness.text(&piece);
                    text = harness.update(TextJoin, &[text, piece]);
                }
            }
            assert_eq!(harness.read_text(text), model);
        }
    }
}

#[test]
fn a_search_that_nearly_matches_everywhere_finishes() {
    let mut harness = Harness::new();
    let half = "é".repeat(500_000);
    let [whole, part] = [half.repeat(4), format!("{half}x{half}")].map(|each| harness.text(&each));
    assert_eq!(harness.number_from(TextIndexOf, &[whole, part, number(0)]), -1.0);
    assert_eq!(harness.number_from(TextLastIndexOf, &[whole, part]), -1.0);
}

#[test]
fn failures_name_their_cause() {
    let mut harness = Harness::new();
    let [text, empty] = ["größe", ""].map(|each| harness.text(each));
    assert_eq!(harness.text_from(TextSubstring, &[text, number(-2), number(-1)]), "ße");
    assert_eq!(
        harness.failure(TextSubstring, &[text, number(3), number(3)]),
        "SubstringOutOfRange: 3 from index 3 with length 5"
    );
    assert_eq!(
        harness.failure(TextSubstring, &[text, number(6), number(-1)]),
        "SubstringOutOfRange: the rest from index 6 with length 5"
    );
    assert_eq!(harness.failure(TextRemoveLast, &[empty]), "IndexOutOfRange: index -1 with length 0");
    assert_eq!(harness.failure(TextToCharacter, &[text]), "InvalidCharacter: \"größe\" is not one character");
    assert_eq!(
        harness.failure(TextAppendCharacter, &[text, number(0xD800)]),
        "InvalidCharacter: 55296 is not a code point"
    );
    let [cut, large] = [[97, 195], [97, 256]].map(|bytes| harness.numbers(&bytes));
    assert_eq!(harness.failure(TextFromUtf8, &[cut]), "InvalidEncoding: byte 1 of the list is not UTF-8");
    assert_eq!(harness.failure(TextFromUtf8, &[large]), "InvalidByte: 256");
}

#[test]
fn a_character_keeps_its_case_unless_one_character_has_the_other() {
    let mut harness = Harness::new();
    for (lower, upper) in [('ö', 'Ö'), ('ß', 'ß'), ('7', '7')] {
        assert_eq!(harness.call(CharacterUpper, &[character(lower)], CHARACTER).word, character(upper).word);
        assert_eq!(harness.call(CharacterLower, &[character(upper)], CHARACTER).word, character(lower).word);
    }
}

#[test]
fn command_lines_split_at_blanks_outside_quotes() {
    let mut harness = Harness::new();
    let [line, open] = [r#" -m "a \"b\""  '' c:\d x'y z' "#, "a 'b"].map(|each| harness.text(each));
    assert_eq!(harness.texts_from(TextSplitCommandLine, &[line]), ["-m", "a \"b\"", "", "c:\\d", "xy z"]);
    assert_eq!(harness.failure(TextSplitCommandLine, &[open]), "InvalidCommandLine: a quote is not closed in \"a 'b\"");
}

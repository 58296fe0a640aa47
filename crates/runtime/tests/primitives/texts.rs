//! Texts in each of their forms.

use fastrand::Rng;
use strict_runtime::Primitive::*;
use strict_runtime::{Budget, Header, Kind};

use crate::harness::{CHARACTER, Harness, NUMBERS, TEXT, TEXTS, Value, character, number};

/// Few letters, so that parts are often found.
fn any_text(random: &mut Rng, longest: usize) -> String {
    let alphabets: [&[char]; 4] =
        [&['a', 'b'], &['a', 'a', 'a', 'a', 'a', 'é'], &['a', 'B', ' ', '\n', '\r'], &['a', 'ß', '🙂', '\u{a0}']];
    let alphabet = alphabets[random.usize(0..4)];
    (0..random.usize(0..=longest)).map(|_| alphabet[random.usize(0..alphabet.len())]).collect()
}

/// Mostly a short one, and otherwise one that is long enough for every form.
fn short_or_long_text(random: &mut Rng, longest_short: usize) -> String {
    let longest = if random.u8(0..3) == 0 { 700 } else { longest_short };
    any_text(random, longest)
}

fn kind_of(text: Value) -> Kind {
    unsafe { *(text.word as *const Header) }.kind()
}

fn count(amount: usize) -> Value {
    number(amount as u32)
}

/// Makes the text in one of the ways that lead to different forms.
fn in_any_form(harness: &mut Harness, random: &mut Rng, content: &str) -> Value {
    let length = content.chars().count();
    match (random.u8(0..5), content.chars().next()) {
        (0, _) => Value { word: harness.runtime.text_literal(content), shape: TEXT },
        (1, _) => {
            let [before, after] = [(); 2].map(|()| any_text(random, 20));
            let source = harness.text(&format!("{before}{content}{after}"));
            harness.call(TextSlice, &[source, count(before.chars().count()), count(length)], TEXT)
        }
        (2, Some(first)) => {
            let other = harness.text(&content.replacen(first, "語", 1));
            harness.update(TextWithCharacter, &[other, number(0), character(first)])
        }
        (3, _) => {
            let longer = harness.text(&format!("{content}é"));
            harness.update(TextRemoveLast, &[longer])
        }
        _ => harness.text(content),
    }
}

fn character_at(harness: &mut Harness, text: Value, position: usize) -> char {
    char::from_u32(unsafe { harness.runtime.character(text.word, position as f64) }.unwrap() as u32).unwrap()
}

#[test]
fn every_form_has_each_character_at_its_position_and_is_the_same_key() {
    let (mut random, mut kinds) = (Rng::with_seed(3), Vec::new());
    for _ in 0..500 {
        let mut harness = Harness::new();
        let longest = [9, 100, 5000][random.usize(0..3)];
        let content = any_text(&mut random, longest);
        let (text, plain) = (in_any_form(&mut harness, &mut random, &content), harness.text(&content));
        let mut expected: Vec<_> = content.chars().enumerate().collect();
        match random.u8(0..3) {
            0 => expected.reverse(),
            1 => random.shuffle(&mut expected),
            _ => {}
        }
        for (position, wanted) in expected {
            assert_eq!(character_at(&mut harness, text, position), wanted, "{position} in {content:?}");
        }
        assert_eq!(harness.number_from(ValueHash, &[text]), harness.number_from(ValueHash, &[plain]));
        let shape = harness.shape(strict_runtime::Shape::Dictionary { name: "Table".into(), key: TEXT, mapped: TEXT });
        let table = harness.dictionary(shape, &[(text, text)]);
        assert!(harness.holds(DictionaryContains, &[table, plain]));
        kinds.push(kind_of(text));
    }
    assert!([Kind::AsciiText, Kind::Utf8Text, Kind::TextPart, Kind::WideText].iter().all(|kind| kinds.contains(kind)));
}

#[test]
fn a_text_takes_little_more_than_its_utf8() {
    for content in ["a".repeat(100_000) + "é", "größe ".repeat(20_000), "日本語".repeat(10_000)] {
        let mut harness = Harness::new();
        harness.text(&content);
        assert!(harness.runtime.bytes_in_use() < content.len() * 6 / 5);
    }
}

#[test]
fn taking_a_text_apart_from_the_front_is_linear_and_lets_go_of_it() {
    for piece in ["ab", "aé"] {
        let mut harness = Harness::new();
        let mut rest = harness.text(&piece.repeat(50_000));
        harness.runtime.set_budget(Budget { steps: 5000, bytes: None });
        for left in (1..50_000).rev() {
            let shorter = harness.call(TextSkip, &[rest, number(2)], TEXT);
            let old = harness.take(std::mem::replace(&mut rest, shorter));
            unsafe { harness.runtime.release(old) };
            assert!(harness.runtime.bytes_in_use() < 5 * left * piece.len() + 200);
        }
        assert_eq!(harness.read_text(rest), piece);
    }
}

#[test]
fn replacing_every_character_by_one_of_another_size_is_linear() {
    let mut harness = Harness::new();
    let mut text = harness.text(&"a".repeat(1_000_000));
    for replacement in ['é', '🙂', 'b'] {
        for position in 0..1_000_000 {
            text = harness.update(TextWithCharacter, &[text, number(position), character(replacement)]);
        }
        assert_eq!(harness.read_text(text), replacement.to_string().repeat(1_000_000));
    }
}

#[test]
fn texts_with_long_common_starts_sort_stably() {
    let mut random = Rng::with_seed(7);
    for _ in 0..300 {
        let mut harness = Harness::new();
        let start = short_or_long_text(&mut random, 40);
        let mut any = |_| {
            let shared = [0, 10, 11, 22, 1000][random.usize(0..5)];
            start.chars().take(shared).collect::<String>()
                + &any_text(&mut random, 2)
                + &"\0".repeat(random.usize(0..2))
        };
        let contents: Vec<_> = (0..30).map(&mut any).collect();
        let texts: Vec<_> = contents.iter().map(|content| in_any_form(&mut harness, &mut random, content)).collect();
        let list = harness.list(TEXTS, &texts);
        let mut order: Vec<u8> = (0..30).collect();
        order.sort_by_key(|&position| &contents[usize::from(position)]);
        assert_eq!(harness.numbers_from(ListOrder, &[list]), order.into_iter().map(f64::from).collect::<Vec<_>>());
    }
}

#[test]
fn searches_agree_with_the_standard_library() {
    let mut random = Rng::with_seed(4);
    for _ in 0..5000 {
        let mut harness = Harness::new();
        let (whole, new) = (short_or_long_text(&mut random, 60), any_text(&mut random, 2));
        let longest = if random.u8(0..4) == 0 { 400 } else { 16 };
        let inner = whole.chars().skip(random.usize(0..40)).take(random.usize(1..longest)).collect();
        let part = if random.bool() { inner } else { any_text(&mut random, 12) };
        let [text, wanted, replacement] =
            [&whole, &part, &new].map(|each| in_any_form(&mut harness, &mut random, each));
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
        let (whole, count) = (short_or_long_text(&mut random, 20), random.u8(0..12));
        let text = in_any_form(&mut harness, &mut random, &whole);
        assert_eq!(harness.texts_from(TextWords, &[text]), whole.split_whitespace().collect::<Vec<_>>());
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
            let piece = short_or_long_text(&mut random, 30);
            let position = random.usize(0..model.chars().count().max(1));
            match (random.u8(0..9), piece.chars().next()) {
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
                (5 | 6, Some(first)) if !model.is_empty() => {
                    model =
                        model.chars().enumerate().map(|(at, old)| if at == position { first } else { old }).collect();
                    text = harness.update(TextWithCharacter, &[text, count(position), character(first)]);
                }
                (7, _) => {
                    model = model.chars().skip(position).collect();
                    text = harness.call(TextSkip, &[text, count(position)], TEXT);
                }
                _ => {
                    model += &piece;
                    let piece = in_any_form(&mut harness, &mut random, &piece);
                    text = harness.update(TextJoin, &[text, piece]);
                }
            }
            assert_eq!(harness.read_text(text), model);
            for (position, expected) in model.chars().enumerate().skip(position) {
                assert_eq!(character_at(&mut harness, text, position), expected);
            }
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

//! The uses of a type follow when the editor renames its file or folder.

use serde_json::json;

use super::editor::uri;
use super::marked::{Marked, assert_all};
use super::rename::{Texts, applied, verdict};

const FILES: &[(&str, &str)] = &[
    ("Maps/Point", "has east Number\nFar Boolean\n\tPoint(9).Far\n\teast > 5\n"),
    ("Maps/Route", "has points\nStops Number\n\tRoute(Point(1), Point(2)).Stops is 2\n\tpoints.Length\n"),
    ("Games/Point", "has score Number\n"),
    ("Trip", "has start Maps/Point\r\nhas prize Games/Point\r\nSum = start.east + prize.score\r\n"),
    ("Unused", "One = 1\n"),
    ("Deep/Sea/Buoy", "has Depth Number\n"),
    ("Harbour", "has buoy Deep/Sea/Buoy\nShare(sea Number) = sea / Buoy(2).Depth\n"),
];

/// The lines that changed, or else the message for the user. The tests must give the same counts afterwards.
fn outcome(old: &str, new: &str) -> String {
    let mut marked = Marked::new(FILES);
    let [old_uri, new_uri] = [old, new].map(|name| uri(&marked.project.root.join(name)));
    let params = json!({ "files": [{ "oldUri": old_uri, "newUri": new_uri }] });
    let edit = marked.editor.request("workspace/willRenameFiles", params);
    if edit.is_null() {
        return marked.editor.shown.messages().concat();
    }
    let before: Texts = FILES.iter().map(|&(name, text)| (name.into(), text.into())).collect();
    let [old, new] = [old, new].map(|name| name.trim_end_matches(".strict"));
    let edited = applied(&marked, &before, &edit).into_iter();
    let after: Texts = edited.map(|(name, text)| (name.replacen(old, new, 1), text)).collect();
    assert_eq!(verdict(&after, &Texts::new()), verdict(&before, &Texts::new()), "{after:#?}");
    let is_new = |line: &&str| !before.values().any(|text| text.lines().any(|old| old == *line));
    after.values().flat_map(|text| text.lines()).filter(is_new).map(str::trim).collect::<Vec<_>>().join("; ")
}

#[test]
fn uses_follow_a_file_or_a_folder() {
    let renamed = "has spots; Route(Spot(1), Spot(2)).Stops is 2; spots.Length; Spot(9).Far; has start Maps/Spot";
    let cases = [
        ("Maps/Point.strict", "Maps/Spot.strict", renamed),
        ("Games/Point.strict", "Toys/Point.strict", "has prize Toys/Point"),
        ("Games/Point.strict", "Toys/Prize.strict", "has prize Toys/Prize"),
        ("Maps", "Charts", "has start Charts/Point"),
        ("Maps/Route.strict", "Maps/Text.strict", "The uses of `Route` stay as they are: the name `Text` is taken"),
        ("Maps/Route.strict", "Maps/Route.txt", ""),
        ("Unused.strict", "not a name.strict", ""),
    ];
    assert_all(cases.map(|(old, new, expected)| (new, outcome(old, new), expected)));
}

#[test]
fn the_whole_path_of_folders_follows_or_the_user_is_warned() {
    let warning = |names: &str| format!("After this move, {names} will no longer find the same type");
    let [left_behind, gone, unwritable] = [
        "`points` at Route.strict:1, and 2 more,",
        "`Buoy` at Harbour.strict:1, and 1 more,",
        "`Point` at Trip.strict:1",
    ]
    .map(warning);
    let cases = [
        ("Deep", "Far", "has buoy Far/Sea/Buoy"),
        ("Deep/Sea", "Other/Sea", "has buoy Other/Sea/Buoy"),
        ("Deep/Sea/Buoy.strict", "Geo/Buoy.strict", "has buoy Geo/Buoy"),
        ("Deep/Sea/Buoy.strict", "Buoy.strict", "has buoy Buoy"),
        ("Maps", "Deep/Maps", ""),
        ("Maps/Route.strict", "Games/Route.strict", &left_behind),
        ("Deep", "../Deep", &gone),
        ("Maps", "my maps", &unwritable),
    ];
    assert_all(cases.map(|(old, new, expected)| (new, outcome(old, new), expected)));
}
